import { z } from 'zod';
import type { Reply } from '../../core/calls/call.js';
import { isCut, isRefused } from '../../core/replies/ending.js';
import { contextExceeded, passing } from './fault.js';
import { cleaned, shaped, tokenCount, toolCallsIn } from './server.js';

/** Providers that count thinking apart stop a little short of the cap. Below this share, it was not the cap. */
const NEAR_CAP = 0.9;

export const usage = z
  .object({ prompt_tokens: tokenCount, completion_tokens: tokenCount, total_tokens: tokenCount })
  .catch({ prompt_tokens: null, completion_tokens: null, total_tokens: null });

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

const cacheUse = z.object({
  usage: z.object({
    prompt_tokens_details: z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }),
  }),
});

const chatReply = z.object({
  model: z.string().nullish(),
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

export function replyFrom(
  body: unknown,
  cap: number,
  servedAs: (model?: string | null) => string,
): Reply {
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

  if (
    /model_length|context/i.test(finish) ||
    (isCut(finish) && output && output < NEAR_CAP * cap - 1)
  ) {
    throw contextExceeded(`the server stopped after ${output} of the reply's ${cap} tokens`);
  }

  const { said, thought, refusal } = textsOf(message ?? {});
  const cache = cacheUse.safeParse(body).data?.usage.prompt_tokens_details;
  return cleaned({
    text: refusal || said,
    thinking: thought,
    finish: refusal ? 'refusal' : finish,
    input_tokens: prompt_tokens,
    output_tokens: output,
    cached_tokens: cache?.cached_tokens ?? undefined,
    cache_write_tokens: cache?.cache_write_tokens ?? undefined,
    served: servedAs(reply.model),
    ...(message?.tool_calls !== undefined &&
      toolCallsIn('openai', shaped(asGiven, body).choices[0].message)),
  });
}
