import { cross, fsum, max, mean, range, sum, transpose } from 'd3-array';
import { dot } from './correlation.js';
import { fTail } from './distributions.js';
import { difference, isConstant, rank } from './ties.js';

/**
 * The p for no difference between conditions, from one row of values per block: a repeated-measures
 * F on aligned ranks. Huynh and Feldt's ε allows for conditions that are more alike than others, as
 * nested networks are, which a permutation within blocks does not. It is never below the least p
 * that such a permutation could give. Null below three blocks or two conditions.
 */
export function rankAnova(blocks: readonly (readonly number[])[]): number | null {
  const [n, k] = [blocks.length, blocks[0]?.length ?? 0];
  if (n < 3 || k < 2) return null;
  if (blocks.every(isConstant)) return 1;

  const { ranks } = rank(blocks.flatMap(centred));
  const conditions = transpose<number>(
    range(n).map((block) => centred(ranks.slice(block * k, (block + 1) * k))),
  );
  const residuals = conditions.map(centred);

  const between = n * sum(conditions, (own) => (mean(own) ?? 0) ** 2);
  const error = sum(residuals, (own) => dot(own, own));
  if (error === 0) return smallestP(blocks);

  const box = error ** 2 / sum(cross(residuals, residuals, dot), (product) => product ** 2);
  const df = Math.min(k - 1, (n * box - 2) / Math.max(0, n - 1 - box));
  return Math.max(smallestP(blocks), fTail(((n - 1) * between) / error, df, df * (n - 1)));
}

function centred(values: readonly number[]): number[] {
  const middle = fsum(values) / values.length;
  return values.map((value) => difference(value, middle));
}

/** The chance that every block falls in the order of the one with the most distinct orders. */
function smallestP(blocks: readonly (readonly number[])[]): number {
  const logFactorial = (count: number): number => sum(range(1, count + 1), (it) => Math.log(it));
  const orders = blocks.map((own) => logFactorial(own.length) - sum(rank(own).ties, logFactorial));
  return Math.max(Number.MIN_VALUE, Math.exp((max(orders) ?? 0) - sum(orders)));
}
