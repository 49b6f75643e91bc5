import { z } from 'zod';
import {
  RECORDED,
  type ChatRequest,
  type EmbedRequest,
  type Reply,
} from '../../core/calls/call.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import type { Kind, RequestOf } from '../../core/calls/kinds.js';
import { isRecord } from '../../core/values/is-record.js';
import { excerpt, storable } from '../../core/values/text.js';
import { contextExceeded, ModelFault, passing } from './fault.js';

/** A reply travels in events, which must fit in a Kafka message. */
const MAX_REPLY_BYTES = 256 * 1024;

/** Providers that count thinking apart stop a little short of the cap. Below this share, it was not the cap. */
const NEAR_CAP = 0.9;

/** Some servers count the tags of an empty trace as thinking. */
const TAG_TOKENS = 5;

/** What a sweep's past settles about its calls. */
export interface Terms {
  /** Its calls go out as the releases of that edition sent them, so that it does not change halfway. */
  isFirstEdition?: boolean | undefined;
  /** The provider through which a router has answered it for this model. */
  provider?: string | undefined;
}

type Served = Exclude<Kind, typeof RECORDED>;
type Asks = {
  [K in Served]: (
    model: string,
    request: RequestOf<K>,
    seed: number,
    signal?: AbortSignal,
    terms?: Terms,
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
  terms: Terms,
): Promise<Reply> {
  return server[request.kind](model, request, seed, signal, terms);
}

/** Whether a reply might outlast the deadline, at a token a second. A stream costs too much for the others. */
export function isLong(request: ChatRequest, config: EndpointConfig, terms: Terms = {}): boolean {
  return !terms.isFirstEdition && request.max_tokens > config.timeout_seconds;
}

/** A body with a model's `extra`. Where both have a mapping, it has the keys of both. */
export function withExtra<Body extends object>(body: Body, extra: ChatRequest['extra'] = {}): Body {
  const own = new Map<string, unknown>(Object.entries(body));
  const merged = Object.entries(extra).map(([field, value]) => {
    const was = own.get(field);
    return [field, isRecord(was) && isRecord(value) ? { ...was, ...value } : value];
  });
  return { ...body, ...Object.fromEntries(merged) };
}

/** A count that is absent or absurd is unknown, never 0. The default spares zod an issue, which is slow to make. */
export const tokenCount = z
  .int()
  .min(0)
  .max(2 ** 31 - 1)
  .nullable()
  .default(null)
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

/** Throws if it was the context that ended a reply, and not the cap. The server's count may be `slack` tokens short. */
export function expectRoom(
  { finish, input_tokens, output_tokens }: Pick<Reply, 'finish' | 'input_tokens' | 'output_tokens'>,
  cap: number,
  slack = 1,
): void {
  const isEarly = finish === 'length' && output_tokens && output_tokens < NEAR_CAP * cap - slack;
  if (!isEarly && !/model_length|context/i.test(finish)) return;

  const size = input_tokens ? `, at a context size of ${input_tokens + (output_tokens ?? 0)}` : '';
  throw contextExceeded(
    `the server stopped after ${output_tokens} of the reply's ${cap} tokens${size}`,
  );
}

/** Stands for a trace that the server counted and did not give. */
export function hiddenTrace(tokens: number | null | undefined): string | undefined {
  return tokens && tokens > TAG_TOKENS
    ? `[${tokens} tokens that the server does not show]`
    : undefined;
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
  const { text, thinking, cached_tokens = 0, cache_write_tokens = 0 } = reply;
  if (Math.max(Buffer.byteLength(text), Buffer.byteLength(thinking ?? '')) > MAX_REPLY_BYTES) {
    throw oversized();
  }

  const isCacheCounted = cached_tokens + cache_write_tokens <= (reply.input_tokens || -1);
  return {
    ...reply,
    ...(!isCacheCounted && { cached_tokens: undefined, cache_write_tokens: undefined }),
    text: storable(text),
    thinking: thinking?.trim() ? storable(thinking) : undefined,
    // No prompt has 0 tokens, and neither has a reply with text, so such a server did not count.
    input_tokens: reply.input_tokens || null,
    output_tokens: text || thinking ? reply.output_tokens || null : reply.output_tokens,
    finish: excerpt(reply.finish, 40),
    served: excerpt(reply.served),
  };
}

/** What a reply gains from a turn with tool calls. Ollama gives a call no id, and its arguments parsed. */
export function callingTurn(
  called: { id?: string | null | undefined; name: string; arguments?: unknown }[],
  native: { api: string; message: unknown },
): Pick<Reply, 'calls' | 'native'> {
  if (called.length === 0) return {};

  const json = JSON.stringify(native, (_, part: unknown) =>
    typeof part === 'string' ? storable(part) : part,
  );
  if (Buffer.byteLength(json) > MAX_REPLY_BYTES) throw oversized();

  const calls = called.map(({ id, name, arguments: given }, at) => ({
    id: storable(id || `call_${at + 1}`),
    name: storable(name),
    arguments: storable(typeof given === 'string' ? given : JSON.stringify(given ?? {})),
  }));
  return { calls, native: JSON.parse(json) };
}

/** The same, of a message with `tool_calls`. */
export function toolCallsIn(api: string, message: unknown): Pick<Reply, 'calls' | 'native'> {
  const called = shaped(callingMessage, message ?? {}).tool_calls ?? [];
  return callingTurn(
    called.map((call) => ({ id: call.id, ...call.function })),
    { api, message },
  );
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

const listing = z.object({
  data: z.array(z.object({ id: z.string(), owned_by: z.string().nullish() })).nullable(),
});

export function listingIn(body: unknown): Awaited<ReturnType<ModelServer['models']>> {
  const models = shaped(listing, body).data ?? [];
  return {
    names: models.map(({ id }) => id),
    // Ollama lists its models as owned by "library".
    truncatesSilently: models.some(({ owned_by }) => owned_by === 'library'),
  };
}

/** Servers list `name` as `name:latest` (Ollama), `models/name` (Gemini) or with its date (Anthropic). */
export function isListedAs(model: string, listed: string): boolean {
  const names = [listed, listed.replace(/-\d{8}$/, '')].map((name) => name.toLowerCase());
  return [model, `${model}:latest`, `models/${model}`].some((form) =>
    names.includes(form.toLowerCase()),
  );
}
