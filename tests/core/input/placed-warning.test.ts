import { placeIn, warningOf } from '../../../core/input/placed-warning.js';

test.each([
  [['protocol', 'round', 2, 'ask'], 'protocol.round[2].ask'],
  [['grid', 'model.temperature', 0], 'grid["model.temperature"][0]'],
  [['protocol', 'roles', 'a "b": c', '7'], 'protocol.roles["a \\"b\\": c"].7'],
])('a warning at %j opens with %s, and that place is found again', (path, place) => {
  const problem = { path, message: 'it is odd: mend it' };

  expect(warningOf(problem)).toBe(`${place}: it is odd: mend it`);
  expect(placeIn(warningOf(problem))).toEqual(problem);
});

test('a sentence that only holds a colon has no place', () => {
  expect(placeIn('Two items are alike: 1 and 2.')).toBeUndefined();
});
