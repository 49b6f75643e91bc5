import type { Anthropic } from '@anthropic-ai/sdk';
import { transformJSONSchema } from '@anthropic-ai/sdk/lib/transform-json-schema';
import { z } from 'zod';
import type { ChatRequest, Message } from '../../core/calls/call.js';
import type { Think } from '../../core/calls/model.js';
import { argumentsOf } from '../../core/calls/tools.js';
import { isRecord } from '../../core/values/is-record.js';
import { SCHEMA, type Concession, type Sending } from './concessions.js';
import { withExtra } from './server.js';

type Block =
  | Anthropic.TextBlockParam
  | Anthropic.ToolUseBlockParam
  | Anthropic.ToolResultBlockParam
  | Anthropic.ThinkingBlockParam
  | Anthropic.RedactedThinkingBlockParam;

const EARLIER_THINKING = 'earlier thinking';

export const CONCESSIONS: Concession[][] = [
  // Models up to Claude 4.5 take a budget in place of a level. A refusal of sampling also names the mode.
  [
    {
      field: 'adaptive',
      named: /adaptive(?! mode)|effort/,
      applies: ({ think }) => Boolean(think),
    },
  ],
  // A signature holds only while the tools and all before it stay, which a bounded memory does not keep.
  [
    {
      field: EARLIER_THINKING,
      named: /invalid .?signature/i,
      scope: ({ messages }) => messages,
      isNoted: true,
    },
  ],
  [SCHEMA],
];

/** Tokens. The least that the API takes is 1,024. */
const BUDGETS = { low: 1024, medium: 4096, high: 16_384 };

const CACHED = { cache_control: { type: 'ephemeral' } } as const;

const givenTurn = z.object({ content: z.array(z.custom<Block>(isRecord)) });

const isThinking = (
  block: Block,
): block is Anthropic.ThinkingBlockParam | Anthropic.RedactedThinkingBlockParam =>
  block.type === 'thinking' || block.type === 'redacted_thinking';

function blocksOf({ role, content, calls = [], native, tool }: Message): Block[] {
  if (role === 'tool') return [{ type: 'tool_result', tool_use_id: tool?.id ?? '', content }];

  const given = native?.api === 'anthropic' ? givenTurn.safeParse(native.message).data : undefined;
  const blocks = given?.content ?? [
    { type: 'text', text: content },
    ...calls.map((call): Block => ({
      type: 'tool_use',
      id: call.id,
      name: call.name,
      input: argumentsOf(call) ?? {},
    })),
  ];
  // The API refuses a blank text.
  return blocks.filter((block) => block.type !== 'text' || block.text.trim() !== '');
}

/** The next prompt either extends this one or replaces its last message, so both ends are marked. */
function turnsOf(messages: Message[], unsent: string[]): Anthropic.MessageParam[] {
  const isSent = (block: Block): boolean =>
    !isThinking(block) || !unsent.includes(EARLIER_THINKING);
  const turns = messages
    .map((message) => ({ role: message.role, blocks: blocksOf(message).filter(isSent) }))
    .filter(({ blocks }) => blocks.length > 0);

  return turns.map(({ role, blocks }, at) => {
    const end = at >= turns.length - 2 ? blocks.at(-1) : undefined;
    const content = blocks.map((block) =>
      block === end && !isThinking(block) ? { ...block, ...CACHED } : block,
    );
    return { role: role === 'assistant' ? role : 'user', content };
  });
}

/** The SDK puts into words the bounds that the API refuses. The readers check them anyway. */
function formatOf(schema: Record<string, unknown>): Anthropic.JSONOutputFormat {
  // It would also close a mapping to every key. Sent as it is, such a schema is refused and left out.
  const hasMapping = /"additionalProperties":(true|\{)/.test(JSON.stringify(schema));
  try {
    return { type: 'json_schema', schema: hasMapping ? schema : transformJSONSchema(schema) };
  } catch {
    // So is one with a value of no type.
    return { type: 'json_schema', schema };
  }
}

function thinkingOf(think: Think, isAdaptive: boolean): Anthropic.ThinkingConfigParam {
  if (!think) return { type: 'disabled' };
  if (isAdaptive) return { type: 'adaptive', display: 'summarized' };
  return { type: 'enabled', budget_tokens: BUDGETS[think === true ? 'medium' : think] };
}

export function messagesBody(
  request: ChatRequest,
  { model, unsent }: Sending,
): Anthropic.MessageCreateParamsNonStreaming {
  const { messages, schema, think, stop } = request;
  const system = messages.filter(({ role, content }) => role === 'system' && content.trim());
  const text = system.map(({ content }) => content).join('\n\n');

  const isAdaptive = !unsent.includes('adaptive');
  const effort = isAdaptive && typeof think === 'string' ? think : undefined;
  const format = schema && !unsent.includes(SCHEMA.field) ? formatOf(schema) : undefined;

  const body: Anthropic.MessageCreateParamsNonStreaming = {
    model,
    max_tokens: request.max_tokens,
    system: text ? [{ type: 'text', text, ...CACHED }] : undefined,
    messages: turnsOf(
      messages.filter(({ role }) => role !== 'system'),
      unsent,
    ),
    stop_sequences: stop === undefined ? undefined : [stop].flat(),
    thinking: think === undefined ? undefined : thinkingOf(think, isAdaptive),
    output_config: effort || format ? { effort, format } : undefined,
    tools: request.tools?.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: { ...parameters, type: 'object' },
    })),
  };
  return withExtra(body, request.extra);
}

/** The SDK's version of the API has no sampling settings, so a request with any asks for the one before. */
export function samplingOf({ temperature, top_p, top_k, extra }: ChatRequest): {
  fields: Record<string, unknown>;
  headers: Record<string, string>;
} {
  const all = {
    temperature: temperature ?? undefined,
    top_p: top_p ?? extra?.top_p,
    top_k: top_k || extra?.top_k,
  };
  const given = Object.entries(all).filter(([, value]) => value !== undefined);
  return {
    fields: Object.fromEntries(given),
    headers: given.length > 0 ? { 'anthropic-version': '2023-06-01' } : {},
  };
}
