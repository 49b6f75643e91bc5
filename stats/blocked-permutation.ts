import { groups, range, sum } from 'd3-array';
import { randomFrom, type Random } from '../core/values/random.js';
import { pFromTails, type Alternative } from './distributions.js';
import { assertFinite, rank } from './ties.js';

export const PERMUTATIONS = 9999;

interface PermutationOptions {
  /** By default a fixed stream, so that the same data give the same p. */
  random?: Random;
  permutations?: number;
}

export interface Blocked<Condition> {
  /** What the observations share, such as a seed. */
  block: string | number;
  condition: Condition;
  value: number;
}

/**
 * The p of any statistic when values change places only within their block. The statistic gets the
 * values in the order of the observations. Null unless two blocks or more hold several values and
 * some permutation changes the statistic.
 */
function blockedPermutation(
  observations: readonly Omit<Blocked<unknown>, 'condition'>[],
  statistic: (values: readonly number[]) => number,
  options: PermutationOptions & { alternative?: Alternative } = {},
): number | null {
  const { random = randomFrom('blocked permutation'), permutations = PERMUTATIONS } = options;
  const values = observations.map(({ value }) => value);
  const blocks = groups(range(values.length), (index) => observations[index]?.block)
    .map(([, places]) => places)
    .filter((places) => places.length > 1);
  assertFinite(values);
  if (blocks.length < 2) return null;

  const observed = statistic(values);
  const permuted = range(permutations).map(() => {
    for (const places of blocks) shuffleAt(values, places, random);
    return statistic(values);
  });
  const all = [observed, ...permuted];
  if (!all.every(Number.isFinite)) return null;

  const rounding = (1e-12 * sum(all, Math.abs)) / all.length;
  const less = all.filter((value) => value <= observed + rounding).length / all.length;
  const greater = all.filter((value) => value >= observed - rounding).length / all.length;
  if (less === 1 && greater === 1) return null;
  return pFromTails(less, greater, options.alternative ?? 'two-sided');
}

function shuffleAt(values: number[], places: number[], random: Random): void {
  for (let last = places.length - 1; last > 0; last--) {
    const here = places[last] ?? 0;
    const there = places[random.integer(0, last)] ?? 0;
    const moved = values[here] ?? 0;
    values[here] = values[there] ?? 0;
    values[there] = moved;
  }
}

function ranked<Condition>(observations: readonly Blocked<Condition>[]): Blocked<Condition>[] {
  const { ranks } = rank(observations.map(({ value }) => value));
  return observations.map((entry, index) => ({ ...entry, value: ranks[index] ?? 0 }));
}

/** The two-sided blocked p of Spearman's correlation between condition and value. */
export function blockedSpearman(
  observations: readonly Blocked<number>[],
  options: PermutationOptions = {},
): number | null {
  const { ranks } = rank(observations.map(({ condition }) => condition));
  // No permutation changes the ranks' means or spreads, so this orders them as ρ does.
  const products = (values: readonly number[]): number =>
    values.reduce((total, value, index) => total + value * (ranks[index] ?? 0), 0);

  return blockedPermutation(ranked(observations), products, options);
}

/** The blocked p of Kruskal–Wallis's H over the conditions; with two, of Mann–Whitney's U. */
export function blockedKruskal(
  observations: readonly Blocked<unknown>[],
  options: PermutationOptions = {},
): number | null {
  const conditions = groups(range(observations.length), (at) => observations[at]?.condition);
  const middle = (observations.length + 1) / 2;
  const between = (values: readonly number[]): number =>
    sum(conditions, ([, at]) => sum(at, (i) => (values[i] ?? 0) - middle) ** 2 / at.length);

  return blockedPermutation(ranked(observations), between, { ...options, alternative: 'greater' });
}
