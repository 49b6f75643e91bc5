// Each cut goes on from the disk that the one before left. POWER_CUTS=1-30 plays those seeds.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { range } from 'd3-array';
import { randomLcg } from 'd3-random';
import { freeBytes } from '../../adapters/files/free-bytes.js';
import { readTable } from '../../services/client/read-table.js';
import { runSweep } from '../../services/client/run-sweep.js';
import { copyEmptyDatabase } from '../support/empty-database.js';
import { IS_LONG } from '../support/long.js';
import { startModelServer } from '../support/model-server.js';
import { collect, until, workspace } from '../support/murmur.js';
import { configFor, writeSweep } from '../support/sweeps.js';
import { mountDisk } from './disk-image.js';

const SLOTS = 8;
const [FIRST, LAST] = (process.env.POWER_CUTS ?? (IS_LONG ? '1-30' : '1-3')).split('-').map(Number);
const MOMENTS = [
  'in a run of long replies',
  'while the folder is made',
  'in a run',
  'after a run',
  'in a removal',
  'in a start',
];
/** Eight episodes of five rounds. */
const EPISODES = 8;

let server, space, disk, undisturbed;
let sweeps = [];

const home = () => space.env.MURMUR_HOME;

/** Opens the folder in this process, and takes a sweep to its end. */
function finish(name, andThen?) {
  return space.withApi(async (api) => {
    const { totals } = await runSweep(api, join(space.folder, `${name}.yaml`));
    await andThen?.(api);
    return { calls: totals.calls, actions: await collect(readTable(api, name, 'actions')) };
  });
}

beforeAll(async () => {
  server = await startModelServer();
  space = await workspace(configFor(server, { concurrency: SLOTS }));

  await copyEmptyDatabase(join(home(), 'postgres'));
  await writeSweep(space, 'undisturbed', 'network-games');
  undisturbed = await finish('undisturbed');

  disk = await mountDisk(space.folder, 512);
  space.env.MURMUR_HOME = join(disk.path, 'new/home');
});
beforeEach(() => server.reset());
afterAll(async () => {
  await disk?.unmount();
  await space.close();
  await server.stop();
});

/** Starts a command, and cuts the power at the moment that `due` waits for. */
async function cutIn(args, due) {
  const command = space.start(args);
  await Promise.race([due(command), command.ended]);
  command.child.kill('SIGSTOP');
  await disk.cutPower(() => command.signal('SIGKILL'));
}

test.each(range(FIRST, LAST + 1).map((seed) => [seed, MOMENTS[seed % MOMENTS.length]]))(
  'cut %i, %s: the folder opens and verifies, and only calls at risk are made again',
  async (seed, moment) => {
    const random = randomLcg(Math.imul(seed, 0x9e3779b1));
    const name = `cut-${seed}`;
    const file = await writeSweep(space, name, 'network-games');
    const whileOpening = (sign, milliseconds) => async () => {
      await until(`${sign} is there`, () => existsSync(join(home(), sign)));
      await setTimeout(random() * milliseconds);
    };
    let atRisk = 2 * SLOTS;

    if (moment === 'in a run of long replies') {
      // These fill more than one file of Postgres's log.
      const { chat } = server.script;
      server.script.chat = (asked) =>
        `<think>${randomBytes(40_000).toString('hex')}</think>${chat(asked)}`;
    }
    if (moment.startsWith('in a run')) {
      const call = Math.ceil(random() * undisturbed.calls);
      await cutIn(
        ['run', file],
        () =>
          new Promise((resolve) => {
            server.script.delay = () => (server.counts.calls === call && resolve(call), 0);
          }),
      );
    }
    if (moment === 'while the folder is made') {
      await rm(join(disk.path, 'new'), { recursive: true, force: true });
      sweeps = [];
      await cutIn(['run', file], whileOpening('postgres.new/PG_VERSION', 3000));
    }
    if (moment === 'in a start')
      await cutIn(['run', file], whileOpening('postgres/postmaster.pid', 1500));
    if (moment === 'after a run') {
      await cutIn(['run', file], ({ ended }) => ended);
      atRisk = 0;
    }
    if (moment === 'in a removal') {
      const gone = await writeSweep(space, `gone-${seed}`, 'network-games', {
        seeds: [100 + seed],
      });
      await finish(name, (api) => runSweep(api, join(space.folder, gone)));
      await cutIn(['remove', `gone-${seed}`, '--yes'], whileOpening('host.json', 1500));
      atRisk = 0;
    }

    sweeps.push(name);
    const finished = await finish(name, async (api) => {
      for (const sweep of sweeps) {
        expect(await api.verify(sweep)).toMatchObject({ episodes: EPISODES, problems: [] });
        expect((await api.status(sweep)).state).toBe('complete');
      }
    });
    expect(finished).toEqual(undisturbed);
    expect(server.repeats()).toBeLessThanOrEqual(atRisk);
  },
  300_000,
);

test('an archive, an export and a report are whole after a cut that follows their command', async () => {
  const [sweep] = sweeps;
  const out = (name) => join(disk.path, 'out/deep', name);
  const holder = await space.hold();
  await space.ok('archive', sweep, '--out', out('sweep.gz'));
  await space.ok('report', sweep, '--out', out('report'));
  await space.ok('export', sweep, 'actions', '--out', out('actions.csv'));

  const names = ['sweep.gz', 'actions.csv', 'report/report.html', 'report/tables/summary.csv'];
  const read = () => Promise.all(names.map((name) => readFile(out(name), 'base64')));
  const written = await read();
  holder.child.kill('SIGSTOP');
  await disk.cutPower(() => holder.signal('SIGKILL'));

  expect(await read()).toEqual(written);
  expect(gunzipSync(await readFile(out('sweep.gz'))).length).toBeGreaterThan(10_000);
});

test('a removal on a nearly full disk does what it has room for, and the folder still opens', async () => {
  const [kept] = sweeps;
  const filler = join(disk.path, 'filler');
  async function leave(free: number) {
    await rm(filler, { force: true });
    execFileSync('fallocate', ['-l', `${(await freeBytes(disk.path)) - free}`, filler]);
  }

  await space.withApi(async (api) => {
    const run = async (name: string, keys: object) =>
      runSweep(api, join(space.folder, await writeSweep(space, name, 'network-games', keys)));
    for (const name of ['first', 'small']) await run(name, { seeds: 1 });

    // 100 replies of 200 kB, which do not compress.
    server.script.chat = () =>
      `<think>${randomBytes(150_000).toString('base64')}</think>{"action": 0}`;
    await run('large', {
      grid: {},
      seeds: 2,
      params: { game: 'pgg', links: 0, agents: 10, rounds: 5 },
    });
    server.reset();

    // This leaves the log no spare files.
    await api.remove('first');
    await leave(50e6);
    await expect(api.remove('large')).rejects.toThrow('nothing was removed');
    expect((await api.status('large')).state).toBe('complete');
    await expect(api.remove('small')).rejects.toThrow(
      'the sweep is removed, but the disk has no room',
    );

    await leave(150e6);
    await api.remove('large');
    expect(await freeBytes(disk.path)).toBeGreaterThan(150e6 + 50e6);
  });

  expect(await finish(kept)).toEqual(undisturbed);
});
