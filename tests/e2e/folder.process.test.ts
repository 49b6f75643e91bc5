import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PGLITE_MAJOR } from '../../adapters/postgres/pglite.js';
import { longTest } from '../support/long.js';
import { startModelServer, type ModelServer } from '../support/model-server.js';
import { ROOT, until, workspace, type Workspace } from '../support/murmur.js';
import { configFor, writeSweep } from '../support/sweeps.js';
import { holdAfter } from './site.js';

let server: ModelServer;
let space: Workspace;
let undisturbed: string;

const actionsOf = (sweep: string) => space.ok('export', sweep, 'actions');
const holder = async () =>
  JSON.parse(await readFile(join(space.folder, 'home/host.json'), 'utf8')).pid;

async function runUntilHeld(name: string, calls: number) {
  const release = holdAfter(server, calls);
  const run = space.start(['run', await writeSweep(space, name, 'network-games')]);
  await until('every slot is held', () => server.counts.calls === calls + 8);
  return { run, release };
}

beforeAll(async () => {
  server = await startModelServer();
  space = await workspace(configFor(server));
  await space.prepareFolder();
  await space.ok('run', await writeSweep(space, 'undisturbed', 'network-games'));
  undisturbed = await actionsOf('undisturbed');
});
beforeEach(() => server.reset());
afterAll(async () => {
  await space.close();
  await server.stop();
});

test('an export that names no table lists those of the sweep and of its analysis', async () => {
  expect(await space.cli('export', 'undisturbed')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(
      /name one table.* The tables of undisturbed are .*actions, .*summary/,
    ),
  });
});

test('after kill -9, the same command repeats only the calls that were in flight', async () => {
  const { run, release } = await runUntilHeld('killed', 70);
  const inFlight = server.asked.slice(-8).map(({ key }) => key);
  await until(
    'the others are stored',
    async () => (await space.status('killed')).totals.calls === 70,
  );
  await run.signal('SIGKILL');
  release();

  await space.ok('run', 'killed.yaml');
  expect(await actionsOf('killed')).toBe(undisturbed);

  const before = new Set(server.asked.slice(0, 78).map(({ key }) => key));
  const repeated = server.asked
    .slice(78)
    .map(({ key }) => key)
    .filter((key) => before.has(key));
  expect(repeated.sort()).toEqual(inFlight.sort());
});

longTest('a protocol that is killed halfway and run again ends in the same tables', async () => {
  const tablesOf = async (sweep: string) => {
    const holding = await space.hold();
    return space.tables(sweep).finally(holding.release);
  };
  await space.ok('run', await writeSweep(space, 'whole', 'protocol'));
  const half = Math.floor(server.counts.calls / 2);

  server.reset();
  const release = holdAfter(server, half);
  const run = space.start(['run', await writeSweep(space, 'halved', 'protocol')]);
  await until('half of its calls are made', () => server.counts.calls > half);
  await run.signal('SIGKILL');
  release();

  await space.ok('run', 'halved.yaml');
  expect(await tablesOf('halved')).toEqual(await tablesOf('whole'));
});

test('Ctrl-C stores the calls in flight, so that none is repeated', async () => {
  const { run, release } = await runUntilHeld('interrupted', 30);
  await until('it shows progress', () => run.output.stderr.includes('of 8 episodes'));
  const ended = run.signal('SIGINT');
  await until('it is stopping', () => run.output.stderr.includes('Stopping'));
  release();

  expect((await ended).code).toBe(1);
  await space.ok('resume', 'interrupted');
  expect(server.repeats()).toBe(0);
});

test('a run ends when its last episode is abandoned while a call hangs', async () => {
  const release = holdAfter(server, 0);
  const file = await writeSweep(space, 'hung', 'network-games', {
    seeds: 1,
    grid: {},
    params: { game: 'pgg', links: 0 },
  });
  // The grace is longer than the test may take.
  const run = space.start(['run', file], { MURMUR_GRACE_SECONDS: '600' });
  await until('its calls hang', () => server.counts.inFlight === 4);

  await space.withApi(async (api) =>
    api.abandon('hung', (await api.episodes('hung')).episodes[0].episode),
  );
  expect(await run.ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('hung is complete'),
  });
  release();
});

