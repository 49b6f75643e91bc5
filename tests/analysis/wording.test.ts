import {
  decimal,
  interval,
  listed,
  percent,
  points,
  pValue,
  signed,
} from '../../analysis/wording.js';

test.each([
  [decimal(0.012345), '0.0123'],
  [decimal(-1234.56), '−1,235'],
  [decimal(-0.001, 2), '0.00'],
  [decimal(NaN), 'not available'],
  [signed(0.4242, 2), '+0.42'],
  [percent(136 / 310), '43.9%'],
  [percent(1e-5), '<0.1%'],
  [percent(0.99999), '>99.9%'],
  [percent(null), 'not available'],
  [points((191 - 136) / 310), '+17.7 points'],
  [points((111 - 136) / 310), '−8.1 points'],
  [pValue(0.0004), 'p < 0.001'],
  [pValue(0.0321), 'p = 0.032'],
  [pValue(0.05), 'p = 0.050'],
  [pValue(0.0496), 'p = 0.0496'],
  [pValue(0.050001), 'p > 0.05'],
  [pValue(null), 'no p-value'],
  [interval({ low: -0.02, high: 0.1 }, points, 0.9), '90% CI −2.0 to +10.0 points'],
  [interval({ low: 1, high: 1 }), 'no variation to give an interval'],
  [interval(null), 'too few data for an interval'],
  [listed(['a', 'b', 'c']), 'a, b and c'],
])('%s reads as %s', (written, expected) => {
  expect(written).toBe(expected);
});
