// The chance that `pairedTest` finds an effect.
import { range, sum } from 'd3-array';
import { LRUCache } from 'lru-cache';
import { bisect } from './bisect.js';
import { FEWEST_CLUSTERS } from './bootstrap.js';
import { chiSquaredTail, fairCoinCdf, normalTail, tCritical } from './distributions.js';
import { MOST_FLIPPED } from './paired-test.js';

/** What a test has to reach. The two are the same for a test that is alone in its family. */
export interface Levels {
  /** By its own p. */
  own: number;
  /** By its t, to survive the correction for its family. */
  corrected: number;
}

const STEPS = 80;

/** The two-sided paired t-test's power, for an effect in SDs of a difference: the noncentral t. */
export function tPower(clusters: number, level: number): (effect: number) => number {
  const df = clusters - 1;
  const critical = tCritical(1 - level, df);
  const reach = 8 / Math.sqrt(2 * df);
  const [low, high] = [Math.max(0, 1 - reach), 1 + reach];

  // The sample's SD as a multiple of the true one.
  const ratios = range(STEPS).map((step) => {
    const ratio = low + ((high - low) * (step + 0.5)) / STEPS;
    return { ratio, weight: Math.exp((df - 1) * Math.log(ratio) - (df * (ratio ** 2 - 1)) / 2) };
  });
  const whole = sum(ratios, ({ weight }) => weight);

  return (effect) => {
    const shift = effect * Math.sqrt(clusters);
    const beyond = (edge: number): number => normalTail(edge - shift) + normalTail(edge + shift);
    return sum(ratios, ({ ratio, weight }) => weight * beyond(critical * ratio)) / whole;
  };
}

/**
 * The power of sign flips on normal differences, for an effect in their SDs. It is t's at the
 * level that the flips can attain, but where only a sample of one sign attains it.
 */
export function signFlipPower(clusters: number, levels: Levels): (effect: number) => number {
  const ways = 2 ** (Math.min(clusters, 50) - 1);
  const passing = Math.floor(levels.own * ways);
  if (clusters < FEWEST_CLUSTERS || passing === 0) return () => 0;

  const byT = tPower(clusters, Math.min(levels.corrected, passing / ways));
  if (passing > 1) return byT;
  return (effect) => Math.min(byT(effect), normalTail(-effect) ** clusters);
}

/** By level and then by the pairs that changed: the most that may go the other way, or −1. */
const allowances = new LRUCache<number, number[]>({
  max: 100,
  memoMethod(level) {
    let against = -1;
    return range(2 * MOST_FLIPPED).map((changed) => {
      while (2 * fairCoinCdf(against + 1, changed) <= level) against++;
      return against;
    });
  },
});

/** The chances of 0 to `most` in so many trials. */
function binomialChances(trials: number, chance: number, most: number): number[] {
  const within = Math.min(1 - 1e-12, Math.max(1e-12, chance));
  let log = trials * Math.log1p(-within);

  return range(Math.min(trials, most) + 1).map((count) => {
    if (count > 0) log += Math.log(((trials - count + 1) / count) * (within / (1 - within)));
    return Math.exp(log);
  });
}

/**
 * The power on single pairs of yes or no, where sign flips are McNemar's exact test. A share
 * `changing` of the pairs differ, and `effect` more of all pairs go one way than the other.
 */
export function mcnemarPower(
  pairs: number,
  changing: number,
  effect: number,
  level: number,
): number {
  if (pairs * changing > MOST_FLIPPED)
    return tPower(pairs, level)(effect / Math.sqrt(changing - effect ** 2));

  const allowed = allowances.memo(level);
  const against = (1 - effect / changing) / 2;
  return sum(binomialChances(pairs, changing, allowed.length - 1), (chance, changed) =>
    chance < 1e-7 ? 0 : chance * sum(binomialChances(changed, against, allowed[changed] ?? -1)),
  );
}

/**
 * The factors that take the variance of these values to the ends of its interval. Long tails make
 * a variance less sure, and so cost it degrees of freedom.
 */
export function varianceFactors(
  residuals: readonly number[],
  level: number,
): { low: number; high: number } {
  const n = residuals.length;
  const kurtosis = (n * sum(residuals, (it) => it ** 4)) / sum(residuals, (it) => it ** 2) ** 2 - 3;
  const df = 2 / (2 / (n - 1) + Math.max(0, kurtosis || 0) / n);

  const factor = (tail: number): number =>
    df / bisect((x) => chiSquaredTail(x, df) <= tail, 0, 10 + 5 * df);
  return { low: factor((1 - level) / 2), high: factor((1 + level) / 2) };
}
