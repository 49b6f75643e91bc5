import { fsum, median, sum } from 'd3-array';
import type { Interval } from './bootstrap.js';
import { normalCritical, tCritical } from './distributions.js';
import { assertFinite, difference } from './ties.js';

/** Beyond this skewness, t's interval misses the long tail's side much too often. */
const MARKED_SKEW = 1;

/** The values of one cluster: an item, or a seed. */
export interface Total {
  sum: number;
  count: number;
}

export interface ClusteredMean {
  mean: number;
  /** Cluster-robust. With one value in each cluster it is the usual standard error. */
  se: number;
  /** Of the clusters' residuals. */
  skew: number;
}

/** Σ sum / Σ count, over at least one cluster. */
export function clusteredMean(totals: readonly Total[]): ClusteredMean {
  assertFinite(totals.map((total) => total.sum));
  const n = totals.length;
  const count = sum(totals, (total) => total.count);
  const mean = fsum(totals, (total) => total.sum) / count;
  const residuals = totals.map((total) => difference(total.sum, mean * total.count));
  const squares = sum(residuals, (residual) => residual ** 2);
  if (squares === 0) return { mean, se: 0, skew: 0 };

  return {
    mean,
    se: Math.sqrt((squares * n) / (n - 1)) / count,
    skew: (Math.sqrt(n) * sum(residuals, (residual) => residual ** 3)) / squares ** 1.5,
  };
}

/** Student's interval, with a degree of freedom fewer than the clusters. Null if they do not vary. */
export function tInterval(totals: readonly Total[], level = 0.95): Interval | null {
  if (totals.length < 2) return null;

  const { mean, se } = clusteredMean(totals);
  const reach = se * tCritical(level, totals.length - 1);
  return se === 0 ? null : { low: mean - reach, high: mean + reach };
}

/**
 * Where half the clusters or more have one value, the few others say little of how far the rest
 * could stray. This adds one that strays as they do in each direction, as Bonett and Price do.
 */
export function paddedIfTied(totals: readonly Total[]): Total[] | undefined {
  const means = totals.map(({ sum, count }) => sum / count);
  const usual = median(means) ?? 0;
  const strays = means.map((it) => difference(it, usual)).filter((it) => it !== 0);
  if (strays.length === 0 || 2 * strays.length > totals.length) return undefined;

  const size = Math.sqrt(sum(strays, (it) => it ** 2) / strays.length);
  const count = sum(totals, (it) => it.count) / totals.length;
  return [...totals, ...[usual - size, usual + size].map((it) => ({ sum: it * count, count }))];
}

/** Student's interval, moved toward a markedly long tail by Johnson's Cornish–Fisher term. */
export function meanInterval(totals: readonly Total[], level = 0.95): Interval | null {
  const padded = paddedIfTied(totals);
  if (padded) return tInterval(padded, level);

  const plain = tInterval(totals, level);
  if (!plain) return null;

  const { se, skew } = clusteredMean(totals);
  if (Math.abs(skew) <= MARKED_SKEW) return plain;

  const t = (plain.high - plain.low) / (2 * se);
  const shift = (se * skew * (2 * t * t + 1)) / (6 * Math.sqrt(totals.length));
  return { low: plain.low + shift, high: plain.high + shift };
}

/**
 * Wilson's interval for a share of yes, at the sample size that its clusters are worth. That size is
 * itself estimated from them, so it shrinks where they are few (Korn and Graubard).
 */
export function shareInterval(totals: readonly Total[], level = 0.95): Interval | null {
  if (totals.length < 2) return null;

  const { mean, se } = clusteredMean(totals);
  const clusters = totals.length;
  const count = sum(totals, (total) => total.count);
  const worth = se === 0 ? clusters : (mean * (1 - mean) * clusters) / (se ** 2 * (clusters - 1));
  const z = normalCritical((1 - level) / 2);
  const sureness = difference(count, clusters) > 0 ? (z / tCritical(level, clusters - 1)) ** 2 : 1;
  const n = sureness * Math.min(count, worth);
  const centre = (mean + z ** 2 / (2 * n)) / (1 + z ** 2 / n);
  const reach = (z * Math.sqrt((mean * (1 - mean)) / n + z ** 2 / (4 * n ** 2))) / (1 + z ** 2 / n);
  return { low: mean === 0 ? 0 : centre - reach, high: mean === 1 ? 1 : centre + reach };
}
