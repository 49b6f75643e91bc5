import { range } from 'd3-array';
import { clusteredOls } from '../../stats/clustered-ols.js';
import { addRow, emptyMoments, pooled } from '../../stats/moments.js';
import { casesOf, expectAgreement } from './expected.js';

function momentsOf(x, y, cluster) {
  const clusters = [];
  x.forEach((row, at) => addRow((clusters[cluster[at]] ??= emptyMoments(row.length)), row, y[at]));
  return clusters;
}

const cases = casesOf('clusteredOls');
const {
  args: [x, y, cluster],
  expected,
} = cases.at(-1);
const withoutErrors = { se: null, p: null, interval: null };

test.each(cases)('agrees with statsmodels in case %#', ({ args, expected }) => {
  const fit = clusteredOls(momentsOf(...args));
  expectAgreement({ ...fit, difference: fit.contrast([0, 1, -1]) }, expected);
});

test('clusters merged from parts give the same fit, and empty ones do not count', () => {
  const parts = momentsOf(x, y, range(y.length));
  const seeds = range(20).map((seed) => pooled(parts.filter((_, at) => cluster[at] === seed)));

  expect(clusteredOls(seeds)).toMatchObject({ rows: 48, clusters: 12 });
  expectAgreement(clusteredOls(seeds).coefficients, expected.coefficients);
});

test('predictors that cannot be told apart are null, and the others keep their values', () => {
  const redundant = x.map((row) => [...row, 0.1 * row[2], 0]);
  const { coefficients } = clusteredOls(momentsOf(redundant, y, cluster));

  expectAgreement(coefficients, expected.coefficients.slice(0, 2));
  expect(coefficients.slice(2)).toEqual([null, null, null]);
});

test.each([
  [
    'a perfect fit',
    () =>
      momentsOf(
        x,
        x.map((row) => 0.3 * row[1] - 2),
        cluster,
      ),
  ],
  [
    'an outcome that never changes',
    () =>
      momentsOf(
        x,
        y.map(() => 0),
        cluster,
      ),
  ],
  [
    'one cluster',
    () =>
      momentsOf(
        x,
        y,
        y.map(() => 0),
      ),
  ],
  [
    'identical clusters',
    () =>
      range(5).flatMap(() =>
        momentsOf(
          x,
          y,
          y.map(() => 0),
        ),
      ),
  ],
])('%s gives an estimate without an error or a p-value', (_, clusters) => {
  const [, slope] = clusteredOls(clusters()).coefficients;

  expect(slope).toMatchObject(withoutErrors);
  expect(Number.isFinite(slope.estimate)).toBe(true);
});

test('no rows give no fit, and a row of the wrong size is refused', () => {
  expect(clusteredOls([emptyMoments(2)])).toBeNull();
  expect(() => addRow(emptyMoments(2), [1], 0)).toThrow('expected 2 predictors, but got 1');
});
