import fc from 'fast-check';
import { arrangeCells, meanFormat } from '../../services/dashboard/web/sweep/arrange-cells.js';

const cell = (labels, mean = null) => ({ id: JSON.stringify(labels), labels, mean });
const levels = (...means) =>
  arrangeCells({
    axes: ['x'],
    compared: [],
    cells: means.map((mean, x) => cell({ x }, mean)),
  }).rows[0].slots.map(({ level }) => level);

test('every cell has one slot, under its own labels, whichever axis runs across', () => {
  const value = fc.oneof(fc.integer({ min: 0, max: 40 }), fc.constantFrom('a', '1', true, null));
  const grid = fc.uniqueArray(fc.record({ x: value, y: value, z: value }), {
    minLength: 1,
    maxLength: 80,
    size: 'max',
    selector: (labels) => JSON.stringify(labels),
  });

  fc.assert(
    fc.property(grid, fc.constantFrom('x', 'y', 'other', undefined), (all, chosen) => {
      const cells = all.map((labels) => cell(labels));
      const { across, down, columns, rows } = arrangeCells(
        { axes: ['x', 'y', 'z'], compared: [], cells },
        chosen,
      );

      const placed = rows.flatMap(({ labels, slots }) =>
        slots.flatMap((slot, at) => {
          const place = Object.fromEntries(down.map((axis, index) => [axis, labels[index]]));
          if (across) place[across] = columns[at];
          if (slot) expect(place).toEqual({ ...slot.cell.labels });
          return slot ? [slot.cell.id] : [];
        }),
      );
      expect(placed.sort()).toEqual(cells.map(({ id }) => id).sort());
    }),
    { seed: 9, numRuns: 50 },
  );
});

test('numbers run across in order, and a sweep without axes is one slot', () => {
  const cells = [10, 2, 0].map((links) => cell({ links }));
  expect(arrangeCells({ axes: ['links'], compared: [], cells }).columns).toEqual([0, 2, 10]);
  expect(arrangeCells({ axes: [], compared: [], cells: [cell({})] }).rows).toMatchObject([
    { slots: [{}] },
  ]);
});

test('rates are coloured from 0 to 1, and other means within their row', () => {
  expect(levels(0.25, null, 0.75)).toEqual([0.25, null, 0.75]);
  expect(levels(-20, 10, 40)).toEqual([0, 0.5, 1]);
});

test('a difference of 1% takes a tenth of the colours', () => {
  expect(levels(99, 100)).toEqual([expect.closeTo(0.45), expect.closeTo(0.55)]);
});

test('every row has the same decimals, also one whose means need few', () => {
  const cells = [cell({ x: 0, y: 0 }, 157.895), cell({ x: 1, y: 0 }, 153.3333333)];
  const format = meanFormat(arrangeCells({ axes: ['x', 'y'], compared: [], cells }, 'y'));
  expect(cells.map(({ mean }) => format(mean))).toEqual(['157.9', '153.3']);
});
