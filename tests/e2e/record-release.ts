// Records the files that stored-release.ts describes. Run it in a built checkout of the release:
//   npm run jest -- --testMatch '**/record-release.ts'
// RELEASE names the files, where that is not the checkout's own version.
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { VERSION } from '../../core/version.js';
import { condaEnvironment } from '../../scripts/stack/conda.js';
import { run } from '../../scripts/stack/run.js';
import { createTemporal } from '../../scripts/stack/temporal.js';
import { cluster, SERVICES } from '../support/cluster.js';
import { startModelServer } from '../support/model-server.js';
import { until, workspace, type Workspace } from '../support/murmur.js';
import { privateServices } from '../support/services.js';
import { writeSweep, type StudyName } from '../support/sweeps.js';
import { holdAfter } from './site.js';
import { TWO_MODELS } from './stopping.js';
import { requestsTo, STORED, storedConfig, take, TASK_QUEUE, type Step } from './stored-release.js';

const RELEASE = process.env.RELEASE ?? VERSION;

/** Each is stored half-finished, at this many calls. `grown` has more seeds and more cells. */
const HALF: Record<string, { study: StudyName; calls: number; file?: object; grown?: object }> = {
  games: {
    study: 'network-games',
    calls: 40,
    grown: { seeds: 3, grid: { game: ['pgg', 'el_farol'], links: [0, 6, 12] } },
  },
  premises: {
    study: 'false-premise',
    calls: 30,
    grown: { seeds: 2, grid: { condition: ['baseline', 'dissent', 'personas'] } },
  },
  exchange: {
    study: 'reasoning-exchange',
    calls: 30,
    grown: { seeds: 2, grid: { exchange: ['reasoning', 'self', 'answer_only'] } },
  },
  protocol: {
    study: 'protocol',
    calls: 30,
    grown: { seeds: 3, grid: { shape: { sparse: 'ring', dense: 'full', central: 'star' } } },
  },
  seats: {
    study: 'network-games',
    calls: 10,
    file: {
      params: {
        model: ['gpu/small', 'llama/large', 'baseline/imitator'],
        rounds: 3,
        topology: 'hub',
      },
      grid: { game: ['stag_hunt'], links: [0, 6] },
    },
    grown: { seeds: 4, grid: { game: ['stag_hunt', 'pgg'], links: [0, 6] } },
  },
  looks: {
    study: 'network-games',
    calls: 8,
    file: { ...TWO_MODELS, stop: { at: [9, 12] } },
  },
};

const FORK = { name: 'forked', round: 4, set: { model: 'gpu/large' }, branches: 1 };
const SCORE = {
  name: 'generous',
  ask: 'Did anyone give 20?',
  judge: 'gpu/judge',
  per: 'turn' as const,
};

const expected = { tables: {}, steps: [] as object[], cluster: {} };
afterAll(() =>
  writeFile(join(STORED, `${RELEASE}.expected.gz`), gzipSync(JSON.stringify(expected))),
);

const pack = (name: string, folder: string, ...parts: string[]) =>
  run('tar', [
    '--owner=0',
    '--group=0',
    '--numeric-owner',
    '-cJf',
    join(STORED, `${RELEASE}.${name}.tar.xz`),
    '-C',
    folder,
    ...parts,
  ]);

function write(space: Workspace, name: string, study: StudyName, ...changes: object[]) {
  return writeSweep(space, name, study, Object.assign({}, ...changes));
}

/** Leaves a finished game with half a fork and half a score, and the sweeps of HALF. */
async function begin(space: Workspace) {
  await take(space, { sweep: 'done', file: await write(space, 'done', 'network-games') });
  const paused = [
    await take(space, { sweep: 'done', fork: { ...FORK, limits: { calls: 30 } } }),
    await take(space, { sweep: 'done', score: { ...SCORE, limits: { calls: 20 } } }),
  ];
  for (const [sweep, { study, calls, file = {} }] of Object.entries(HALF)) {
    const limited = await write(space, sweep, study, file, { limits: { calls } });
    paused.push(await take(space, { sweep, file: limited }));
    await write(space, sweep, study, file);
  }
  expect(paused.filter(({ state }) => state !== 'paused')).toEqual([]);
  return paused.map(({ name }) => name);
}

