import { groupCells } from '../../analysis/groups.js';
import { labelCells } from '../../core/cells/cell-labels.js';
import { cellOf } from '../../core/cells/cell.js';

const sweepOf = (...params) => labelCells(params.map(cellOf));
const names = ({ groups }) => groups.map(({ name, cells }) => [name, cells.length]);

const sweep = sweepOf(
  { game: 'pgg', links: 0, noise: 0.5, shuffle: true },
  { game: 'pgg', links: 10, noise: 0.5, shuffle: true },
  { game: 'pgg', links: 0, noise: 1, shuffle: true },
  { game: 'bandit', links: 0, noise: 1, shuffle: false },
);

test('cells are pooled over the tested axes and no other', () => {
  const grouping = groupCells(sweep, { tested: ['links'], always: ['game'] });

  expect(grouping.columns).toEqual({ game: 'text', noise: 'number', shuffle: 'boolean' });
  expect(grouping.groups[0].labels).toEqual({ game: 'pgg', noise: 0.5, shuffle: true });
  expect(names(grouping)).toEqual([
    ['pgg, noise=0.5, shuffle=true', 2],
    ['pgg, noise=1, shuffle=true', 1],
    ['bandit, noise=1, shuffle=false', 1],
  ]);
});

test('a named parameter is a column even when it does not vary', () => {
  const single = sweepOf({ game: 'pgg', links: 0 }, { game: 'pgg', links: 10 });

  expect(groupCells(single, { always: ['game'] }).columns).toEqual({
    game: 'text',
    links: 'integer',
  });
  expect(names(groupCells(single, { tested: ['links'], always: ['game'] }))).toEqual([['pgg', 2]]);
  expect(names(groupCells(single, { tested: ['links'] }))).toEqual([['all episodes', 2]]);
});

test('among some of the cells, a name holds only what tells them apart', () => {
  const some = { axes: sweep.axes, cells: sweep.cells.slice(0, 3) };
  const grouping = groupCells(some, { tested: ['links'] });

  expect(names(grouping)).toEqual([
    ['noise=0.5', 2],
    ['noise=1', 1],
  ]);
  expect(grouping.of(sweep.cells[3])).toBeUndefined();
});

test('episodes go to the group of their cell, and a group without any is kept', () => {
  const episodes = [0, 1, 3].map((at) => ({ id: at, cell: { id: sweep.cells[at].id } }));
  const parts = groupCells(sweep, { tested: ['links'] }).split(episodes);

  expect(parts.map(([, members]) => members.map(({ id }) => id))).toEqual([[0, 1], [], [3]]);
});
