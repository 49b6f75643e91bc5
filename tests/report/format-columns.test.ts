import { formatColumns } from '../../report/format-columns.js';

function cells(name, type, values) {
  const rows = values.map((value) => ({ [name]: value }));
  return formatColumns({ columns: { [name]: type }, rows })[0].cells;
}

test.each([
  ['share decimals', [1 / 3, -2, 0], ['0.33', '-2.00', '0.00']],
  ['need fewer decimals when large', [1234.56789, 1 / 3], ['1234.6', '0.3']],
  ['stay exact when short', [0.0125, 0.0126], ['0.0125', '0.0126']],
  ['keep three digits when all are small', [1 / 3000, -2e-5], ['0.000333', '-0.000020']],
  ['hide rounding error', [1 / 3, -1e-17], ['0.333', '0.000']],
  ['are missing when not finite', [null, NaN, Infinity], [null, null, null]],
])('numbers in a column %s', (_, values, expected) => {
  expect(cells('mean', 'number', values)).toEqual(expected);
});

test('p-values have three decimals', () => {
  expect(cells('p_blocked', 'number', [0.0123, 1, 3.14e-30])).toEqual(['0.012', '1.000', '<0.001']);
});

test('booleans read as words', () => {
  expect(cells('valid', 'boolean', [true, false, null])).toEqual(['yes', 'no', null]);
});

test('a share keeps its decimals beside a measure in the hundreds', () => {
  const rows = [
    { measure: 'welfare', mean: 2500 / 3 },
    { measure: 'agreed', mean: 1 / 3 },
  ];
  expect(formatColumns({ columns: { mean: 'number' }, rows })[0].cells).toEqual([
    '833.333',
    '0.333',
  ]);
});

test('slopes of far different sizes each keep their digits', () => {
  const rows = [
    { measure: 'y', axis: 'budget', slope: 0.001 / 3 },
    { measure: 'y', axis: 'noise', slope: 100 / 3 },
  ];
  expect(formatColumns({ columns: { slope: 'number' }, rows })[0].cells).toEqual([
    '0.000333',
    '33.3',
  ]);
});
