// Python episodes under the command, whose processes are killed.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sourcePython } from '../../scripts/stack/source-python.js';
import { copyEmptyDatabase } from '../support/empty-database.js';
import { startModelServer } from '../support/model-server.js';
import { ROOT, until, workspace } from '../support/murmur.js';
import { configFor } from '../support/sweeps.js';
import { python, tablesOf } from './episodes.js';

const SLOTS = 8;
const AUDIT = [join(ROOT, 'examples/python/audit.yaml'), '--model', 'gpu/small', '--seeds', '3'];

let server, space, undisturbed;

/** The Python processes of this workspace. */
function hosts() {
  const isHost = (pid: string) => {
    try {
      const env = readFileSync(`/proc/${pid}/environ`, 'utf8');
      return env.includes('MURMUR_IN_HOST') && env.includes(space.folder);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && isHost(name))
    .map(Number);
}

const tables = (sweep: string) => space.withApi((api) => tablesOf(api, sweep));

const atCalls = (numbers: number[], act: () => void) =>
  (server.script.delay = () => (numbers.includes(server.counts.calls) && act(), 0));

beforeAll(async () => {
  server = await startModelServer();
  space = await workspace({
    ...configFor(server, { concurrency: SLOTS }),
    python: { processes: 2 },
  });
  Object.assign(space.env, await sourcePython(space.folder));
  await copyEmptyDatabase(join(space.folder, 'home/postgres'));

  await space.ok('run', ...AUDIT, '--name', 'undisturbed');
  undisturbed = await tables('undisturbed');
}, 600_000);
afterAll(async () => {
  await space?.close();
  await server?.stop();
});
beforeEach(() => server.reset());

test('hosts that are killed are started again, and no call is repeated', async () => {
  let kills = 0;
  atCalls([20, 75, 130], () =>
    hosts().forEach((pid) => (kills += Number(process.kill(pid, 'SIGKILL')))),
  );
  await space.ok('run', ...AUDIT, '--name', 'hosts-killed');

  expect([kills > 3, server.repeats(), hosts()]).toEqual([true, 0, []]);
  expect(await tables('hosts-killed')).toEqual(undisturbed);
});

test('the hosts end with an engine that is killed, and resume finds the file by itself', async () => {
  const running = space.start(['run', ...AUDIT, '--name', 'engine-killed']);
  atCalls([90], () => running.child.kill('SIGKILL'));
  await running.ended;
  await until('the hosts have ended', () => hosts().length === 0, 10);

  await space.ok('resume', 'engine-killed');
  expect(server.repeats()).toBeLessThanOrEqual(2 * SLOTS);
  expect(await tables('engine-killed')).toEqual(undisturbed);
});

describe('where another process has the folder', () => {
  const code = (word: string) =>
    python(`
    async def episode(ep):
        async for _ in ep.rounds(3):
            print("${word}", os.environ["WHOSE"], ep.round)
            await ep.agent(f"a{ep.round}").ask("Hi")`);
  let holder;

  beforeAll(async () => {
    await space.write('talks.py', code('round'));
    await space.write('talks.yaml', { python: 'talks.py', params: { model: 'gpu/small' } });
    holder = await space.hold({ WHOSE: 'holder' });
  });
  afterAll(() => holder.release());

  test("the code runs in the caller's environment, which sees each print once", async () => {
    const { code, stdout, stderr } = await space.start(['run', 'talks.yaml', '--json'], {
      WHOSE: 'caller',
    }).ended;
    expect([code, JSON.parse(stdout).state]).toEqual([0, 'complete']);
    expect(stderr.match(/round \w+ \d/g)).toEqual([
      'round caller 1',
      'round caller 2',
      'round caller 3',
    ]);
  });

  test('a file that is edited in mid-sweep is not mixed in', async () => {
    await space.write('talks.yaml', {
      python: 'talks.py',
      params: { model: 'gpu/small' },
      limits: { calls: 2 },
    });
    await space.start(['run', 'talks.yaml', '--name', 'edited'], { WHOSE: 'caller' }).ended;
    const resume = () => space.cli('resume', 'edited', '--limit', 'calls=9');

    await space.write('talks.py', code('edited'));
    expect((await resume()).stdout).toMatch(
      /Paused: \S*talks.py has changed since the sweep began/,
    );

    await space.write('talks.py', code('round'));
    expect((await resume()).code).toBe(0);
    expect(server.asked).toHaveLength(3);
  });
});
