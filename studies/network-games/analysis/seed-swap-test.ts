import { range } from 'd3-array';
import { randomFrom } from '../../../core/values/random.js';
import { PERMUTATIONS } from '../../../stats/blocked-permutation.js';

/** A row per seed and a column per budget, centred within budgets, with 0 for what is missing. */
export type Grid = number[][];

/**
 * Each metric's two-sided p for no link with welfare. A seed's networks nest and its episodes share
 * their draws, so one seed's networks all change places with another's. Clustered errors reject far
 * too often here, as one odd network can carry a whole fit.
 */
export function seedSwapTests(tests: { metric: Grid; welfare: Grid }[]): number[] {
  const seeds = range(tests[0]?.metric.length ?? 0);

  function covariance(metric: Grid, welfare: Grid, order: number[]): number {
    let total = 0;
    for (const seed of seeds) {
      const [own = [], other = []] = [welfare[seed], metric[order[seed] ?? 0]];
      for (let at = 0; at < own.length; at++) total += (own[at] ?? 0) * (other[at] ?? 0);
    }
    return Math.abs(total);
  }

  const random = randomFrom('seed swaps');
  const counts = tests.map((test) => {
    return { ...test, observed: covariance(test.metric, test.welfare, seeds), extreme: 1 };
  });
  for (let swap = 0; swap < PERMUTATIONS; swap++) {
    const order = random.shuffle(seeds);
    for (const it of counts) {
      if (covariance(it.metric, it.welfare, order) >= it.observed * (1 - 1e-12)) it.extreme++;
    }
  }
  return counts.map(({ extreme }) => extreme / (PERMUTATIONS + 1));
}
