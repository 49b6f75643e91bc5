import type { ChatRequest as OllamaRequest, Message as OllamaMessage } from 'ollama';
import type { ChatRequest, Message } from '../../core/calls/call.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { argumentsOf } from '../../core/calls/tools.js';
import { isRecord } from '../../core/values/is-record.js';

/** What Ollama 0.24 reads. It ignores any other name without a word. */
const OPTIONS = (
  'top_k top_p min_p typical_p repeat_last_n repeat_penalty presence_penalty frequency_penalty ' +
  'stop num_keep num_ctx num_batch num_gpu main_gpu use_mmap num_thread'
).split(' ');
const FIELDS = ['keep_alive', 'format', 'think', 'logprobs', 'top_logprobs'];

/** A model's `extra` as Ollama takes it: sampling values go under `options`, wherever they were written. */
export function ollamaExtra(extra: ChatRequest['extra'] = {}): {
  fields: Record<string, unknown>;
  options: Record<string, unknown>;
  unknown: string[];
} {
  const { options: nested, ...top } = extra;
  const entries = Object.entries({ ...top, ...(isRecord(nested) && nested) }).map(
    ([name, value]) => [name === 'repetition_penalty' ? 'repeat_penalty' : name, value] as const,
  );
  const among = (names: string[]): Record<string, unknown> =>
    Object.fromEntries(entries.filter(([name]) => names.includes(name)));

  return {
    fields: among(FIELDS),
    options: among(OPTIONS),
    unknown: entries
      .map(([name]) => name)
      .filter((name) => ![...OPTIONS, ...FIELDS].includes(name)),
  };
}

function messageOf({ role, content, calls, native, tool }: Message): OllamaMessage {
  if (!calls) return { role, content, tool_name: tool?.name };

  const tool_calls = calls.map((call) => ({
    function: { name: call.name, arguments: argumentsOf(call) ?? {} },
  }));
  return { role, content, tool_calls, ...(native?.api === 'ollama' && native.message) };
}

export function chatBody(
  request: ChatRequest,
  { model, seed, config }: { model: string; seed: number; config: EndpointConfig },
): OllamaRequest & { stream: false; truncate: false; shift: false } {
  const { messages, schema, temperature, max_tokens, top_k = 0, top_p = 1, stop } = request;
  const { fields, options } = ollamaExtra(request.extra);

  return {
    model,
    messages: messages.map(messageOf),
    tools: request.tools?.map((tool) => ({ type: 'function', function: tool })),
    format: schema ?? undefined,
    think: request.think ?? false,
    stream: false,
    // Without these two, which the client's types lack, Ollama cuts a long prompt silently.
    truncate: false,
    shift: false,
    keep_alive: '30m',
    ...fields,
    // A Modelfile's own sampling values would otherwise apply unrecorded.
    options: {
      seed,
      temperature: temperature ?? undefined,
      num_predict: max_tokens,
      num_ctx: config.context_tokens,
      top_k,
      top_p,
      repeat_penalty: 1,
      presence_penalty: 0,
      frequency_penalty: 0,
      ...(request.server_defaults === false && { min_p: 0 }),
      stop: stop === undefined ? undefined : [stop].flat(),
      ...options,
    },
  };
}