test('a second terminal goes through the first, and takes over when that is killed', async () => {
  const { run, release } = await runUntilHeld('first', 20);

  expect(await space.ok('status')).toMatch(/first +network-games +running/);
  expect(await actionsOf('undisturbed')).toBe(undisturbed);
  await space.ok(
    'run',
    await writeSweep(space, 'ruled', 'network-games', { params: { model: 'baseline/random' } }),
  );

  const elsewhere = await space.write(
    'other.yaml',
    configFor(server, { urls: [`${server.ollamaUrl}/other`] }),
  );
  const refused = await space.start(['run', 'first.yaml'], { MURMUR_CONFIG: elsewhere }).ended;
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('other settings for the endpoint "gpu"'),
  });

  const second = space.start(['run', 'first.yaml']);
  await until('it shows progress', () => second.output.stderr.includes('of 8 episodes'));
  expect(await holder()).toBe(run.child.pid);

  await run.signal('SIGKILL');
  release();
  expect((await second.ended).code).toBe(0);
  expect(await actionsOf('first')).toBe(undisturbed);
});

test('commands that start at the same moment lose nothing of each other', async () => {
  const names = ['a', 'b', 'c'];
  const files = await Promise.all(names.map((name) => writeSweep(space, name, 'network-games')));
  const ended = await Promise.all(files.map((file) => space.start(['run', file]).ended));
  expect(ended).toMatchObject(names.map(() => ({ code: 0 })));

  const statuses = JSON.parse(await space.ok('status', '--json'));
  expect(statuses.slice(0, 3)).toMatchObject(names.map((name) => ({ name, state: 'complete' })));
  expect(server.counts.calls).toBe(3 * statuses[0].totals.calls);
});

test('--detach leaves a process that finishes the sweep and then ends', async () => {
  server.script.delay = () => 50;
  const file = await writeSweep(space, 'detached', 'network-games');
  expect((await space.start(['run', file, '--detach']).ended).code).toBe(0);
  const unfinished = server.counts.calls;

  await until('the successor has the folder', () => holder().catch(() => false));
  await until('it has let go', () =>
    holder().then(
      () => false,
      () => true,
    ),
  );
  expect(server.counts.calls).toBeGreaterThan(unfinished);
  expect(await actionsOf('detached')).toBe(undisturbed);
});

test("a plugin's changed rules or version are refused on resume, never mixed in", async () => {
  const plugins = await workspace({ ...configFor(server), plugins: ['./study.js'] });
  const source = (await readFile(join(ROOT, 'examples/plugins/beauty-contest.js'), 'utf8')).replace(
    'murmur-sim',
    join(ROOT, 'dist/index.js'),
  );

  try {
    await plugins.prepareFolder();
    await plugins.write('package.json', '{"type": "module"}');
    await plugins.write('study.js', source);
    await plugins.write('contest.yaml', {
      study: 'beauty-contest',
      params: { model: 'gpu/small' },
      limits: { calls: 10 },
    });
    expect((await plugins.cli('run', 'contest.yaml')).stdout).toContain('is paused');
    const calls = server.counts.calls;

    for (const [changed, reason] of [
      [source.replace('version: 1', 'version: 2'), 'began under version 1 of beauty-contest'],
      [
        source.replace("role: 'user'", "role: 'system'"),
        'prompts or rules of beauty-contest are not those',
      ],
    ]) {
      await plugins.write('study.js', changed);
      const resumed = await plugins.start(['resume', 'contest', '--limit', 'calls=1000']).ended;
      expect(resumed).toMatchObject({ code: 2, stderr: expect.stringContaining(reason) });
    }
    expect(server.counts.calls).toBe(calls);
  } finally {
    await plugins.close();
  }
});

test("PGlite's Postgres is the major version of the folders that users have", async () => {
  const path = join(space.folder, 'home/postgres/PG_VERSION');
  // Raising this number strands every embedded folder, unless the same change migrates them.
  expect([PGLITE_MAJOR, (await readFile(path, 'utf8')).trim()]).toEqual(['19', '19']);

  await writeFile(path, '17\n');
  expect(await space.cli('status')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('holds Postgres 17 data'),
  });
});
