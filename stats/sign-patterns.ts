import { randomFrom } from '../core/values/random.js';

const PATTERNS = 4096;
/** Up to this many clusters, every way to flip them fits in `PATTERNS`. */
const MOST_EXACT = 13;

const drawn: Int32Array[] = [];

/** Bit b says whether pattern b flips the cluster. */
function bitsOf(cluster: number): Int32Array {
  const random = randomFrom('sign patterns', cluster);
  return Int32Array.from({ length: PATTERNS / 32 }, () => random.integer(0, 2 ** 32 - 1));
}

/**
 * For each way to flip the signs of `clusters` clusters, the total of those that it flips. `values`
 * pairs a cluster's number with its value. The first way flips none. The ways are all there are, but
 * for mirror images, or a fixed sample of them: the same in every call with as many clusters.
 */
export function flippedTotals(
  values: readonly (readonly [cluster: number, value: number])[],
  clusters: number,
): Float64Array {
  if (clusters <= MOST_EXACT) {
    const byCluster = new Map(values);
    const totals = new Float64Array(2 ** (clusters - 1));
    for (let cluster = 1, half = 1; cluster < clusters; cluster++, half *= 2) {
      const value = byCluster.get(cluster) ?? 0;
      for (let way = 0; way < half; way++) totals[half + way] = (totals[way] ?? 0) + value;
    }
    return totals;
  }

  const totals = new Float64Array(PATTERNS);
  for (const [cluster, value] of values) {
    const bits = (drawn[cluster] ??= bitsOf(cluster));
    for (let word = 0; word < bits.length; word++) {
      for (let left = bits[word] ?? 0; left !== 0; left &= left - 1) {
        const way = 32 * word + 31 - Math.clz32(left & -left);
        totals[way] = (totals[way] ?? 0) + value;
      }
    }
  }
  return totals.fill(0, 0, 1);
}
