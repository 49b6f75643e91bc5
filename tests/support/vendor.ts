import { sum } from 'd3-array';

/** Per million tokens. Reads cost 0.1 of the input, and writes 1.25. */
export const PRICES = { input: 2, cached_input: 0.2, cache_write: 2.5, output: 10 };

const TOKENS_PER_MESSAGE = 4;

/** As the vendors' tokenizers part plain English: words, up to three digits, and runs of marks. */
const tokensIn = (text: string) => text.match(/ ?[a-z]+|\d{1,3}| ?[^a-z\d\s]+|\s+/gi)?.length ?? 0;

/**
 * Bills as OpenAI does from GPT-5.6. A prompt of at least `least` tokens is written to the cache whole.
 * It is read back only by one that has the same schema and starts with all of its messages.
 */
export function vendor(least: number) {
  const cache = new Set<string>();
  const totals = { bill: 0, input: 0, cached: 0, written: 0 };

  function usage({ schema, messages }, reply: string) {
    let prefix = JSON.stringify(schema ?? '');
    let [input, cached] = [tokensIn(prefix), 0];

    for (const { role, content } of messages) {
      prefix += JSON.stringify([role, content]);
      input += TOKENS_PER_MESSAGE + tokensIn(content);
      if (cache.has(prefix)) cached = input;
    }
    const written = input >= least ? input - cached : 0;
    if (written > 0) cache.add(prefix);

    const output = tokensIn(reply);
    totals.input += input;
    totals.cached += cached;
    totals.written += written;
    totals.bill +=
      sum([
        (input - cached - written) * PRICES.input,
        cached * PRICES.cached_input,
        written * PRICES.cache_write,
        output * PRICES.output,
      ]) / 1e6;

    return {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: input + output,
      prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
    };
  }
  return { usage, totals };
}
