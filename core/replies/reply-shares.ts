// Apart from the schemas, since the dashboard uses it and may load none.
import { sum } from 'd3-array';

export const FLAWS = ['unreadable', 'cut', 'refused'] as const;
export type Flaw = (typeof FLAWS)[number];

type Counts = Record<Flaw | 'replies', number>;

export function hasUnusable(count: Counts): boolean {
  return FLAWS.some((flaw) => count[flaw] > 0);
}

/** "12% unreadable, 3.5% cut, 0% refused". */
export function sharesText(counts: Counts[]): string {
  const replies = sum(counts, (count) => count.replies);
  const format = new Intl.NumberFormat('en-US', { style: 'percent', maximumSignificantDigits: 3 });
  return FLAWS.map(
    (flaw) => `${format.format(sum(counts, (count) => count[flaw]) / replies)} ${flaw}`,
  ).join(', ');
}
