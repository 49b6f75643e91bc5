import { range } from 'd3-array';
import { randomFrom } from '../../core/values/random.js';
import { rankAnova } from '../../stats/rank-anova.js';

test("the p is that of NumPy's aligned ranks and SciPy's F, with Huynh and Feldt's ε", () => {
  const blocks = [
    [10, 14, 13, 19.3],
    [22, 21, 27, 25],
    [31, 36.1, 35, 41],
    [40, 44, 49.4, 47],
    [55, 52, 58, 61.7],
    [60, 66, 63, 70.9],
  ];
  expect(rankAnova(blocks)).toBeCloseTo(0.00189638735859706, 12);
});

test('blocks that agree perfectly give the chance of such agreement, and constant ones give 1', () => {
  expect(rankAnova(Array(4).fill([1, 2, 3]))).toBeCloseTo(1 / 6 ** 3, 12);
  expect(rankAnova(Array(4).fill([1, 1, 3]))).toBeCloseTo(1 / 3 ** 3, 12);
  expect(rankAnova(Array(4).fill([5, 5, 5]))).toBe(1);
  expect(rankAnova(Array(2).fill([1, 2, 3]))).toBeNull();
});

test('with blocks that differ and conditions that do not, it rejects 5% of the time', () => {
  const random = randomFrom('rank anova');
  const block = (level) => range(4).map(() => level + Math.exp(random.normal(0, 1)));
  const rejected = range(600).filter(() => rankAnova(range(8).map(block)) < 0.05).length;

  expect(rejected).toBeGreaterThan(15);
  expect(rejected).toBeLessThan(45);
});
