import { min } from 'd3-array';
import { z } from 'zod';
import type { ChatRequest, Reply } from '../../core/calls/call.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { servedAs } from '../../core/calls/served.js';
import { isCut } from '../../core/replies/ending.js';
import { conceding, type Sending } from './concessions.js';
import { openaiServer, tierOf } from './openai.js';
import { CONCESSIONS, responsesBody } from './responses-request.js';
import {
  callingTurn,
  cleaned,
  expectRoom,
  hiddenTrace,
  shaped,
  tokenCount,
  type ModelServer,
} from './server.js';
import { SDK_OPTIONS, type Transport } from './transport.js';

/** OpenAI counts reasoning in steps of this many tokens, so a cut reply may seem short of its cap. */
const REASONING_STEP = 64;

const parts = z
  .array(z.object({ text: z.string().default(''), refusal: z.string().default('') }))
  .nullish();

const item = z.object({
  type: z.string(),
  phase: z.string().nullish(),
  content: parts,
  summary: parts,
});
const call = z.object({ call_id: z.string(), name: z.string(), arguments: z.string() });

const responseSchema = z.object({
  model: z.string().nullish(),
  status: z.enum(['completed', 'incomplete']),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  output: z.array(z.record(z.string(), z.unknown())),
  usage: z
    .object({
      input_tokens: tokenCount,
      output_tokens: tokenCount,
      input_tokens_details: z
        .object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount })
        .nullish(),
      output_tokens_details: z.object({ reasoning_tokens: tokenCount }).nullish(),
    })
    .nullish(),
});

function replyFrom(body: unknown, { max_tokens, stop = [] }: ChatRequest, model: string): Reply {
  const { status, incomplete_details, output, usage, ...rest } = shaped(responseSchema, body);
  const all = shaped(z.array(item), output);

  // Commentary is a preamble, which often repeats the answer or is a draft of it.
  const hasAnswer = all.some(({ phase }) => phase === 'final_answer');
  const items = all.filter(({ phase }) => !hasAnswer || phase !== 'commentary');
  const partsOf = (type: string): NonNullable<z.infer<typeof parts>> =>
    items
      .filter((one) => one.type === type)
      .flatMap(({ content, summary }) => (content?.length ? content : (summary ?? [])));

  const said = partsOf('message')
    .map(({ text }) => text)
    .join('');
  const refusal = partsOf('message')
    .map((part) => part.refusal)
    .join('');
  const thought = partsOf('reasoning')
    .map(({ text }) => text)
    .join('\n\n');
  const calls = shaped(
    z.array(call),
    output.filter(({ type }) => type === 'function_call'),
  );

  // llama.cpp and Ollama call a reply that reached the cap completed.
  const tokens = {
    input_tokens: usage?.input_tokens ?? null,
    output_tokens: usage?.output_tokens ?? null,
  };
  const completed = (tokens.output_tokens ?? 0) >= max_tokens ? 'length' : 'stop';
  const ending = status === 'completed' ? completed : (incomplete_details?.reason ?? 'length');
  const ended = isCut(ending) ? 'length' : ending;

  // This API has no `stop`, so the text is ended here.
  const stopsAt = min(
    [stop]
      .flat()
      .map((text) => said.indexOf(text))
      .filter((at) => at >= 0),
  );
  const finish = stopsAt === undefined ? ended : 'stop';
  const reasoned = usage?.output_tokens_details?.reasoning_tokens;
  expectRoom({ finish, ...tokens }, max_tokens, reasoned ? REASONING_STEP : 1);

  return cleaned({
    text: refusal || said.slice(0, stopsAt),
    thinking: thought || hiddenTrace(reasoned),
    finish: refusal ? 'refusal' : finish,
    ...tokens,
    cached_tokens: usage?.input_tokens_details?.cached_tokens ?? undefined,
    cache_write_tokens: usage?.input_tokens_details?.cache_write_tokens ?? undefined,
    served: servedAs(rest.model || model, { unsent: ['seed'] }),
    ...callingTurn(
      calls.map(({ call_id, ...called }) => ({ id: call_id, ...called })),
      { api: 'responses', message: { output } },
    ),
  });
}

/** OpenAI's Responses API. Embeddings and the list of models are those of any OpenAI-compatible server. */
export function responsesServer(
  url: string,
  config: EndpointConfig,
  transport: Transport,
): ModelServer {
  const compatible = openaiServer(url, config, transport);

  async function respond(
    request: ChatRequest,
    sending: Sending,
    signal?: AbortSignal,
  ): Promise<Reply> {
    const { OpenAI } = await import('openai');
    const body = { ...tierOf(config), ...responsesBody(request, sending) };

    const response = await transport.through(async (fetch) => {
      const { responses } = new OpenAI({ ...SDK_OPTIONS, baseURL: url, fetch });
      if (sending.unsent.includes('stream')) return responses.create(body);

      // The last event has all of the response.
      let last: unknown = {};
      for await (const event of await responses.create({ ...body, stream: true }))
        if ('response' in event) last = event.response;
      return last;
    }, signal);
    return replyFrom(response, request, sending.model);
  }
  const chat = conceding(CONCESSIONS, respond);

  return {
    ...compatible,
    chat: (model, request, seed, signal, terms) =>
      (terms?.isFirstEdition ? compatible.chat : chat)(model, request, seed, signal, terms),
  };
}
