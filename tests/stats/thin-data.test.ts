import fc from 'fast-check';
import { auroc } from '../../stats/auroc.js';
import { blockedKruskal, blockedSpearman } from '../../stats/blocked-permutation.js';
import { bootstrapMean } from '../../stats/bootstrap.js';
import { partialCorrelation, spearman } from '../../stats/correlation.js';
import { jonckheereTerpstra } from '../../stats/jonckheere-terpstra.js';
import { confusionMatrix, weightedKappa } from '../../stats/kappa.js';
import { kruskalWallis } from '../../stats/kruskal-wallis.js';
import { cliffsDelta, mannWhitney } from '../../stats/mann-whitney.js';
import { compareEffects, mcnemar, pairedEffect } from '../../stats/paired-outcomes.js';
import { signFlip } from '../../stats/sign-flip.js';
import { summarise } from '../../stats/summarise.js';
import { tost } from '../../stats/tost.js';

const sums = [0.1 + 0.2, 0.3, 0.1 + 0.2, 0.3];
const zip = (a, b) => a.map((value, at) => [value, b[at]]);
const inBlocks = (...blocks) =>
  blocks.flatMap((values, block) =>
    values.map((value, condition) => ({ block, condition, value })),
  );
const unchanged = pairedEffect({ pairs: 9, gained: 0, lost: 0 });

test.each(
  Object.entries({
    'the mean of nothing': () => summarise([]).mean,
    'the SEM of one value': () => summarise([4]).sem,
    'a correlation of two pairs': () => spearman([1, 2], [2, 1]),
    'a correlation with a constant': () => spearman([1, 2, 3], [5, 5, 5]),
    'a correlation with rounding error': () => spearman([1, 2, 3, 4], sums),
    'the p of a perfect correlation': () => spearman([1, 2, 3], [2, 4, 9]).p,
    'a correlation that its control explains': () =>
      partialCorrelation([2, 4, 6, 8], [1, 3, 2, 5], [[1, 2, 3, 4]]),
    "Cliff's δ against nothing": () => cliffsDelta([1], []),
    'Mann–Whitney on equal values': () => mannWhitney(sums, sums),
    'Kruskal–Wallis on one group': () => kruskalWallis([[1, 2], []]),
    'Kruskal–Wallis on one seed': () => kruskalWallis([[1], [2], [3]]),
    'Kruskal–Wallis on equal values': () => kruskalWallis([sums, sums]),
    'a trend on one seed': () => jonckheereTerpstra([[1], [2], [3]]),
    'a trend in equal values': () => jonckheereTerpstra([sums, sums]),
    'TOST on one pair': () => tost([[1, 2]], 1),
    'TOST on a constant difference': () => tost(zip([1e6 + 0.1, 0.1], [1e6, 0]), 1),
    'TOST without a margin': () => tost(zip([1, 2], [2, 1]), 0),
    'McNemar without pairs': () => mcnemar({ pairs: 0, gained: 0, lost: 0 }),
    'a z-test without errors': () => compareEffects(unchanged, unchanged),
    'κ when all ratings are the same': () =>
      weightedKappa(confusionMatrix(zip([1, 1], [1, 1]), [0, 1]), 'linear'),
    'AUROC of one class': () => auroc([{ score: 1, positive: true }]),
    'sign flips of one cluster': () => signFlip([7]),
    'a permutation in one block': () => blockedSpearman(inBlocks([1, 2, 3, 4, 5])),
    'a permutation of values that only blocks tell apart': () =>
      blockedKruskal(inBlocks([1, 1, 1], [2, 2, 2])),
  }),
)('%s is null', (_, statistic) => {
  expect(statistic()).toBeNull();
});

test('a NaN or an unpaired value is refused, not ranked', () => {
  expect(() => summarise([1, NaN])).toThrow('finite');
  expect(() => spearman([1, 2, 3], [1, NaN, 2])).toThrow('finite');
  expect(() => spearman([1, 2, 3], [1, 2])).toThrow('cannot pair 3 values with 2');
  expect(() => confusionMatrix([[1, 4]], [1, 2])).toThrow('must be among 1, 2');
});

test('no small sample gives a NaN, or a p-value outside (0, 1]', () => {
  const value = fc.constantFrom(-1, 0, 0.1 + 0.2, 0.3, 2, 1e6);

  const property = fc.property(
    fc.array(fc.tuple(value, value, value), { maxLength: 7 }),
    (rows) => {
      const [a, b, c] = [0, 1, 2].map((column) => rows.map((row) => row[column]));
      const results = [
        summarise(a),
        spearman(a, b),
        partialCorrelation(a, b, [c]),
        mannWhitney(a, b.slice(1)),
        kruskalWallis([a, b.slice(2), c]),
        jonckheereTerpstra([a, b.slice(2), c]),
        bootstrapMean(
          zip(a, b).map(([x, y]) => ({ sum: x - y, count: 1 })),
          { resamples: 50 },
        ),
        { p: signFlip(a) },
        { p: blockedSpearman(inBlocks(...rows), { permutations: 20 }) },
      ].filter(Boolean);

      const numbers = results.flatMap(Object.values).filter((entry) => typeof entry === 'number');
      expect(numbers.filter((entry) => !Number.isFinite(entry))).toEqual([]);
      expect(results.filter(({ p }) => typeof p === 'number' && (p <= 0 || p > 1))).toEqual([]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});
