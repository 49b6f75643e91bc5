import { z } from 'zod';
import type { Reply } from '../../core/calls/call.js';
import { servedBy } from '../../core/calls/served.js';
import { isCut, isRefused } from '../../core/replies/ending.js';
import type { Sending } from './concessions.js';
import { passing } from './fault.js';
import { cleaned, expectRoom, hiddenTrace, shaped, tokenCount, toolCallsIn } from './server.js';

const counts = z.object({
  prompt_tokens: tokenCount,
  completion_tokens: tokenCount,
  total_tokens: tokenCount,
  prompt_tokens_details: z
    .object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount })
    .nullable()
    .default(null)
    .catch(null),
  completion_tokens_details: z
    .object({ reasoning_tokens: tokenCount })
    .nullable()
    .default(null)
    .catch(null),
  /** DeepSeek's name for cached tokens. */
  prompt_cache_hit_tokens: tokenCount,
  /** LiteLLM's name for those that were written. */
  cache_creation_input_tokens: tokenCount,
});
export const usage = counts.catch(counts.parse({}));

const text = z.union([
  z.string(),
  z
    .array(z.object({ text: z.string().default('') }))
    .transform((parts) => parts.map((part) => part.text).join('')),
]);
const part = z.object({
  type: z.string().default('text'),
  text: text.nullish(),
  thinking: text.nullish(),
  refusal: z.string().nullish(),
});

const choice = z.object({
  finish_reason: z.string().nullish(),
  message: z
    .looseObject({
      content: z.union([z.string(), z.array(part)]).nullish(),
      refusal: z.string().nullish(),
      reasoning: text.nullish().catch(null),
      reasoning_content: text.nullish().catch(null),
    })
    .nullish(),
});

const asGiven = z.object({ choices: z.tuple([z.object({ message: z.unknown() })], z.unknown()) });

const chatReply = z.object({
  model: z.string().nullish(),
  provider: z.string().nullish().catch(null),
  choices: z.tuple([choice], z.unknown()),
  usage,
});

type Message = NonNullable<z.infer<typeof choice>['message']>;

function textsOf(message: Message): { said: string; thought: string; refusal: string } {
  const { content } = message;
  const parts = Array.isArray(content) ? content : [part.parse({ text: content })];
  const isSpeech = ({ type }: { type: string }): boolean => /^(output_)?text$/.test(type);
  const thoughts = parts.filter((one) => !isSpeech(one)).map((one) => one.thinking ?? one.text);

  return {
    said: parts
      .filter(isSpeech)
      .map((one) => one.text)
      .join(''),
    thought: message.reasoning || message.reasoning_content || thoughts.join(''),
    refusal: message.refusal || parts.map((one) => one.refusal).join(''),
  };
}

export function replyFrom(body: unknown, cap: number, { model, isFirstEdition }: Sending): Reply {
  const reply = shaped(chatReply, body);
  const [{ message, finish_reason }] = reply.choices;
  const { prompt_tokens, completion_tokens, total_tokens } = reply.usage;
  const finish = isCut(finish_reason ?? '') ? 'length' : (finish_reason ?? 'stop');

  // vLLM and some gateways answer 200 for a generation that they cut off themselves.
  if (/^abort|error|insufficient_system_resource/i.test(finish)) {
    throw passing('server_error', `the server ended the reply with "${finish}"`);
  }
  if (!message && !isRefused(finish) && !isCut(finish)) {
    throw passing('malformed_reply', `the server sent no message, and ended with "${finish}"`);
  }

  // Some servers bill thinking in the total alone.
  const beyondPrompt = total_tokens && prompt_tokens ? total_tokens - prompt_tokens : 0;
  const output = completion_tokens === null ? null : Math.max(completion_tokens, beyondPrompt);
  const tokens = { input_tokens: prompt_tokens, output_tokens: output };
  expectRoom({ finish, ...tokens }, cap);

  const { prompt_tokens_details: cache, completion_tokens_details: details } = reply.usage;
  const hidden = details?.reasoning_tokens || (output ?? 0) - (completion_tokens ?? 0);
  const { said, thought, refusal } = textsOf(message ?? {});
  return cleaned({
    text: refusal || said,
    thinking: thought || hiddenTrace(hidden),
    finish: refusal ? 'refusal' : finish,
    ...tokens,
    cached_tokens: cache?.cached_tokens ?? reply.usage.prompt_cache_hit_tokens ?? undefined,
    cache_write_tokens:
      cache?.cache_write_tokens ?? reply.usage.cache_creation_input_tokens ?? undefined,
    served: servedBy(reply.model || model, isFirstEdition ? null : reply.provider),
    ...(message?.tool_calls !== undefined &&
      toolCallsIn('openai', shaped(asGiven, body).choices[0].message)),
  });
}
