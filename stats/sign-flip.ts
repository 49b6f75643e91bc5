import { sum } from 'd3-array';
import { chunked } from '../core/values/chunked.js';
import { randomFrom } from '../core/values/random.js';
import { PERMUTATIONS } from './blocked-permutation.js';
import { assertFinite } from './ties.js';

/** Up to this many clusters, every way to sign them is tried. */
const MOST_LISTED = 16;
/** Sampling looks up the sum of this many clusters at once. */
const SIGNS_A_DRAW = 10;
/** Partial sums that the exact distribution may take before sampling is the quicker way. */
const MOST_EXACT_STEPS = 200_000;

/**
 * The two-sided p for no effect, from one total of paired differences per cluster, whose signs are
 * flipped whole. Exact for few clusters and for counts of modest size; sampled otherwise.
 * 1 when every total is 0; null below two clusters.
 */
export function signFlip(totals: readonly number[]): number | null {
  assertFinite(totals);
  if (totals.length < 2) return null;

  const sizes = totals.map(Math.abs).filter((size) => size > 0);
  // A sum that only rounding keeps below the observed one is as extreme.
  const threshold = Math.abs(sum(totals)) - 1e-12 * sum(sizes);
  if (threshold <= 0) return 1;

  if (sizes.length <= MOST_LISTED) {
    const sums = signedSums(sizes);
    return sums.filter((total) => Math.abs(total) >= threshold).length / sums.length;
  }

  const chances = new Set(sizes).size < sizes.length && exactChances(sizes);
  if (chances)
    return sum(chances, ([total, chance]) => (Math.abs(total) >= threshold ? chance : 0));

  const random = randomFrom('sign flip');
  const draws = Array.from(chunked(sizes, SIGNS_A_DRAW), signedSums);
  let extreme = 1;
  for (let permutation = 0; permutation < PERMUTATIONS; permutation++) {
    let total = 0;
    let bits = 0;
    for (let draw = 0; draw < draws.length; draw++, bits >>>= SIGNS_A_DRAW) {
      if (draw % 3 === 0) bits = random.integer(0, 2 ** (3 * SIGNS_A_DRAW) - 1);
      const sums = draws[draw];
      total += sums?.[bits & (sums.length - 1)] ?? 0;
    }
    if (Math.abs(total) >= threshold) extreme++;
  }
  return extreme / (PERMUTATIONS + 1);
}

/** Every signed sum. Bit b of its place is set if size b is added, and clear if it is subtracted. */
function signedSums(sizes: number[]): Float64Array {
  const sums = new Float64Array(2 ** sizes.length);
  sizes.forEach((size, bit) => {
    for (let way = 0, half = 2 ** bit; way < half; way++) {
      sums[half + way] = (sums[way] ?? 0) + size;
      sums[way] = (sums[way] ?? 0) - size;
    }
  });
  return sums;
}

/** Each signed sum with its chance; undefined when there are too many. */
function exactChances(sizes: number[]): Map<number, number> | undefined {
  let chances = new Map([[0, 1]]);
  let steps = 0;

  for (const size of sizes) {
    steps += 2 * chances.size;
    if (steps > MOST_EXACT_STEPS) return undefined;

    const next = new Map<number, number>();
    for (const [total, chance] of chances) {
      next.set(total + size, (next.get(total + size) ?? 0) + chance / 2);
      next.set(total - size, (next.get(total - size) ?? 0) + chance / 2);
    }
    chances = next;
  }
  return chances;
}
