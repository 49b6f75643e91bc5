import type { Anthropic } from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { ChatRequest, Reply } from '../../core/calls/call.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { servedAs } from '../../core/calls/served.js';
import { ABANDONED } from '../../core/replies/ending.js';
import { CONCESSIONS, messagesBody, samplingOf } from './anthropic-request.js';
import { conceding, type Sending } from './concessions.js';
import { ModelFault } from './fault.js';
import {
  callingTurn,
  cleaned,
  expectRoom,
  hiddenTrace,
  listingIn,
  shaped,
  tokenCount,
  type ModelServer,
} from './server.js';
import { SDK_OPTIONS, type Transport } from './transport.js';

const FINISHES = new Map([
  ['end_turn', 'stop'],
  ['stop_sequence', 'stop'],
  ['tool_use', 'tool_calls'],
  ['max_tokens', 'length'],
  ['schema_enforcement_failed', ABANDONED],
]);

const block = z.object({
  type: z.string(),
  text: z.string().default(''),
  thinking: z.string().default(''),
});
const toolUse = z.object({ id: z.string(), name: z.string(), input: z.unknown() });

const messageSchema = z.object({
  model: z.string().nullish(),
  stop_reason: z.string(),
  content: z.array(z.record(z.string(), z.unknown())),
  usage: z.object({
    input_tokens: tokenCount,
    output_tokens: tokenCount,
    cache_read_input_tokens: tokenCount,
    cache_creation_input_tokens: tokenCount,
    output_tokens_details: z.object({ thinking_tokens: tokenCount }).nullish(),
  }),
});

function replyFrom(body: unknown, cap: number, model: string): Reply {
  const { stop_reason, content, usage, ...rest } = shaped(messageSchema, body);
  const blocks = shaped(z.array(block), content);
  const finish = FINISHES.get(stop_reason) ?? stop_reason;

  // This API's `input_tokens` are only those that the cache had no part in.
  const { input_tokens: fresh, output_tokens } = usage;
  const [read, written] = [usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
  const input_tokens = fresh === null ? null : fresh + (read ?? 0) + (written ?? 0);
  expectRoom({ finish, input_tokens, output_tokens }, cap);

  // The SDK completes the arguments of a call that was cut, so that they look whole.
  const isWhole = finish === 'tool_calls' || finish === 'stop';
  const uses = isWhole ? content.filter(({ type }) => type === 'tool_use') : [];
  const thoughts = blocks.flatMap(({ thinking }) => thinking || []);

  return cleaned({
    text: blocks.map(({ text }) => text).join(''),
    thinking: thoughts.join('\n\n') || hiddenTrace(usage.output_tokens_details?.thinking_tokens),
    finish,
    input_tokens,
    output_tokens,
    cached_tokens: read ?? undefined,
    cache_write_tokens: written ?? undefined,
    served: servedAs(rest.model || model, { unsent: ['seed'] }),
    ...callingTurn(
      shaped(z.array(toolUse), uses).map(({ input, ...use }) => ({ ...use, arguments: input })),
      { api: 'anthropic', message: { content } },
    ),
  });
}

/** Anthropic's Messages API. */
export function anthropicServer(
  url: string,
  { service_tier }: EndpointConfig,
  transport: Transport,
): ModelServer {
  // The SDK adds the /v1 that other endpoints' addresses end in.
  const baseURL = url.replace(/\/v1\/?$/, '');
  const tier: Pick<Anthropic.MessageCreateParams, 'service_tier'> = service_tier
    ? { service_tier: service_tier === 'auto' ? 'auto' : 'standard_only' }
    : {};

  async function withClient(
    use: (client: Anthropic) => Promise<unknown>,
    signal?: AbortSignal,
  ): Promise<unknown> {
    const sdk = await import('@anthropic-ai/sdk');
    return transport.through(
      (fetch) => use(new sdk.Anthropic({ ...SDK_OPTIONS, baseURL, fetch, openTelemetry: false })),
      signal,
    );
  }

  async function chat(
    request: ChatRequest,
    sending: Sending,
    signal?: AbortSignal,
  ): Promise<Reply> {
    const { fields, headers } = samplingOf(request);
    const body = { ...tier, ...messagesBody(request, sending), ...fields };

    const message = await withClient(
      (client) => client.messages.stream(body, { headers }).finalMessage(),
      signal,
    );
    return replyFrom(message, request.max_tokens, sending.model);
  }

  return {
    chat: conceding(CONCESSIONS, chat),

    async embed() {
      throw new ModelFault('lasting', {
        code: 'no_embeddings',
        cause: "Anthropic's API has no embeddings",
        cure: 'Name an embedder on another endpoint, and run the sweep under a new name.',
      });
    },

    async models() {
      const list = async ({ models }: Anthropic): Promise<unknown> => ({
        data: (await models.list({ limit: 1000 })).data,
      });
      return listingIn(await withClient(list));
    },
  };
}
