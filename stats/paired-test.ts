import { mean, quickselect, sum } from 'd3-array';
import { FEWEST_CLUSTERS, type Interval } from './bootstrap.js';
import { tTail } from './distributions.js';
import { clusteredMean, paddedIfTied, tInterval, type Total } from './mean-interval.js';
import { signFlip } from './sign-flip.js';
import { flippedTotals } from './sign-patterns.js';
import { tied } from './ties.js';

/** With more clusters that differ, t's distribution is as good as the flips', and has no floor. */
export const MOST_FLIPPED = 300;

/**
 * The two-sided p for no effect, from each cluster's total of paired differences. Every contrast in
 * a report is tested by it. Null below two clusters.
 */
export function pairedTest(totals: readonly number[]): number | null {
  if (totals.filter((total) => total !== 0).length <= MOST_FLIPPED) return signFlip(totals);

  const { mean: centre, se } = clusteredMean(totals.map((total) => ({ sum: total, count: 1 })));
  return Math.max(
    Number.MIN_VALUE,
    se === 0 ? 0 : 2 * tTail(Math.abs(centre) / se, totals.length - 1),
  );
}

/**
 * The interval of a mean paired difference: the shifts that sign flips do not reject, which are
 * quantiles of the means of subsets (Hartigan). Student's with too few or too many clusters for that.
 * Differences of yes and no get one more change each way (Bonett and Price), as few may have changed.
 */
export function pairedInterval(
  totals: readonly Total[],
  { binary = false, level = 0.95 } = {},
): Interval | null {
  const n = totals.length;
  if (n < 2) return null;
  if (binary) {
    // Where the pairs of a cluster change together, or might for all that is seen, so do those added.
    const changes = mean(totals, (it) => (it.sum === 0 ? null : it.sum ** 2));
    const size = changes ? Math.sqrt(changes) : sum(totals, (it) => it.count) / n;
    return tInterval([...totals, ...[size, -size].map((sum) => ({ sum, count: size }))], level);
  }

  const padded = paddedIfTied(totals);
  if (padded) return tInterval(padded, level);

  const student = tInterval(totals, level);
  if (!student || n < FEWEST_CLUSTERS || n > MOST_FLIPPED) return student;

  const [sums, counts] = [flipped(totals, 'sum'), flipped(totals, 'count')];
  const [whole, all] = [sum(totals, (it) => it.sum), sum(totals, (it) => it.count)];
  const means = new Float64Array(2 * sums.length);
  let found = 0;
  counts.forEach((count, way) => {
    if (count > 0) means[found++] = (sums[way] ?? 0) / count;
    if (!tied(count, all)) means[found++] = (whole - (sums[way] ?? 0)) / (all - count);
  });

  const beyond = Math.floor(((found + 1) * (1 - level)) / 2) - 1;
  if (beyond < 0) return student;

  const at = (place: number): number => quickselect(means, place, 0, found - 1)[place] ?? NaN;
  // What rounding leaves of a subset that sums to nothing must not pass for an end above 0.
  const rounding = 1e-12 * sum(totals, (it) => Math.abs(it.sum));
  const [low = 0, high = 0] = [at(beyond), at(found - 1 - beyond)].map((end) =>
    Math.abs(end) <= rounding ? 0 : end,
  );
  return { low, high };
}

function flipped(totals: readonly Total[], part: keyof Total): Float64Array {
  return flippedTotals(
    totals.map((total, cluster) => [cluster, total[part]]),
    totals.length,
  );
}