async function tablesOfAll(space: Workspace) {
  const statuses = () => space.withApi((api) => api.statuses());
  await until('all is in the tables', async () =>
    (await statuses()).every(({ lag, in_flight }) => lag.projector + in_flight.calls === 0),
  );

  const tables = {};
  for (const { name } of await statuses()) tables[name] = await space.tables(name);
  return tables;
}

test('an embedded folder', async () => {
  const server = await startModelServer();
  // That release's endpoints had these settings, and its stored sweeps go on under them.
  const deep = RELEASE === '0.2.0' ? { think: 'low', omit: ['seed'] } : {};
  const space = await workspace(storedConfig(server, deep));
  const holder = await space.hold();

  await begin(space);
  const { study, file = {} } = HALF.looks;
  await take(space, { sweep: 'stopped', file: await write(space, 'stopped', study, file) });

  const thinking = { params: { model: 'deep/small' } };
  const limited = await write(space, 'thinking', study, thinking, { limits: { calls: 20 } });
  await take(space, { sweep: 'thinking', file: limited });
  await write(space, 'thinking', study, thinking);

  const steps: Step[] = [
    { sweep: 'stopped', file: 'stopped.yaml' },
    { sweep: 'thinking', file: 'thinking.yaml' },
    { sweep: 'done', fork: { ...FORK, limits: { calls: 10_000 } } },
    { sweep: 'done', score: SCORE },
    { sweep: 'done', file: await write(space, 'done.grown', 'network-games', { seeds: 3 }) },
    { sweep: 'done', score: SCORE },
    { sweep: 'done', fork: { ...FORK, name: 'later', round: 5 } },
  ];
  for (const [sweep, { study, file = {}, grown }] of Object.entries(HALF)) {
    steps.push({ sweep, file: `${sweep}.yaml` });
    if (grown)
      steps.push({ sweep, file: await write(space, `${sweep}.grown`, study, file, grown) });
  }

  expected.tables = await tablesOfAll(space);
  for (const name of ['done', 'forked', 'stopped', 'thinking', ...Object.keys(HALF)])
    await space.ok('archive', name, '--out', `${name}.gz`);
  await holder.release();

  const others = ['home', 'murmur.yaml'];
  const files = (await readdir(space.folder)).filter((name) => !others.includes(name));
  await pack('folder', space.folder, 'home');
  await pack('files', space.folder, ...files);

  await space.hold();
  for (const step of steps) {
    server.reset();
    const { name, state } = await take(space, step);
    expect(state).toBe('complete');
    expected.steps.push({ step, requests: requestsTo(server), tables: await space.tables(name) });
  }
  await Promise.all([space.close(), server.stop()]);
}, 600_000);

test('a cluster in mid-sweep', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'murmur-record-'));
  const server = await startModelServer();
  const services = await privateServices();
  const temporal = await createTemporal(folder);
  await temporal.start();

  const outside = { ...services.env, ...temporal.env };
  const space = await cluster(storedConfig(server), {
    outside,
    extra: { TEMPORAL_TASK_QUEUE: TASK_QUEUE },
  });
  const statuses = () => space.withApi((api) => api.statuses());
  const paused = await begin(space);
  await tablesOfAll(space);

  server.reset();
  const release = holdAfter(server, 0);
  for (const name of paused) await space.withApi((api) => api.resume(name, { calls: 10_000 }));
  await until('every slot is held', () => server.counts.calls >= 8);
  await until('all are running', async () =>
    (await statuses()).every(
      ({ name, state, lag }) =>
        lag.projector === 0 && state === (paused.includes(name) ? 'running' : 'complete'),
    ),
  );

  await Promise.all(Object.values(space.services).map(({ signal }) => signal('SIGKILL')));
  await temporal.stop();
  const dump = join(await condaEnvironment('services'), 'bin', 'pg_dump');
  await run(dump, [
    '--no-owner',
    '--file',
    join(folder, 'postgres.sql'),
    `${space.env.DATABASE_URL}`,
  ]);
  await pack('cluster', folder, 'postgres.sql', 'data');

  release();
  await temporal.start();
  for (const name of SERVICES) await (await space.restart(name)).ready();
  await until('all are complete', async () =>
    (await statuses()).every(({ state }) => state === 'complete'),
  );
  expected.cluster = await tablesOfAll(space);

  await space.close();
  await Promise.all([services.close(), temporal.kill(), server.stop()]);
  await rm(folder, { recursive: true });
}, 600_000);
