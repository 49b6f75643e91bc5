import { labelCells } from '../../../core/cells/cell-labels.js';
import { splitAxes } from '../../../core/cells/split-axes.js';
import { resolveSweep } from '../../../core/sweep/design.js';
import { networkGames } from '../../../studies/network-games/study.js';

const resolve = (sweep: object, edition?: number) =>
  resolveSweep(
    [networkGames()],
    { sweep: { name: 's', study: 'network-games', ...sweep } },
    edition,
  );

test('a cell of the first edition has none of the later defaults, and a new one has all', () => {
  const paramsUnder = (edition) => resolve({ params: { model: 'gpu/a' } }, edition).cells[0].params;
  const model = { name: 'gpu/a', temperature: 0.7, max_tokens: 256 };

  expect(paramsUnder(1).model).toStrictEqual(model);
  expect(paramsUnder(undefined)).toStrictEqual({
    ...paramsUnder(1),
    model: { ...model, server_defaults: false },
    shuffle_seats: true,
    rotate_options: true,
    conversation: true,
  });
});

test('a rule-based agent gains no setting, and beside models changes no axis or label', () => {
  const sweep = {
    grid: { model: ['baseline/imitator', 'gpu/a', 'gpu/b'], 'model.temperature': [0, 1] },
    primary: { measure: 'welfare', axis: 'model.temperature' },
  };
  const labelsUnder = (edition) => {
    const labelled = labelCells(resolve(sweep, edition).cells);
    return [splitAxes(labelled).axes, labelled.cells.map(({ labels }) => labels.model)];
  };

  expect(resolve(sweep).cells[0].params.model).not.toHaveProperty('server_defaults');
  expect(labelsUnder(undefined)).toEqual(labelsUnder(1));
  expect(labelsUnder(undefined)[0]).toEqual(['model', 'model.temperature']);
});

test.each([
  ['shuffle_seats', 'shuffle_seats', [false, true]],
  ['model.server_defaults', 'model', ['gpu/a server_defaults=false', 'gpu/a server_defaults=true']],
])('%s can be an axis', (key, axis, labels) => {
  const { cells } = resolve({ params: { model: 'gpu/a' }, grid: { [key]: [false, true] } });
  expect(labelCells(cells).cells.map((cell) => cell.labels[axis])).toEqual(labels);
});

test('server_defaults crossed with the model is an axis of false and true', () => {
  const grid = { model: ['gpu/a', 'gpu/b'], 'model.server_defaults': [false, true] };
  const { cells } = splitAxes(labelCells(resolve({ grid }).cells));
  expect(new Set(cells.map(({ labels }) => labels['model.server_defaults']))).toEqual(
    new Set([false, true]),
  );
});

test.each([
  [
    [{}, { server_defaults: true }, { server_defaults: false }],
    ['gpu/a', 'gpu/a server_defaults=true', 'gpu/a server_defaults=false'],
  ],
  [
    [{}, { top_k: 5 }],
    ['gpu/a', 'gpu/a top_k=5'],
  ],
  [
    [{}, { name: 'gpu/b', server_defaults: false }],
    ['gpu/a', 'gpu/b'],
  ],
])('the models %j of the first edition keep their labels', (settings, labels) => {
  const model = settings.map((own) => ({ name: 'gpu/a', ...own }));
  const { cells } = labelCells(resolve({ grid: { model } }, 1).cells);
  expect(cells.map((cell) => cell.labels.model)).toEqual(labels);
});
