import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { labelCells } from '../../../core/cells/cell-labels.js';
import { definitionFrom } from '../../../core/sweep/definition.js';
import { resolveSweep } from '../../../core/sweep/design.js';
import { extensionFacts } from '../../../core/sweep/extension.js';
import { z } from '../../../index.js';
import { readSweepFile } from '../../../services/client/sweep-file.js';
import { networkGames } from '../../../studies/network-games/study.js';

const games = networkGames();
const open = {
  ...games,
  name: 'open',
  openParams: true,
  params: z.record(z.string(), z.unknown()),
};
const resolve = (sweep) =>
  resolveSweep([games, open], { sweep: { name: 's', study: games.name, ...sweep } });
const labels = (cells, param) => labelCells([...cells]).cells.map((cell) => cell.labels[param]);
const ids = ({ cells }) => cells.map(({ id }) => id);

test('a mapping names the values of an axis, and gives the cells that their list gives', () => {
  const named = resolve({ grid: { 'prompts.ask': { terse: 'Go.', polite: 'Please go.' } } });

  expect(labels(named.cells, 'prompts')).toEqual(['terse', 'polite']);
  expect(ids(named)).toEqual(ids(resolve({ grid: { 'prompts.ask': ['Go.', 'Please go.'] } })));
});

test.each([
  ['links', { none: 0, some: 10 }],
  ['model', { none: 'a/x', some: { name: 'a/y', temperature: 0 } }],
  ['model', { none: ['a/x', 'a/y'], some: ['a/y', 'a/x'] }],
  ['settings', { none: {}, some: { multiplier: 2 } }],
  ['prompts', { none: {}, some: { ask: 'Go.' } }],
  ['topology', { none: [], some: [[0, 1]] }],
])('the values of %s can be named: %j', (param, values) => {
  expect(labels(resolve({ grid: { [param]: values } }).cells, param)).toEqual(['none', 'some']);
});

test.each([
  ['model', { name: 'a/x', temperature: 0 }],
  ['settings', { multiplier: 2, endowment: 10 }],
  ['prompts', { ask: 'Go.', reminder: 'Again.' }],
])('a mapping that is a value of %s stays one, beside a named axis too', (param, value) => {
  const links = { none: 0, some: 10 };
  expect(ids(resolve({ grid: { [param]: value, links } }))).toEqual(
    ids(resolve({ params: { [param]: value }, grid: { links: [0, 10] } })),
  );
});

test.each([
  [{ model: { name: 'a/x', temprature: 0 } }, 'grid.model.temprature: unknown key'],
  [{ prompts: { asc: 'Go.' } }, 'grid.prompts.asc: unknown key'],
  [{ links: { none: 0, all: 95 } }, 'grid.links.all: '],
  [{ links: { none: 0, zero: 0 } }, 'grid.links.zero: is the same as "none"'],
  [{ 'prompts.ask': { file: 'unread.txt' } }, 'must be text'],
])('%j is refused where the slip is', (grid, message) => {
  expect(() => resolve({ grid })).toThrow(message);
});

test('where any value is valid, a mapping names values unless it is a model', () => {
  const { cells } = resolve({
    study: 'open',
    grid: { talk: { off: false, on: true }, model: { name: 'a/x', top_k: 5 } },
  });

  expect(labels(cells, 'talk')).toEqual(['off', 'on']);
  expect(labels(cells, 'model')).toEqual(['a/x', 'a/x']);
});

test('a name that covers several values is told apart by what differs', () => {
  const grid = { 'model.system': { kind: 'Be kind.', blunt: 'Be blunt.' }, model: ['a/x', 'a/y'] };
  expect(labels(resolve({ grid }).cells, 'model')).toEqual([
    'kind (a/x)',
    'kind (a/y)',
    'blunt (a/x)',
    'blunt (a/y)',
  ]);
});

test('a stored sweep takes names, and new ones, without a new episode', () => {
  const facts = extensionFacts(definitionFrom([]), resolve({ grid: { links: [0, 10] } }));

  for (const links of [
    { none: 0, some: 10 },
    { alone: 0, linked: 10 },
  ]) {
    const added = extensionFacts(definitionFrom(facts), resolve({ grid: { links } }));
    facts.push(...added);

    expect(added.map(({ type }) => type)).toEqual(['cell.named', 'cell.named']);
    expect(labels(definitionFrom(facts).cells.values(), 'links')).toEqual(Object.keys(links));
    expect(extensionFacts(definitionFrom(facts), resolve({ grid: { links } }))).toEqual([]);
  }
});

test('a wording without a name is shown by the words in which it differs', () => {
  const opening = 'You are one of several agents in a long game with many rules. '.repeat(3);
  const grid = { 'prompts.intro': [`${opening}Be kind to all.`, `${opening}Look after yourself.`] };

  expect(labels(resolve({ grid }).cells, 'prompts')).toEqual([
    'intro=…rules. Be kind to all.',
    'intro=…rules. Look after yourself.',
  ]);
});

describe('{ file }', () => {
  const folder = mkdtempSync(join(tmpdir(), 'file-values-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  async function cellsWith(sweep, files) {
    const all = { ...files, 's.json': JSON.stringify({ study: games.name, ...sweep }) };
    for (const [name, text] of Object.entries(all)) writeFileSync(join(folder, name), text);
    return resolveSweep([games], (await readSweepFile(join(folder, 's.json'))).submission).cells;
  }

  test.each(['ask.txt', 'ask.md', 'ask.csv'])(
    'is the text of %s where text is expected',
    async (file) => {
      const grid = { 'prompts.ask': { plain: 'Go.', polite: { file } } };
      const cells = await cellsWith({ grid }, { [file]: '\uFEFFPlease, go.\r\nThanks, all.' });

      expect(cells.map(({ params }) => params.prompts.ask)).toEqual([
        'Go.',
        'Please, go.\nThanks, all.',
      ]);
    },
  );

  test.each(['links.csv', 'links.txt'])(
    'is the rows of %s where a list is expected',
    async (file) => {
      const [cell] = await cellsWith(
        { params: { topology: { file } } },
        { [file]: 'observer,observed\n0,1' },
      );
      expect(cell.params.topology).toEqual([[0, 1]]);
    },
  );

  test("a flaw in a prompt's file is named as such, and so is a missing file", async () => {
    const params = (file) => ({ params: { prompts: { ask: { file } } } });

    await expect(cellsWith(params('bad.txt'), { 'bad.txt': 'a\n{{rund}}' })).rejects.toThrow(
      '{{rund}}',
    );
    await expect(cellsWith(params('absent.txt'), {})).rejects.toThrow(/absent\.txt.*no such file/);
  });
});
