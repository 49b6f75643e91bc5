import { range, sum } from 'd3-array';
import { compare } from '../../analysis/compare.js';
import { fewestForEquivalence, isEquivalent } from '../../analysis/equivalence.js';

const TALLY = { questions: 0, reasked: 0, cut: 0, refused: 0, invalid: 0 };

/** `clusters` of `size` pairs, of which the first `gained` clusters go from no to yes. */
function passes(clusters, gained, size = 1) {
  const arm = (name, yes) => ({
    name,
    observations: range(clusters * size).map((n) => {
      const cluster = n % clusters;
      const health = { ...TALLY, last: TALLY };
      return {
        unit: { pair: `${n}`, original: `${name}${n}`, cluster: `${cluster}`, health },
        value: cluster < yes,
      };
    }),
  });
  return isEquivalent(compare('it', arm('a', gained), arm('b', 0)), 0.1);
}

function binomial(k, n, p) {
  return range(k).reduce(
    (chance, at) => (chance * (n - at) * p) / ((at + 1) * (1 - p)),
    (1 - p) ** n,
  );
}

test.each([
  [24, 1],
  [31, 1],
  [40, 1],
  [55, 1],
  [100, 1],
  [31, 10],
])('at the margin, %d clusters of %d pass at most 5%% of the time', (clusters, size) => {
  const passing = range(11).filter((gained) => passes(clusters, gained, size));
  expect(sum(passing, (gained) => binomial(gained, clusters, 0.1))).toBeLessThanOrEqual(0.05);
});

test('29 unchanged pairs are the fewest that pass, and 4 changes in 100 still do', () => {
  expect(fewestForEquivalence(0.1)).toBe(29);
  expect([passes(28, 0), passes(29, 0), passes(100, 4)]).toEqual([false, true, true]);
});
