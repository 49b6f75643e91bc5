import { fsum } from 'd3-array';
import { isShare, type Range } from '../core/study/range.js';
import type { Interval } from '../stats/bootstrap.js';
import { meanInterval, shareInterval } from '../stats/mean-interval.js';
import {
  isBinary,
  isWhole,
  matchesOf,
  rangeOf,
  totalsOf,
  withoutCopies,
  type Observation,
  type WholeMatch,
} from './arms.js';

export interface Level {
  /** Values, with copies counted once. */
  n: number;
  missing: number;
  mean: number | null;
  interval: Interval | null;
  share: boolean;
}

export function within({ low, high }: Interval, range: Range | undefined): Interval {
  const [least, most] = range ?? [-Infinity, Infinity];
  return { low: Math.max(least, low), high: Math.min(most, high) };
}

/** Of the mean of one arm's values. */
export function levelInterval(
  known: readonly WholeMatch[],
  range: Range | undefined,
  level = 0.95,
): Interval | null {
  // Copies keep their weight, but add nothing to the size of the sample.
  const worth = withoutCopies(known).length / known.length;
  const totals = Array.from(totalsOf(known, ({ values }) => values[0] ?? 0).values(), (it) => ({
    sum: worth * it.sum,
    count: worth * it.count,
  }));
  const found = (isBinary(known, range) ? shareInterval : meanInterval)(totals, level);
  return found && within(found, range);
}

/** The mean of one arm, with a 95% interval over its clusters. Booleans need no `range`. */
export function levelOf(observations: readonly Observation[], given?: Range): Level {
  const arm = { name: '', observations, range: given };
  const matches = matchesOf([arm]);
  const known = matches.filter(isWhole);
  const range = rangeOf(arm);

  return {
    n: withoutCopies(known).length,
    missing: matches.length - known.length,
    mean: known.length === 0 ? null : fsum(known, ({ values }) => values[0]) / known.length,
    interval: levelInterval(known, range),
    share: isShare(range),
  };
}
