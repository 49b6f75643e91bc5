import { bisectLeft, bisectRight, deviation, quantileSorted } from 'd3-array';
import type { Random } from '../core/values/random.js';
import { normalCritical, normalTail, tCritical, tTail } from './distributions.js';
import { resamplesOf } from './resamples.js';
import { assertFinite, isConstant } from './ties.js';

/** Resamples times their size. Large data get fewer resamples, down to the least. */
const WORK = 2e7;
const RESAMPLES = { least: 1000, most: 5000 };
/** With more resamples undefined than this, the rest are no fair picture. */
const MOST_UNDEFINED = 0.01;
/** A 95% interval needs this many clusters; see `interval`. */
export const FEWEST_CLUSTERS = 6;

export interface Interval {
  low: number;
  high: number;
}

export interface Bootstrap {
  /** The statistic of the data as they are. */
  estimate: number | null;
  clusters: number;
  /** Every resample gave the same value: intervals are a point, which understates the doubt. */
  constant: boolean;
  /**
   * The percentile interval, widened for few clusters as t widens z (Hesterberg's expanded
   * percentile). All n clusters fall on one side of the truth with chance 2^(1−n), and no resample
   * can show that, so it is null below 6 clusters for 95%, and below 5 for 90%.
   */
  interval(level?: number): Interval | null;
  /** Two-sided, against 0: the level at which the interval reaches 0. Null if constant or thin. */
  p: number | null;
}

export interface BootstrapOptions {
  /** By default a fixed stream, so that the same data give the same interval. */
  random?: Random;
  resamples?: number;
}

export interface Resampling extends BootstrapOptions {
  clusters: number;
  /** The clusters that limit the precision, when they are not all. */
  informative?: number;
  /** The steps that one call of the statistic takes, when more than the clusters. */
  cost?: number;
}

/** A mean or a rate, Σ sum / Σ count, from each cluster's totals. Empty clusters are left out. */
export function bootstrapMean(
  totals: Iterable<{ sum: number; count: number }>,
  options: BootstrapOptions = {},
): Bootstrap {
  const clusters = [...totals].filter(({ count }) => count > 0);
  const sums = Float64Array.from(clusters, ({ sum }) => sum);
  const counts = Float64Array.from(clusters, ({ count }) => count);
  assertFinite(sums);

  return weightedBootstrap({ ...options, clusters: clusters.length }, (weights) => {
    let sum = 0;
    let count = 0;
    for (let index = 0; index < weights.length; index++) {
      sum += (weights[index] ?? 0) * (sums[index] ?? 0);
      count += (weights[index] ?? 0) * (counts[index] ?? 0);
    }
    return sum / count;
  });
}

/** The bootstrap of a statistic that is told how often each cluster was drawn. */
export function weightedBootstrap(
  resampling: Resampling,
  statistic: (weights: Readonly<Uint8Array>) => number | null,
): Bootstrap {
  const { clusters, informative = clusters, cost = clusters } = resampling;
  const affordable = Math.max(RESAMPLES.least, Math.floor(WORK / cost));
  const { resamples = Math.min(RESAMPLES.most, affordable) } = resampling;

  const evaluate = (weights: Readonly<Uint8Array>): number | null => {
    const value = statistic(weights);
    return Number.isFinite(value) ? value : null;
  };
  const estimate = clusters === 0 ? null : evaluate(new Uint8Array(clusters).fill(1));
  const thin = { estimate, clusters: informative, constant: false, interval: () => null, p: null };
  if (estimate === null || informative < 2) return thin;

  const values: number[] = [];
  for (const weights of resamplesOf(clusters, resamples, resampling.random)) {
    const value = evaluate(weights);
    if (value !== null) values.push(value);
  }
  if (values.length < resamples * (1 - MOST_UNDEFINED)) return thin;

  values.sort((a, b) => a - b);
  return { ...thin, ...percentiles(values, estimate, informative) };
}

function percentiles(
  sorted: number[],
  estimate: number,
  n: number,
): Pick<Bootstrap, 'constant' | 'interval' | 'p'> {
  const constant = isConstant(sorted);
  const smallestP = 2 ** (1 - n);
  const tailFor = (level: number): number =>
    normalTail(Math.sqrt(n / (n - 1)) * tCritical(level, n - 1));
  const at = (share: number): number =>
    constant ? estimate : (quantileSorted(sorted, share) ?? estimate);

  function interval(level = 0.95): Interval | null {
    if (!(level > 0 && level < 1)) throw new Error(`a level lies between 0 and 1, unlike ${level}`);
    if (1 - level < smallestP) return null;
    return { low: at(tailFor(level)), high: at(1 - tailFor(level)) };
  }
  if (constant || n < FEWEST_CLUSTERS) return { constant, interval, p: null };

  const beyondZero = Math.min(bisectRight(sorted, 0), sorted.length - bisectLeft(sorted, 0));
  const counted = normalCritical(Math.min(0.5, (beyondZero + 1) / (sorted.length + 1)));
  // Counting cannot see past the last resample, which would keep p above 0.006 for 12 clusters:
  // too high for one clear effect to survive a correction for many tests.
  const extrapolated = beyondZero === 0 ? Math.abs(estimate) / (deviation(sorted) ?? Infinity) : 0;
  const z = Math.max(counted, extrapolated);
  const p = 2 * tTail(z * Math.sqrt((n - 1) / n), n - 1);
  return { constant, interval, p: Math.max(p, smallestP, Number.MIN_VALUE) };
}
