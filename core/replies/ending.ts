// How a reply ended, from its `finish`. Providers each have their own words for it.

/** The server could not parse what the model wrote, or stopped without a reason. */
export const ABANDONED = 'abandoned';

const REFUSED = /refus|filter|safety|recitation|prohibited|blocklist|spii|guardrail|sensitive/i;

/** The model or the provider's filter declined, so whatever text there is must not be read. */
export function isRefused(finish: string): boolean {
  return REFUSED.test(finish);
}

/** It reached the token cap. */
export function isCut(finish: string): boolean {
  return /^(length|max_(output_)?tokens)$/i.test(finish);
}

/** Speech as another agent or a judge gets it. What was cut off may be a thought and no statement. */
export function markedIfCut(text: string, cut: boolean | undefined): string {
  return cut ? `${text} [cut off: this message is unfinished]` : text;
}
