import { fallingFit } from '../../stats/falling-fit.js';

test.each([
  [
    [5, 3, 3, 0],
    [5, 3, 3, 0],
  ],
  [
    [4, 6, 1, 0],
    [5, 5, 1, 0],
  ],
  [
    [4, 2, 9, 0],
    [5, 5, 5, 0],
  ],
  [[], []],
])('what rises in %j is replaced by its mean', (values, fitted) => {
  expect(fallingFit(values)).toEqual(fitted);
});
