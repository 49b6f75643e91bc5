import { hash } from 'node:crypto';
import { z } from 'zod';
import { canonical } from '../values/hash.js';
import { optionalSettings, type Model } from './model.js';
import type { Prompt } from './prompt-delta.js';
import { nativeTurnSchema, toolCallSchema, toolSchema, type Tool } from './tools.js';

export const messageSchema = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  content: z.string(),
  calls: z.array(toolCallSchema).optional(),
  native: nativeTurnSchema.optional(),
  tool: toolCallSchema.omit({ arguments: true }).optional().describe('The call that it answers.'),
});
export type Message = z.infer<typeof messageSchema>;

/** Stands wherever the result of a user's function names its model, how it ended and what served it. */
export const RECORDED = 'recorded';

export const requestSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('chat'),
    model: z.string(),
    temperature: z.number().nullable(),
    max_tokens: z.number(),
    ...optionalSettings,
    schema: z.record(z.string(), z.unknown()).nullable(),
    tools: z.array(toolSchema).optional(),
    messages: z.array(messageSchema),
  }),
  z.object({ kind: z.literal('embed'), model: z.string(), texts: z.array(z.string()) }),
  z.object({
    kind: z.literal('recorded'),
    model: z.string(),
    function: z.string(),
    key: z.string().describe('A digest of all else that its result may depend on.'),
    arguments: z.string(),
  }),
]);
export type Request = z.infer<typeof requestSchema>;
export type ChatRequest = Extract<Request, { kind: 'chat' }>;
export type EmbedRequest = Extract<Request, { kind: 'embed' }>;

export const replySchema = z.object({
  text: z.string(),
  /** `stop`, `length` (cut at the token cap), `refusal`, or whatever else the server said. */
  finish: z.string(),
  /** A reasoning trace that the server kept apart from the text. No agent ever sees it. */
  thinking: z.string().optional(),
  calls: z.array(toolCallSchema).optional(),
  native: nativeTurnSchema.optional(),
  vectors: z.array(z.array(z.number())).optional(),
  /** How many of the texts were too long for the embedder, and were embedded in parts. */
  split: z.number().optional(),
  /** Null when the server reports no usage. */
  input_tokens: z.number().nullable(),
  output_tokens: z.number().nullable(),
  /** The parts of `input_tokens` that the server read from its prompt cache, and wrote to it. */
  cached_tokens: z.number().optional(),
  cache_write_tokens: z.number().optional(),
  /** The model's digest (Ollama) or the name that the server answered under. */
  served: z.string(),
});
export type Reply = z.infer<typeof replySchema>;

export interface Call {
  request: Request;
  seed: number;
  /** The request as JSON with its messages last, so that a longer prompt extends a shorter one. */
  body: string;
  /** Its body is written anew whenever it is read, since the episode holds its messages anyway. */
  isLong?: boolean;
  /** Identifies the reply within a sweep. Stored logs depend on how it is computed. */
  hash: string;
  /** Who asks what. Successive prompts of one speaker share a prefix. */
  speaker: string;
  /** The reply that a fork forces. Such a call goes to no model. */
  forced?: Reply;
  /** Runs a recorded function, in place of a model. */
  perform?(): Promise<Reply>;
}

/** The order of these keys is part of the hash, and a setting that is not given is not in it. */
export function chatRequest(
  model: Model,
  schema: ChatRequest['schema'],
  messages: Message[],
  tools?: Tool[],
): ChatRequest {
  const { name, temperature, max_tokens, top_p, top_k, stop, think } = model;
  const { server_defaults, omit, system_role, extra } = model;
  const sorted = extra && JSON.parse(canonical(extra));
  const settings = { top_p, top_k, stop, think, server_defaults, omit, system_role, extra: sorted };
  return {
    kind: 'chat',
    model: name,
    temperature,
    max_tokens,
    ...settings,
    schema,
    tools,
    messages,
  };
}

export function requestIn(body: string): Request {
  return requestSchema.parse(JSON.parse(body));
}

export function hashOf(seed: number, body: string): string {
  return hash('sha256', `${seed}:${body}`).slice(0, 32);
}

const LONGEST_KEPT_BODY = 32_000;

function longCall(call: Omit<Call, 'body'>): Call {
  return {
    ...call,
    isLong: true,
    get body() {
      return JSON.stringify(call.request);
    },
  };
}

export function callOf(request: Request, seed: number, speaker: string): Call {
  const body = JSON.stringify(request);
  if (body.length <= LONGEST_KEPT_BODY)
    return { request, seed, body, speaker, hash: hashOf(seed, body) };

  return longCall({ request, seed, speaker, hash: hashOf(seed, body) });
}

/** What to keep of a call for the speaker's next prompt to extend. */
export function promptOf(call: Call): Prompt {
  return call.isLong ? call : { hash: call.hash, body: call.body };
}

/** Its reply does not depend on the seed. */
export function isGreedy(request: Request | undefined): boolean {
  if (request?.kind !== 'chat') return request !== undefined;
  return request.top_k === 1 || request.temperature === 0;
}
