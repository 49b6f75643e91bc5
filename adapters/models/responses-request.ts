import type { OpenAI } from 'openai';
import { z } from 'zod';
import type { ChatRequest, Message } from '../../core/calls/call.js';
import { argumentsOf } from '../../core/calls/tools.js';
import { digest } from '../../core/values/hash.js';
import { isRecord } from '../../core/values/is-record.js';
import { SCHEMA, type Concession, type Sending } from './concessions.js';
import { effortOf } from './openai-request.js';
import { withExtra } from './server.js';

type Item = OpenAI.Responses.ResponseInputItem;

export const CONCESSIONS: Concession[][] = [
  [
    // Older models take neither of the first two, and an unverified account gets neither of the others.
    { field: 'prompt_cache_breakpoint', named: /prompt_cache_breakpoint/ },
    { field: 'include', named: /encrypted.content/i },
    { field: 'summary', named: /reasoning.summar/ },
    { field: 'stream', named: /\bstream\b/ },
  ],
  [SCHEMA],
];

const givenTurn = z.object({ output: z.array(z.custom<Item>(isRecord)) });

function itemsOf({ role, content, calls, native, tool }: Message, isMarked: boolean): Item[] {
  if (role === 'tool')
    return [{ type: 'function_call_output', call_id: tool?.id ?? '', output: content }];

  if (role !== 'assistant') {
    // The cache matches only at a marker, and any of these may be where the next prompt parts.
    const marker = isMarked ? { mode: 'explicit' as const } : undefined;
    const part = { type: 'input_text' as const, text: content, prompt_cache_breakpoint: marker };
    return [{ type: 'message', role, content: [part] }];
  }

  const said: Item = { type: 'message', role, content };
  if (!calls) return [said];

  const called = calls.map((call): Item => ({
    type: 'function_call',
    call_id: call.id,
    name: call.name,
    arguments: call.arguments,
  }));
  const given = native?.api === 'responses' ? givenTurn.safeParse(native.message).data : undefined;
  return (given?.output ?? (content ? [said, ...called] : called)).map((item) =>
    item.type === 'function_call' && !argumentsOf(item) ? { ...item, arguments: '{}' } : item,
  );
}

export function responsesBody(
  request: ChatRequest,
  { model, unsent }: Sending,
): OpenAI.Responses.ResponseCreateParamsNonStreaming {
  const { messages, schema, tools, think } = request;
  const sends = (field: string): boolean => !unsent.includes(field);
  const summary = think && sends('summary') ? 'auto' : undefined;

  const body: OpenAI.Responses.ResponseCreateParamsNonStreaming = {
    model,
    input: messages.flatMap((message) => itemsOf(message, sends('prompt_cache_breakpoint'))),
    max_output_tokens: request.max_tokens,
    temperature: request.temperature ?? undefined,
    top_p: request.top_p,
    reasoning: think === undefined ? undefined : { effort: effortOf(think), summary },
    text:
      schema && sends(SCHEMA.field)
        ? { format: { type: 'json_schema', name: 'reply', strict: true, schema } }
        : undefined,
    // Strict tools would make every optional argument a required one.
    tools: tools?.map((tool) => ({ type: 'function', ...tool, strict: false })),
    // The server keeps nothing, so its reasoning has to travel with the conversation.
    store: false,
    include: tools && sends('include') ? ['reasoning.encrypted_content'] : undefined,
    prompt_cache_key: digest(messages[0]),
  };

  // OpenAI has no top_k and refuses one, which other servers of this API take.
  return withExtra(body, { top_k: request.top_k || undefined, ...request.extra });
}
