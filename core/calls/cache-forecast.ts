import type { ModelUse } from '../study/rules.js';
import type { Tokens } from './spend.js';

/** OpenAI caches no shorter prompt. Other vendors' least lengths are from 512 to 4,096 tokens. */
const LEAST_CACHED_TOKENS = 1024;

/**
 * The mean tokens of one call. A prompt that is long enough is read from the cache as far as the
 * one before it went, and the rest of it is written.
 */
export function tokensPerCall({ inputTokens, outputTokens, conversation }: ModelUse): Tokens {
  const isGrowing =
    conversation && conversation.calls > 1 && conversation.firstTokens < inputTokens;
  const { calls, firstTokens } = isGrowing ? conversation : { calls: 1, firstTokens: inputTokens };

  const last = 2 * inputTokens - firstTokens;
  const growth = isGrowing ? (last - firstTokens) / (calls - 1) : Infinity;
  const tooShort = Math.max(0, Math.ceil((LEAST_CACHED_TOKENS - firstTokens) / growth));

  const written = last >= LEAST_CACHED_TOKENS ? last : 0;
  // Each prompt that is long enough is read by the next, which the last one lacks.
  const reads = Math.max(0, calls - tooShort - 1);
  const read = reads > 0 ? reads * (last - (growth * (reads + 1)) / 2) : 0;

  return {
    input_tokens: inputTokens,
    cached_tokens: read / calls,
    cache_write_tokens: written / calls,
    output_tokens: outputTokens,
  };
}
