import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import { range } from 'd3-array';
import { pino } from 'pino';
import { migrate } from '../../../adapters/postgres/migrate.js';
import { openPglite } from '../../../adapters/postgres/pglite.js';
import { createContext } from '../../../engine/context.js';
import { createApi } from '../../../services/api/app.js';
import { connect } from '../../../services/client/connect.js';
import { loadConfig } from '../../../services/setup/config.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';
import { ROOT, workspace } from '../../support/murmur.js';

const STORED = join(ROOT, 'tests/e2e/stored');
const GALLERY = join(ROOT, 'examples/gallery/results');

let space, db, app, api;
let spare = Infinity;

beforeAll(async () => {
  space = await workspace();
  await copyEmptyDatabase(join(space.folder, 'postgres'));
  db = await openPglite(join(space.folder, 'postgres'));
  await migrate(db);

  const setup = { ...(await loadConfig(space.env)), spareBytes: async () => spare };
  const context = createContext(setup, db, pino({ level: 'silent' }));
  const runner = { publishes: false, start: async () => {}, isRunning: async () => false };
  app = await createApi({ context, runner, tokens: { operator: 'token' } });
  const MURMUR_URL = await app.listen({ host: '127.0.0.1', port: 0 });
  api = await connect({ MURMUR_URL, MURMUR_TOKEN: 'token' });
});
afterEach(() => void (spare = Infinity));
afterAll(async () => {
  await Promise.all([api.close(), app.close()]);
  await db.close();
  await space.close();
});

/** A stored archive after this change, with the right checksum. */
function altered(study: string, change: (archive) => unknown) {
  const text = gunzipSync(readFileSync(join(STORED, `${study}.1.gz`))).toString();
  const records = text
    .trim()
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  const own = records.find(({ record }) => record === 'commit').facts;
  const fact = (type: string) =>
    records.flatMap(({ facts = [] }) => facts).find((one) => one.type === type);
  change({ records, own, fact });

  const lines = records.map((record) => `${JSON.stringify(record)}\n`).join('');
  const sha256 = createHash('sha256').update(lines).digest('hex');
  return `${lines}${JSON.stringify({ record: 'end', sha256 })}\n`;
}

const take = (archive, name: string) => api.import(() => Readable.from([archive]), name);

/** It moves even for a sweep that is deleted again. */
const sweepsEverMade = () => db.query('select last_value, is_called from murmur.sweeps_id_seq');

function moreCells({ own, fact }, count: number) {
  own.splice(1, 0, ...range(count).map((at) => ({ ...fact('cell.added'), id: `c${at}` })));
}

test.each([
  [
    '30 million episodes',
    'it has 30,000,000 episodes, and a sweep may have 500,000',
    (archive) => {
      moreCells(archive, 2996);
      Object.assign(archive.fact('sweep.extended'), { seeds: range(10_000), episodes: 30e6 });
    },
  ],
  [
    '30 million episodes, declared as 8',
    'it has 30,000,000 episodes',
    (archive) => {
      moreCells(archive, 2996);
      archive.fact('sweep.extended').seeds = range(10_000);
    },
  ],
  [
    '8 episodes, declared as 30 million',
    'it declares 30,000,000 episodes, and defines 8',
    ({ fact }) => (fact('sweep.extended').episodes = 30e6),
  ],
  [
    'a fork of 30 million branches',
    'it has 30,000,000 episodes',
    ({ own, fact }) => {
      fact('cell.added').fork = { cell: 'c', treatments: [] };
      const parent = { episode: 'e', cell: 'c', item: null, seed: 1, rounds: 1, outcome: null };
      own.push({ type: 'sweep.forked', parent: 'p', order: { round: 1 }, branches: 30e6 });
      own.push({ type: 'parent.added', ...parent, branches: [] });
    },
  ],
  [
    'a look that would add too many',
    'it has 700,000 episodes',
    (archive) => {
      moreCells(archive, 3);
      archive.fact('sweep.defined').stop = { at: [2, 100_000], levels: [0.01, 0.04] };
    },
  ],
  ['too many cells', 'it has 5,004 cells', (archive) => moreCells(archive, 5000)],
  ['a seed twice', 'a seed twice', ({ fact }) => (fact('sweep.extended').seeds = [1, 1])],
  ['a cell twice', 'twice', ({ own, fact }) => own.push(fact('cell.added'))],
  ['only a header', 'it defines no sweep', ({ records }) => records.splice(1)],
  ['no cells', 'it defines no episode', ({ own }) => own.splice(1)],
  ['another study', 'different studies', ({ records }) => (records[0].study = 'protocol')],
  [
    'a billion rounds',
    'rounds: a game has at most 1000 rounds',
    ({ fact }) => (fact('cell.added').params.rounds = 1e9),
  ],
  [
    'a reply event without a model',
    'cannot be read',
    ({ fact }) => delete fact('model.replied').model,
  ],
])('an archive with %s is refused before anything is stored', async (_, complaint, change) => {
  const before = await sweepsEverMade();

  await expect(take(altered('network-games', change), 'bad')).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(complaint),
  });
  expect(await sweepsEverMade()).toEqual(before);
});

test('so is one whose protocol is a number', async () => {
  const archive = altered('protocol', ({ fact }) => (fact('cell.added').params.protocol = 5));

  await expect(take(archive, 'bad')).rejects.toThrow('protocol: must be a mapping');
  expect(await api.statuses()).toEqual([]);
});

test('so is one that the disk has no room for', async () => {
  const before = await sweepsEverMade();
  const archive = gunzipSync(readFileSync(join(GALLERY, 'conformity-smollm2.gz')));
  spare = archive.length;

  await expect(take(archive, 'large')).rejects.toThrow(/disk is too full.* 1\.2 MB are free/);
  expect(await sweepsEverMade()).toEqual(before);
});

test.each([
  ['a NUL in a hash', 'a NUL', ({ records }) => (records[1].hash = 'a\0')],
  [
    'half a character in a model',
    'half a character',
    ({ records }) => (records[1].model = '\ud800'),
  ],
  ["a NUL in an episode's id", 'a NUL', ({ records }) => (records.at(-1).subject = 'a\0')],
  ['a seed of 2 ** 40', 'out of range', ({ records }) => (records[1].seed = 2 ** 40)],
  [
    'a hash of 20,000 characters',
    'too long',
    ({ records }) => (records[1].hash = randomBytes(10_000).toString('hex')),
  ],
])('an archive with %s is bad input, and leaves no sweep', async (_, complaint, change) => {
  await expect(take(altered('network-games', change), 'bad')).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(complaint),
  });
  expect(await db.query('select from murmur.sweeps')).toEqual([]);
});

test("a NUL in the id of a fork's parent is bad input", async () => {
  await take(
    altered('network-games', () => {}),
    'games',
  );

  await expect(api.planFork('games', { round: 'all', episodes: ['a\0'] })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining('a NUL'),
  });
});

test("an archive imports without its game's plugin, and under another version of its study", async () => {
  const absent = altered('network-games', ({ fact }) => (fact('cell.added').params.game = 'mine'));
  const earlier = altered('network-games', ({ records, fact }) => {
    records[0].version = fact('sweep.defined').version = 0;
    fact('cell.added').params.since_removed = true;
  });

  expect((await take(absent, 'absent')).episodes.total).toBe(8);
  expect((await take(earlier, 'earlier')).episodes.total).toBe(8);
});

test.each(readdirSync(GALLERY))("the gallery's %s imports whole", async (file) => {
  const archive = gunzipSync(readFileSync(join(GALLERY, file)));

  expect((await take(archive, file.replace('.gz', ''))).state).toBe('complete');
});
