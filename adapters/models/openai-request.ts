import type { OpenAI } from 'openai';
import type { ChatRequest, Message } from '../../core/calls/call.js';
import type { Think } from '../../core/calls/model.js';
import { argumentsOf } from '../../core/calls/tools.js';
import { isRecord } from '../../core/values/is-record.js';
import { mapRecords } from '../../core/values/map-records.js';
import type { Sending } from './concessions.js';

type Fields = Record<string, unknown>;

/** What `server_defaults: false` sends. vLLM and llama.cpp each ignore the other's name for a penalty. */
export const NEUTRAL = { top_k: 0, min_p: 0, repetition_penalty: 1, repeat_penalty: 1 };

export function withoutBounds(schema: ChatRequest['schema']): ChatRequest['schema'] {
  return mapRecords(schema, (part) =>
    part.type === 'integer' || part.type === 'number' ? { type: part.type } : part,
  );
}

export function effortOf(think: Think): NonNullable<OpenAI.ReasoningEffort> {
  if (typeof think === 'string') return think;
  return think ? 'medium' : 'none';
}

/** Each server reads its own switch, and ignores or refuses the others. */
function switchesFor(think: Think, { isFirstEdition }: Sending, isRouted: boolean): Fields {
  const level = typeof think === 'string' ? think : undefined;
  const chat_template_kwargs = { enable_thinking: Boolean(think), reasoning_effort: level };
  if (isFirstEdition) return level ? { reasoning_effort: level } : { chat_template_kwargs };

  const reasoning = level ? { effort: level } : { enabled: think };
  if (isRouted) return { reasoning };

  return {
    reasoning_effort: effortOf(think),
    chat_template_kwargs,
    thinking: { type: think ? 'enabled' : 'disabled' },
    reasoning,
  };
}

/** A switch goes before the same field of `extra`, and keeps whatever else that has. */
function thinking({ think, extra = {} }: ChatRequest, sending: Sending, isRouted: boolean): Fields {
  if (think === undefined) return {};

  const switches = Object.entries(switchesFor(think, sending, isRouted))
    .filter(([field]) => !sending.unsent.includes(field))
    .map(([field, value]) => {
      const given = extra[field];
      return [field, isRecord(given) && isRecord(value) ? { ...given, ...value } : value];
    });
  return Object.fromEntries(switches);
}

/** Left alone, OpenRouter spreads calls over providers, drops fields and cuts the middle of a long prompt. */
function routing({ extra = {} }: ChatRequest, provider: string | undefined): Fields {
  const own = isRecord(extra.provider) ? extra.provider : {};
  const choice = provider ? { order: [provider] } : { sort: 'price' };
  const isChosen = 'order' in own || 'only' in own;

  return {
    provider: {
      ...(!isChosen && choice),
      allow_fallbacks: false,
      require_parameters: true,
      ...own,
    },
    plugins: extra.plugins ?? [{ id: 'context-compression', enabled: false }],
  };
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

/** With `max_tokens` among the unsent, the cap goes by its newer name. */
export function chatBody(
  request: ChatRequest,
  sending: Sending,
  isRouted: boolean,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const { model, seed, unsent } = sending;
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
  const isOffNegative = unsent.includes('top_k of 0') && !sending.isFirstEdition;
  const settings = { ...Object.fromEntries([...usual, ...given]), ...extra };

  return {
    model,
    messages: messages.map(messageOf),
    ...(request.tools && {
      tools: request.tools.map((tool) => ({ type: 'function', function: tool })),
    }),
    ...settings,
    ...(settings.top_k === 0 && isOffNegative && { top_k: -1 }),
    ...thinking(request, sending, isRouted),
    ...(isRouted && routing(request, sending.provider)),
  };
}
