import { labelCells } from '../../../core/cells/cell-labels.js';
import { splitAxes } from '../../../core/cells/split-axes.js';
import { resolveSweep } from '../../../core/sweep/design.js';
import { networkGames } from '../../../studies/network-games/study.js';
import { analysed } from '../../analysis/made-up.js';

function axesOf(grid) {
  const sweep = {
    name: 'a',
    study: 'network-games',
    params: { game: 'pgg', model: 'gpu/a' },
    grid,
  };
  const { axes, cells } = splitAxes(labelCells(resolveSweep([networkGames()], { sweep }).cells));
  return Object.fromEntries(
    axes.map((axis) => [axis, [...new Set(cells.map(({ labels }) => labels[axis]))]]),
  );
}

const models = (...settings) => settings.map(([name, temperature]) => ({ name, temperature }));

test.each([
  [
    { model: ['gpu/a', 'gpu/b'], 'model.temperature': [0.5, 1] },
    { model: ['gpu/a', 'gpu/b'], 'model.temperature': [0.5, 1] },
  ],
  [
    { model: { small: 'gpu/a', large: { name: 'gpu/b', think: true } }, 'model.top_k': [5, 9] },
    { model: ['small', 'large'], 'model.top_k': [5, 9] },
  ],
  [
    { 'model.temperature': { cold: 0, hot: 1 }, 'model.max_tokens': [8, 16] },
    { 'model.temperature': ['cold', 'hot'], 'model.max_tokens': [8, 16] },
  ],
])('crossed keys of one parameter are axes of their own: %j', (grid, expected) => {
  expect(axesOf(grid)).toEqual(expected);
});

test.each([
  ['one key varies', { 'model.temperature': [0, 1] }],
  ['two change together', { model: models(['gpu/a', 0], ['gpu/b', 1]) }],
  ['a combination is missing', { model: models(['gpu/a', 0], ['gpu/a', 1], ['gpu/b', 1]) }],
  [
    'the grid names every combination',
    {
      model: Object.fromEntries(
        models(['gpu/a', 0], ['gpu/a', 1], ['gpu/b', 0], ['gpu/b', 1]).map((it, at) => [
          `m${at}`,
          it,
        ]),
      ),
    },
  ],
])('a parameter stays one axis if %s', (_, grid) => {
  expect(Object.keys(axesOf(grid))).toEqual(['model']);
});

test('two wordings of one parameter get their contrasts and their interaction', async () => {
  const { rows } = await analysed({
    cells: ['a', 'b'].flatMap((intro) => ['c', 'd'].map((ask) => ({ prompts: { intro, ask } }))),
    episode: ({ prompts, seed }) => ({
      y: seed + (prompts.intro === 'b' ? 2 : 0) * (prompts.ask === 'd' ? 3 : 1),
    }),
  });

  expect(rows('contrasts').map(({ axis, difference }) => [axis, difference])).toEqual([
    ['prompts.intro', 2],
    ['prompts.intro', 6],
    ['prompts.ask', 0],
    ['prompts.ask', 4],
  ]);
  expect(rows('interactions').map(({ difference }) => difference)).toEqual([4]);
});
