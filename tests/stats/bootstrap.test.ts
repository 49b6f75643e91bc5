import { mean, range } from 'd3-array';
import { randomFrom } from '../../core/values/random.js';
import { bootstrapAuroc } from '../../stats/auroc.js';
import { bootstrapMean, weightedBootstrap } from '../../stats/bootstrap.js';
import { difference } from '../../stats/ties.js';
import { casesOf, expectAgreement } from './expected.js';

const single = (values) => values.map((sum) => ({ sum, count: 1 }));
const pairedBootstrap = (pairs, options) =>
  bootstrapMean(single(pairs.map(([a, b]) => difference(a, b))), options);

describe.each(Object.entries({ bootstrapMean, pairedBootstrap, bootstrapAuroc }))(
  '%s',
  (name, bootstrap) => {
    test.each(casesOf(name))("gives SciPy's interval in case %#", ({ args, expected }) => {
      const [data, level] = args;
      const result = bootstrap(data, { resamples: 20_000 });
      const { low, high } = result.interval(level);

      expectAgreement(result.estimate, expected.estimate);
      // Both quantiles are sampled; together they err by about 0.03 standard errors.
      expect(Math.abs(low - expected.low)).toBeLessThan(0.1 * expected.se);
      expect(Math.abs(high - expected.high)).toBeLessThan(0.1 * expected.se);
    });
  },
);

test('resamples kept from other data give the interval that fresh ones give', () => {
  const totals = single([3, 1, 4, 1, 5, 9, 2, 6]);
  bootstrapMean(single(range(8)));

  expect(bootstrapMean(totals).interval()).toEqual(
    bootstrapMean(totals, { random: randomFrom('bootstrap') }).interval(),
  );
});

test('a 95% interval from only 8 clusters covers the truth about 95% of the time', () => {
  const covered = range(600).map((trial) => {
    const random = randomFrom('coverage', trial);
    const totals = single(range(8).map(() => random.normal(0, 1)));
    const { low, high } = bootstrapMean(totals, { random, resamples: 400 }).interval();
    return Number(low < 0 && high > 0);
  });

  // The plain percentile interval covers 88% here.
  expect(mean(covered)).toBeGreaterThan(0.915);
  expect(mean(covered)).toBeLessThan(0.98);
});

test('p is the level at which the interval reaches 0', () => {
  const result = bootstrapMean(single([2.1, -0.9, 1.3, 0.4, -1.2, 1.8, 0.7, 1.1, -0.3, 0.95]));

  expect(result.interval(1 - 1.1 * result.p).low).toBeGreaterThan(0);
  expect(result.interval(1 - 0.9 * result.p).low).toBeLessThan(0);
});

test('few clusters claim no more than their signs could', () => {
  const of = (n) => bootstrapMean(single(range(n).map((at) => 10 + at)));

  expect(of(0)).toMatchObject({ estimate: null, p: null });
  expect([of(1).estimate, of(1).interval(0.5), of(4).interval(0.9)]).toEqual([10, null, null]);
  expect([of(5).interval(0.95), of(5).p]).toEqual([null, null]);
  expect(of(5).interval(0.9)).not.toBeNull();
  expect(of(6).interval(0.95).low).toBeGreaterThanOrEqual(10);
  expect(of(6).p).toBeGreaterThanOrEqual(2 / 2 ** 6);
});

test('one clear effect in 12 seeds can survive a correction for 36 tests', () => {
  const { p } = bootstrapMean(single(range(12).map((at) => 100 + at)));
  expect(p).toBe(2 / 2 ** 12);
});

test('an empty cluster is not a cluster', () => {
  const empty = range(9).map(() => ({ sum: 0, count: 0 }));
  expect(bootstrapMean([...single([1, 2]), ...empty])).toMatchObject({ clusters: 2, p: null });
});

test('constant data are marked, and give no p-value', () => {
  const result = pairedBootstrap(range(12).map((at) => (at % 2 ? [0.1 + 0.2, 0.3] : [0.3, 0.3])));

  expect(result).toMatchObject({ estimate: 0, constant: true, p: null });
  expect(result.interval()).toEqual({ low: 0, high: 0 });
});

test('a statistic that many resamples lack gets no interval', () => {
  const ofRare = (weights) => (weights[0] > 0 ? weights[1] : null);
  expect(weightedBootstrap({ clusters: 20 }, ofRare).interval()).toBeNull();
});

test('AUROC gets no interval from a few positive items, however many are negative', () => {
  const cases = range(100).map((at) => ({ score: at % 7, positive: at < 5, cluster: at }));
  const result = bootstrapAuroc(cases, { resamples: 200 });

  expect([result.clusters, result.interval()]).toEqual([5, null]);
});

test('a level given in percent is refused', () => {
  expect(() => bootstrapMean(single(range(8))).interval(95)).toThrow('between 0 and 1');
});

test("AUROC's p is against chance, and repeats of an item add nothing to it", () => {
  const cases = range(40).map((at) => ({ score: at % 4, positive: at < 20, cluster: at }));
  const apart = range(16).map((at) => ({ score: at, positive: at >= 8, cluster: at }));

  expect(bootstrapAuroc(cases, { resamples: 200 }).p).toBe(1);
  expect(bootstrapAuroc([...apart, ...apart], { resamples: 200 }).p).toBe(2 / 2 ** 8);
});
