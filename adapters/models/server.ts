import { z } from 'zod';
import { RECORDED, type EmbedRequest, type Reply } from '../../core/calls/call.js';
import type { Kind, RequestOf } from '../../core/calls/kinds.js';
import { excerpt, storable } from '../../core/values/text.js';
import { ModelFault, passing } from './fault.js';

/** A reply travels in events, which must fit in a Kafka message. */
const MAX_REPLY_BYTES = 256 * 1024;

type Served = Exclude<Kind, typeof RECORDED>;
type Asks = {
  [K in Served]: (
    model: string,
    request: RequestOf<K>,
    seed: number,
    signal?: AbortSignal,
  ) => Promise<Reply>;
};

/** One model server. Every method throws a ModelFault when it has no good answer, or is cut off by `signal`. */
export interface ModelServer extends Asks {
  models(): Promise<{ names: string[]; truncatesSilently: boolean }>;
}

export function askServer<K extends Served>(
  server: Asks,
  model: string,
  request: RequestOf<K> & { kind: K },
  seed: number,
  signal: AbortSignal,
): Promise<Reply> {
  return server[request.kind](model, request, seed, signal);
}

/** A count that is absent or absurd is unknown, never 0. */
export const tokenCount = z
  .int()
  .min(0)
  .max(2 ** 31 - 1)
  .nullable()
  .catch(null);

export function shaped<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (result.success) return result.data;

  const where = result.error.issues[0]?.path.join('.');
  throw passing(
    'malformed_reply',
    `the server's reply has no usable "${where}": ${excerpt(JSON.stringify(body))}`,
  );
}

const oversized = (): ModelFault => passing('oversized_reply', 'the reply is longer than 256 KiB');

const callingMessage = z.object({
  tool_calls: z
    .array(
      z.object({
        id: z.string().nullish(),
        function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
      }),
    )
    .nullish(),
});

/** Cleans a server's text once, before it is hashed, stored or shown to another agent. */
export function cleaned(reply: Reply): Reply {
  const { text, thinking } = reply;
  if (Math.max(Buffer.byteLength(text), Buffer.byteLength(thinking ?? '')) > MAX_REPLY_BYTES) {
    throw oversized();
  }

  return {
    ...reply,
    text: storable(text),
    thinking: thinking ? storable(thinking) : undefined,
    // No prompt has 0 tokens, and neither has a reply with text, so such a server did not count.
    input_tokens: reply.input_tokens || null,
    output_tokens: text || thinking ? reply.output_tokens || null : reply.output_tokens,
    finish: excerpt(reply.finish, 40),
    served: excerpt(reply.served),
  };
}

/** What a reply gains from a message with tool calls. Ollama gives a call no id, and its arguments parsed. */
export function toolCallsIn(api: string, message: unknown): Pick<Reply, 'calls' | 'native'> {
  const { tool_calls } = shaped(callingMessage, message ?? {});
  if (!tool_calls?.length) return {};

  const json = JSON.stringify(message, (_, part: unknown) =>
    typeof part === 'string' ? storable(part) : part,
  );
  if (Buffer.byteLength(json) > MAX_REPLY_BYTES) throw oversized();

  const calls = tool_calls.map(({ id, function: { name, arguments: given } }, at) => ({
    id: storable(id || `call_${at + 1}`),
    name: storable(name),
    arguments: storable(typeof given === 'string' ? given : JSON.stringify(given ?? {})),
  }));
  return { calls, native: { api, message: JSON.parse(json) } };
}

export function embedding(
  request: EmbedRequest,
  vectors: number[][],
  usage: Pick<Reply, 'input_tokens' | 'served'>,
): Reply {
  const sound = (vector: number[]): boolean =>
    vector.length === vectors[0]?.length && vector.some((value) => value !== 0);
  if (vectors.length !== request.texts.length || !vectors.every(sound)) {
    throw passing('malformed_reply', 'the server did not send one whole vector per text');
  }
  return cleaned({ text: '', vectors, finish: 'embed', output_tokens: 0, ...usage });
}

/** Servers list `name` as `name:latest` (Ollama) or `models/name` (Gemini). */
export function isListedAs(model: string, listed: string): boolean {
  return [model, `${model}:latest`, `models/${model}`].some(
    (form) => form.toLowerCase() === listed.toLowerCase(),
  );
}
