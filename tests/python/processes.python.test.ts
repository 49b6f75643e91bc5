// Python episodes under the command, whose processes are killed.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from 'd3-array';
import { randomFrom } from '../../core/values/random.js';
import { sourcePython } from '../../scripts/stack/source-python.js';
import { copyEmptyDatabase } from '../support/empty-database.js';
import { IS_LONG } from '../support/long.js';
import { startModelServer, validReply, type Asked } from '../support/model-server.js';
import { ROOT, until, workspace } from '../support/murmur.js';
import { configFor } from '../support/sweeps.js';
import { python, tablesOf } from './episodes.js';

const SLOTS = 8;
const EXAMPLES = {
  audit: [join(ROOT, 'examples/python/audit.yaml'), '--model', 'gpu/small', '--seeds', '3'],
  poker: ['poker.yaml'],
};

/** As `KILLS=3-20`. */
const [FIRST, LAST = FIRST] = (process.env.KILLS ?? (IS_LONG ? '1-10' : '1'))
  .split('-')
  .map(Number);
const SEEDS = range(FIRST, LAST + 1);

const POKER = python(`
  import textarena as ta

  async def episode(ep):
      game = ta.make("IndianPoker-v0")
      game.reset(num_players=2, seed=ep.seed)
      sides = [ep.agent(side, model=ep.params[side], memory=0) for side in ("left", "right")]
      async for _ in ep.rounds(200):
          side, observation = game.get_observation()
          is_over, _ = game.step(await sides[side].ask(observation))
          if is_over:
              break
      rewards, _ = game.close()
      return {"left_won": rewards[0] > rewards[1]}`);

/** One of the moves that the game last offered, or any text to whoever is not playing it. */
function move(asked: Asked) {
  const offered = asked.messages.at(-1).content.trim().split('\n').at(-1);
  const moves = offered
    .match(/\[(check|call|fold|bet)/g)
    ?.map((it) => (it === '[bet' ? '[bet 2]' : `${it}]`));
  return moves ? randomFrom(asked.key).pick(moves) : validReply(asked, asked.key);
}

let server, space;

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

beforeAll(async () => {
  server = await startModelServer({ chat: move });
  space = await workspace({
    ...configFor(server, { concurrency: SLOTS }),
    python: { processes: 2 },
  });
  Object.assign(space.env, await sourcePython(space.folder));
  await copyEmptyDatabase(join(space.folder, 'home/postgres'));

  await space.write('poker.py', POKER);
  const grid = { left: ['gpu/small', 'gpu/large'], right: ['gpu/large'] };
  await space.write('poker.yaml', { python: 'poker.py', seeds: 6, grid });
}, 600_000);
afterAll(async () => {
  await space?.close();
  await server?.stop();
});
beforeEach(() => server.reset());

describe.each(Object.keys(EXAMPLES))('%s', (example) => {
  const run = (name: string) => ['run', ...EXAMPLES[example], '--name', name];
  let undisturbed, calls;

  beforeAll(async () => {
    server.reset();
    await space.ok(...run(example));
    [undisturbed, calls] = [await tables(example), server.counts.calls];
  });

  test.each(SEEDS)('ends in the same tables after the kills of seed %i', async (seed) => {
    const random = randomFrom(`${example} ${seed}`);
    const name = `${example}-${seed}`;
    const victims = random.shuffle(['engine', 'every host', 'one host']);
    // The last calls are left, since the sweep may end before a kill that follows them.
    const points = random.shuffle(range(1, calls - 4 * SLOTS)).slice(0, 3);
    const killed = [];
    let running = space.start(run(name));

    function kill(victim: string) {
      const all = victim === 'engine' ? [running.child.pid] : hosts();
      // A host may be ending by itself, which `process.kill` would throw on.
      spawnSync('kill', [
        '-KILL',
        ...all.slice(0, victim === 'one host' ? 1 : undefined).map(String),
      ]);
      killed.push(victim);
    }

    // A kill follows its call by a moment, so that it also meets steps, commits and the projector.
    server.script.delay = () => {
      const victim = victims[points.indexOf(server.counts.calls)];
      if (victim) setTimeout(kill, random.pick(range(15)), victim);
      return 0;
    };

    expect((await running.ended).code).toBeNull();
    await until('the hosts have ended', () => hosts().length === 0, 10);
    running = space.start(['resume', name]);
    expect(await running.ended).toMatchObject({ code: 0 });

    expect([killed.length, hosts()]).toEqual([3, []]);
    expect(await tables(name)).toEqual(undisturbed);

    // Only the engine's end repeats calls, and only those that it had not stored.
    expect(server.repeats()).toBeLessThanOrEqual(2 * SLOTS);
  });
});

test('hosts that are killed repeat no call', async () => {
  let kills = 0;
  server.script.delay = () => {
    if (server.counts.calls % 50 === 0)
      for (const pid of hosts()) kills += +process.kill(pid, 'SIGKILL');
    return 0;
  };
  await space.ok('run', ...EXAMPLES.audit, '--name', 'hosts-killed');

  expect([kills > 2, server.repeats(), hosts()]).toEqual([true, 0, []]);
});

test('doctor checks the Python that episodes would run on', async () => {
  const builtIn = { OLLAMA_HOST: server.ollamaUrl, OPENAI_BASE_URL: server.openaiUrl };
  const python = async (env: object) => {
    const { stdout } = await space.start(['doctor', '--json'], { ...builtIn, ...env }).ended;
    return JSON.parse(stdout).checks.find(({ name }) => name === 'python');
  };
  expect(await python({})).toMatchObject({ state: 'ok' });
  expect(await python({ PYTHONPATH: '' })).toMatchObject({
    state: 'failed',
    detail: expect.stringContaining('a Python that has the package murmur-sim'),
  });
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
