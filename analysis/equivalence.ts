import betainc from '@stdlib/math-base-special-betainc';
import { sum } from 'd3-array';
import { ALPHA } from './alpha.js';
import { totalsOf, withoutCopies, type WholeMatch } from './arms.js';
import type { Comparison } from './compare.js';

/**
 * Whether two arms' shares of yes lie within ±`margin` of each other: two one-sided tests, each at
 * the 5% level.
 *
 * Their 90% interval is too narrow when few pairs changed, as those show little of the variance. So
 * the net change must also be too small for the exact binomial of the hardest case, in which a share
 * `margin` of pairs changes one way and none the other. Changes that share a cluster count for less
 * there, by Kish's design effect.
 */
export function isEquivalent(comparison: Comparison, margin: number): boolean {
  const range = comparison.interval(1 - 2 * ALPHA);
  if (!range || Math.max(-range.low, range.high) > margin) return false;

  const pairs = withoutCopies(comparison.pairs);
  const change = ({ values: [a = 0, b = 0] }: WholeMatch): number => a - b;
  const squares = sum(totalsOf(pairs, change).values(), (total) => total.sum ** 2);
  const together = Math.max(1, squares / Math.max(1, pairs.filter(change).length));

  const [net, trials] = [Math.abs(sum(pairs, change)) / together, pairs.length / together];
  return betainc(1 - margin, trials - net, net + 1) < ALPHA;
}

/** The fewest independent pairs that can show it, if none of them changes. */
export function fewestForEquivalence(margin: number): number {
  return Math.ceil(Math.log(ALPHA) / Math.log(1 - margin));
}
