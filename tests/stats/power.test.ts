import { range } from 'd3-array';
import { randomFrom } from '../../core/values/random.js';
import { familyLevel } from '../../stats/family-level.js';
import { sequentialP, spendingLevels } from '../../stats/group-sequential.js';
import { pairedTest } from '../../stats/paired-test.js';
import { mcnemarPower, signFlipPower, tPower, varianceFactors } from '../../stats/power.js';
import { casesOf } from './expected.js';

const boundariesOf = (fractions, levels) =>
  fractions.map((fraction, at) => ({ fraction, level: levels[at] }));

test('the power of t is that of statsmodels', () => {
  for (const { args, expected } of casesOf('tPower'))
    expect(tPower(args[0], args[1])(args[2])).toBeCloseTo(expected, 5);
});

test("the power of McNemar's test is the sum over every outcome in SciPy", () => {
  for (const { args, expected } of casesOf('mcnemarPower'))
    expect(mcnemarPower(...args)).toBeCloseTo(expected, 5);
});

test.each([
  [6, 1.8],
  [7, 1.3],
  [9, 1.1],
])('sign flips of %d clusters have the power that is worked out for them', (clusters, effect) => {
  const random = randomFrom('flip power', clusters);
  const found = range(4000).filter(
    () => pairedTest(range(clusters).map(() => random.normal(effect, 1))) < 0.05,
  );
  const power = signFlipPower(clusters, { own: 0.05, corrected: 0.05 })(effect);
  expect(Math.abs(found.length / 4000 - power)).toBeLessThan(0.03);
});

test("the looks' levels and the stagewise p are those of SciPy's multivariate normal", () => {
  for (const { args, expected } of casesOf('spendingLevels')) {
    const levels = spendingLevels(
      args[0].map((fraction) => ({ fraction, least: 0 })),
      0.05,
    );
    levels.forEach((level, at) => expect(level / expected[at]).toBeCloseTo(1, 3));
  }
  for (const { args, expected } of casesOf('stagewiseP'))
    expect(sequentialP(args[2], boundariesOf(args[0], args[1]), 2, 0.05)).toBeCloseTo(expected, 5);
});

test('with any looks, a p is below 0.05 just when it crosses, and raised levels still spend 5%', () => {
  const random = randomFrom('looks');

  for (let plan = 0; plan < 20; plan++) {
    const early = range(random.integer(1, 5)).map(() => random.integer(5, 99) / 100);
    const fractions = [...new Set(early)].sort().concat(1);
    const least = random.pick([0, 0.004]);
    const levels = spendingLevels(
      fractions.map((fraction) => ({ fraction, least })),
      0.05,
    );
    const boundaries = boundariesOf(fractions, levels);

    expect(sequentialP(levels.at(-1), boundaries, levels.length - 1, 0.05)).toBeCloseTo(0.05, 6);
    levels.forEach((level, look) => {
      expect(level).toBeGreaterThanOrEqual(least);
      expect(sequentialP(0.98 * level, boundaries, look, 0.05)).toBeLessThan(0.05);
      expect(sequentialP(1.02 * level, boundaries, look, 0.05)).toBeGreaterThan(0.05);
    });
  }
});

test("tests that repeat each other cost nothing, and unrelated ones what Šidák's rule says", () => {
  const random = randomFrom('family');
  const test = () => ({
    p: 0.5,
    scores: new Map(range(20).map((at) => [`${at}`, random.normal(3, 1)])),
  });
  const one = test();

  expect(familyLevel([one, one, one], 0.05)).toBeGreaterThan(0.043);
  expect(familyLevel(range(10).map(test), 0.05) / (1 - 0.95 ** 0.1)).toBeCloseTo(1.1, 0.5);
  expect(familyLevel([one, { p: 0.5 }, { p: null }], 0.05)).toBeCloseTo(1 - Math.sqrt(0.95), 9);
});

test("a variance's interval is the χ² one, and wider for long tails", () => {
  const flat = range(10).map((at) => at - 4.5);
  // From a table: with 9 degrees of freedom, χ² has 5% below 3.325 and 5% above 16.919.
  expect(varianceFactors(flat, 0.9)).toEqual({
    low: expect.closeTo(9 / 16.919, 3),
    high: expect.closeTo(9 / 3.325, 3),
  });
  expect(varianceFactors([...Array(9).fill(-1), 9], 0.9).high).toBeGreaterThan(5);
});
