import { mean, range } from 'd3-array';
import { randomFrom } from '../../core/values/random.js';
import { blockedKruskal, blockedSpearman, PERMUTATIONS } from '../../stats/blocked-permutation.js';
import { spearman } from '../../stats/correlation.js';
import { mcnemar } from '../../stats/paired-outcomes.js';
import { signFlip } from '../../stats/sign-flip.js';
import { casesOf } from './expected.js';

const sampled = { blockedSpearman, blockedKruskal, sampledSignFlip: signFlip };

describe.each(Object.entries(sampled))('%s', (name, statistic) => {
  test.each(casesOf(name))("is within its error of SciPy's exact p in case %#", (entry) => {
    // A doubled tail has at most twice the variance of a plain share.
    const error = Math.sqrt((2 * entry.expected) / PERMUTATIONS);
    expect(Math.abs(statistic(...entry.args) - entry.expected)).toBeLessThan(3 * error);
  });
});

test('the same data give the same p', () => {
  const [{ args }] = casesOf('blockedSpearman');
  expect(blockedSpearman(...args)).toBe(blockedSpearman(...args));
});

const TRIALS = 300;
/** Three binomial standard errors of a 5% rate. */
const SLACK = 3 * Math.sqrt((0.05 * 0.95) / TRIALS);

function rejections(pOf, trials = TRIALS) {
  return mean(range(trials), (trial) => Number(pOf(randomFrom('trial', trial)) <= 0.05));
}

/** Welfare that mostly depends on the seed. */
function welfare(random, slope = 0) {
  return range(8).flatMap((block) => {
    const level = random.normal(block, 3);
    return range(4).map((condition) => ({
      block,
      condition,
      value: random.normal(level + slope * condition, 1),
    }));
  });
}

const blocked = (test, observations, random) => test(observations, { random, permutations: 199 });
const plain = (observations) =>
  spearman(
    observations.map(({ condition }) => condition),
    observations.map(({ value }) => value),
  ).p;

test.each([blockedSpearman, blockedKruskal])(
  '%p rejects at its nominal rate when welfare is correlated within seeds',
  (test) => {
    const rate = rejections((random) => blocked(test, welfare(random), random));
    expect(Math.abs(rate - 0.05)).toBeLessThan(SLACK);
  },
);

test('it holds its rate when good seeds lack the low budgets, which fools the plain test', () => {
  const unfinished = (random) =>
    welfare(random)
      .filter(({ block, condition }) => (block < 4 ? condition < 2 : condition >= 2))
      .map((entry) => ({ ...entry, value: entry.value + entry.block }));

  expect(rejections((random) => plain(unfinished(random)), 50)).toBeGreaterThan(0.5);
  expect(rejections((random) => blocked(blockedSpearman, unfinished(random), random))).toBeLessThan(
    0.05 + SLACK,
  );
});

test('it finds a trend that the seeds hide from the plain test', () => {
  const trend = (random) => welfare(random, 0.6);

  expect(rejections((random) => plain(trend(random)), 50)).toBeLessThan(0.2);
  expect(
    rejections((random) => blocked(blockedSpearman, trend(random), random), 50),
  ).toBeGreaterThan(0.7);
});

test('sign flips hold their rate when effects differ by item, and McNemar does not', () => {
  const changes = (random) =>
    range(31).map(() => {
      const leaning = random.uniform();
      return range(10).map(() => (random.uniform() < leaning ? 1 : -1));
    });
  const counts = (all) => ({
    pairs: all.length,
    gained: all.filter((change) => change > 0).length,
    lost: all.filter((change) => change < 0).length,
  });
  const totals = (items) => items.map((item) => item.reduce((a, b) => a + b));

  expect(rejections((random) => mcnemar(counts(changes(random).flat())))).toBeGreaterThan(0.2);
  expect(rejections((random) => signFlip(totals(changes(random))))).toBeLessThan(0.05 + SLACK);
});

test('n clusters that all agree give 2 in 2^n', () => {
  expect(signFlip(range(31).map(() => 10))).toBe(2 ** -30);
  expect(signFlip([0, 0, 0])).toBe(1);
});
