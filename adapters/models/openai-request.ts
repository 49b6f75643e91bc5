import type OpenAI from 'openai';
import type { ChatRequest, Message } from '../../core/calls/call.js';
import type { Think } from '../../core/calls/model.js';
import { argumentsOf } from '../../core/calls/tools.js';
import { canonical } from '../../core/values/hash.js';
import { isRecord } from '../../core/values/is-record.js';

/** What `server_defaults: false` sends. vLLM and llama.cpp each ignore the other's name for a penalty. */
const NEUTRAL = { top_k: 0, min_p: 0, repetition_penalty: 1, repeat_penalty: 1 };

/**
 * By field, how a server's refusal names it. Murmur adds these by itself, so it may go on without
 * them. A setting that the sweep gives is part of the experiment, and is never dropped.
 */
const DROPPABLE: Record<string, RegExp> = {
  seed: /\bseed\b/,
  top_p: /\btop_p\b/,
  response_format: /response_format|json_schema|response_schema|output_(format|config)/,
  max_tokens: /use '?max_completion_tokens/i,
  ...Object.fromEntries(Object.keys(NEUTRAL).map((field) => [field, new RegExp(field)])),
};

function withoutBounds(schema: unknown): unknown {
  if (!isRecord(schema)) return schema;

  const isNumeric = schema.type === 'integer' || schema.type === 'number';
  if (isNumeric) return { type: schema.type };
  return Object.fromEntries(
    Object.entries(schema).map(([key, part]) => [key, withoutBounds(part)]),
  );
}

/** The fields that a refusal names, of those that were sent and may be left out. */
export function droppableIn(refusal: string, request: ChatRequest, unsent: string[]): string[] {
  const given: Record<string, unknown> = { ...request, max_tokens: undefined, ...request.extra };

  // Claude takes no `minimum`, and Gemini no enum of numbers. The readers check both anyway.
  const hasBounds = canonical(withoutBounds(request.schema)) !== canonical(request.schema);
  if (hasBounds && /\b(minimum|maximum|enum)\b/.test(refusal) && !unsent.includes('bounds'))
    return ['bounds'];

  return Object.keys(DROPPABLE).filter(
    (field) =>
      DROPPABLE[field]?.test(refusal) && !unsent.includes(field) && given[field] === undefined,
  );
}

function thinking(think: Think | undefined, extra: Record<string, unknown>): object {
  if (typeof think === 'string') return { reasoning_effort: think };
  if (think === undefined) return {};

  const others = isRecord(extra.chat_template_kwargs) ? extra.chat_template_kwargs : {};
  return { chat_template_kwargs: { ...others, enable_thinking: think } };
}

function messageOf({
  role,
  content,
  calls,
  native,
  tool,
}: Message): OpenAI.ChatCompletionMessageParam {
  if (role === 'tool') return { role, content, tool_call_id: tool?.id ?? '' };
  if (!calls) return { role, content };

  const given = native?.api === 'openai' ? native.message : {};
  const originals: unknown[] = Array.isArray(given.tool_calls) ? given.tool_calls : [];
  const tool_calls = calls.map((call, at) => ({
    ...(isRecord(originals[at]) && originals[at]),
    id: call.id,
    type: 'function' as const,
    function: { name: call.name, arguments: argumentsOf(call) ? call.arguments : '{}' },
  }));
  return { content, ...given, role: 'assistant', tool_calls };
}

export interface Sending {
  model: string;
  seed: number;
  /** With `max_tokens` among them, the cap goes by its newer name. */
  unsent: string[];
}

export function chatBody(
  request: ChatRequest,
  { model, seed, unsent }: Sending,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const { messages, temperature, max_tokens, top_p, top_k, stop, extra = {} } = request;
  const schema = unsent.includes('bounds') ? withoutBounds(request.schema) : request.schema;
  const penalty = extra.repetition_penalty ?? extra.repeat_penalty ?? 1;

  const usual = Object.entries({
    temperature: temperature ?? undefined,
    top_p: 1,
    seed,
    [unsent.includes('max_tokens') ? 'max_completion_tokens' : 'max_tokens']: max_tokens,
    response_format: schema
      ? { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } }
      : undefined,
    ...(request.server_defaults === false && {
      ...NEUTRAL,
      repetition_penalty: penalty,
      repeat_penalty: penalty,
    }),
  }).filter(([field]) => !unsent.includes(field));
  const given = Object.entries({ top_p, top_k, stop }).filter(([, value]) => value !== undefined);

  return {
    model,
    messages: messages.map(messageOf),
    ...(request.tools && {
      tools: request.tools.map((tool) => ({ type: 'function', function: tool })),
    }),
    ...Object.fromEntries([...usual, ...given]),
    ...extra,
    ...thinking(request.think, extra),
  };
}
