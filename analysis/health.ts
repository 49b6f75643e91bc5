import type { Tally } from '../core/study/unit.js';
import type { Columns } from '../core/values/table.js';
import { totalOf } from './units/health.js';
import { listed, percent } from './wording.js';

export const FAULTS = ['reasked', 'cut', 'refused', 'invalid'] as const;
export type Fault = (typeof FAULTS)[number];

export const FAULT_WORDS: Record<Fault, string> = {
  reasked: 're-asked',
  cut: 'cut at the token cap',
  refused: 'refused',
  invalid: 'invalid',
};

const HIGHEST_SHARE = 0.05;

export const HEALTH_COLUMNS: Columns = Object.fromEntries(FAULTS.map((fault) => [fault, 'number']));

/** The share of each fault, under `HEALTH_COLUMNS`. Null where no question was put. */
export function sharesOf(tallies: readonly Tally[]): Record<Fault, number | null> {
  const total = totalOf(tallies);
  const share = (fault: Fault): number | null =>
    total.questions === 0 ? null : total[fault] / total.questions;
  return {
    reasked: share('reasked'),
    cut: share('cut'),
    refused: share('refused'),
    invalid: share('invalid'),
  };
}

/** One sentence that starts with `name`, if any fault passes 5%. */
export function healthWarnings(name: string, tallies: readonly Tally[]): string[] {
  const shares = sharesOf(tallies);
  const high = FAULTS.filter((fault) => (shares[fault] ?? 0) > HIGHEST_SHARE).map(
    (fault) => `${percent(shares[fault])} were ${FAULT_WORDS[fault]}`,
  );
  return high.length === 0 ? [] : [`${name}: of the replies, ${listed(high)}.`];
}
