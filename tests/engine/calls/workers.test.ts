import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { pino } from 'pino';
import { Registry } from 'prom-client';
import type { Database } from '../../../adapters/postgres/database.js';
import { episodesById, pendingEpisodes } from '../../../adapters/postgres/episodes.js';
import { migrate } from '../../../adapters/postgres/migrate.js';
import { openPglite } from '../../../adapters/postgres/pglite.js';
import { liveWorkers, renewWorker } from '../../../adapters/postgres/workers.js';
import { endpointSchema } from '../../../core/calls/endpoint.js';
import { createContext, sweepNamed } from '../../../engine/context.js';
import { createPlayer, type Player } from '../../../engine/play/player.js';
import { relayOnce } from '../../../engine/relay.js';
import { shortEpisodes } from '../../../engine/results/stored-episodes.js';
import { abandonEpisode, removeSweep } from '../../../engine/sweeps/control.js';
import { statusOf } from '../../../engine/sweeps/status.js';
import { resumeSweep, submitSweep } from '../../../engine/sweeps/submit.js';
import { pauseIfDiskIsFull } from '../../../services/embedded/disk.js';
import { builtInStudies } from '../../../studies/index.js';
import { createValve } from '../../chaos/valve.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';
import { sendJson, startModelServer, type ModelServer } from '../../support/model-server.js';
import { until } from '../../support/murmur.js';

const LEASE_MS = 4000;

let folder: string;
let db: Database;
let server: ModelServer;
let query: Database['query'];
let sweeps = 0;
const runner = { publishes: false, start: async () => {}, isRunning: async () => false };
const players: Player[] = [];

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'murmur-workers-'));
  await copyEmptyDatabase(join(folder, 'postgres'));
  db = await openPglite(join(folder, 'postgres'));
  await migrate(db);
  server = await startModelServer();
});
beforeEach(() => void (query = db.query));
afterEach(async () => {
  await Promise.all(players.splice(0).map((player) => player.stop(0)));
  server.reset();
  jest.restoreAllMocks();
});
afterAll(async () => {
  await Promise.all([server.stop(), db.close()]);
  await rm(folder, { recursive: true });
});

/** Workers in this process that share a log, and a sweep whose episodes are one round of 8 calls. */
async function setUp(
  workers: number,
  seeds: number,
  settings: { concurrency: number; [key: string]: unknown },
  { params: given = {}, ...more }: { params?: object; [key: string]: unknown } = {},
) {
  const gpu = endpointSchema.parse({ api: 'openai', urls: [server.openaiUrl], ...settings });
  const endpoints = new Map(Object.entries({ gpu, other: gpu }));
  const setup = { studies: builtInStudies(), endpoints, env: {}, leaseMs: LEASE_MS };
  const context = createContext(
    setup,
    { ...db, reclaim: undefined, query: (...given) => query(...given) },
    pino({ level: 'silent' }),
  );

  const name = `sweep-${++sweeps}`;
  const params = { model: 'gpu/small', game: 'pgg', agents: 8, rounds: 1, links: 0, ...given };
  const sweep = await submitSweep(context, runner, {
    sweep: { name, study: 'network-games', seeds, params, ...more },
  });
  const episodes = await pendingEpisodes(db, sweep.id, 1000);

  for (let n = 0; n < workers; n++)
    players.push(createPlayer(context, { registry: new Registry() }));
  await until('the shares are even', async () => {
    const held = (await liveWorkers(db)).map(({ held }) => held.gpu);
    const all = held.reduce((a, b) => a + b, 0);
    if (workers === 0) return true;
    return (
      held.length === workers &&
      all === gpu.concurrency &&
      Math.max(...held) - Math.min(...held) <= 1
    );
  });

  const play = (worker: number, episode: number, goOn?: () => boolean) =>
    players[worker % workers].play(sweep.creation, episodes[episode], goOn);
  return { play, context, sweep, episodes, stored: () => sweepNamed(context, name) };
}

test('workers that outnumber the slots send their rounds on, and the concurrency holds', async () => {
  const { play } = await setUp(3, 3, { concurrency: 2 });
  const valve = createValve();
  valve.pass(0);
  server.script.delay = valve.delay;

  const rounds = [0, 1, 2].map((n) => play(n, n));
  expect(await Promise.race(rounds)).toBe('wait');
  valve.pass(Infinity);
  expect((await Promise.all(rounds)).toSorted()).toEqual(['done', 'done', 'wait']);
  expect(server.counts).toMatchObject({ calls: 16, mostInFlight: 2 });
});

test('verify reads an episode of few events alone if its prompts are long', async () => {
  const { play, context, sweep, episodes } = await setUp(1, 2, { concurrency: 8 });
  await play(0, 0);
  server.script.usage = () => ({ prompt_tokens: 50_000, completion_tokens: 1 });
  await play(0, 1);

  const short = await shortEpisodes(context, sweep, await episodesById(db, episodes));
  expect([...short.keys()]).toEqual([episodes[0]]);
});

test('requests_per_minute holds over two workers', async () => {
  const { play } = await setUp(2, 2, { concurrency: 8, requests_per_minute: 600 });
  const began = Date.now();
  const times: number[] = [];
  server.script.delay = () => (times.push(Date.now() - began), 0);

  await Promise.all([play(0, 0), play(1, 1)]);
  // Ten calls a second, after each worker's first.
  expect(times).toHaveLength(16);
  for (const [at, time] of times.entries())
    expect(time).toBeGreaterThanOrEqual((at - 1) * 100 - 50);
});

test("the server's Retry-After is waited out by every call", async () => {
  const { play } = await setUp(1, 1, { concurrency: 1 });
  const times: number[] = [];
  server.script.fault = (_, response) =>
    times.push(Date.now()) === 1 && sendJson(response, 429, {}, { 'retry-after': 1 });

  expect(await play(0, 0)).toBe('done');
  expect(times).toHaveLength(9);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
});

test('an idle worker leaves its share of the slots to a busy one', async () => {
  const { play } = await setUp(2, 1, { concurrency: 8 });
  const valve = createValve();
  valve.pass(0);
  server.script.delay = valve.delay;

  const round = play(0, 0);
  await until('one worker has all eight in flight', () => valve.holding() === 8, 10);
  valve.release();
  expect(await round).toBe('done');
});

test('the cells of two endpoints run side by side', async () => {
  const grid = { model: ['gpu/small', 'other/small'], rounds: [1, 2, 3, 4, 5, 6, 7, 8] };
  const { sweep, context } = await setUp(1, 1, { concurrency: 2 }, { grid });
  const { cells } = await context.definitionOf(sweep);

  // Four episodes to spare, and one whose eight calls are more than three for each slot.
  const window = await episodesById(db, (await players[0].next(sweep.creation)).episodes);
  const isOther = window.map(({ cell }) => JSON.stringify(cells.get(cell)).includes('other/'));
  expect(isOther.toSorted()).toEqual([...Array(5).fill(false), ...Array(5).fill(true)]);
});

test('the window grows with the slots, past the children that one workflow may have', async () => {
  const { sweep } = await setUp(1, 2500, { concurrency: 6400 });
  // Three calls for each slot, eight in each episode, and four episodes to spare.
  expect((await players[0].next(sweep.creation)).episodes).toHaveLength((3 * 6400) / 8 + 4);
});

describe('with three workers', () => {
  // Nobody sees anybody before round 2, so these cells ask the same in round 1.
  const paired = { params: { rounds: 2 }, grid: { links: [8, 16, 24] } };

  test('and paired cells, the server sees no request twice', async () => {
    const { play, episodes } = await setUp(3, 2, { concurrency: 6 }, paired);
    server.script.delay = () => 30;

    // Each episode is also played twice at once, as after a timeout.
    await Promise.all(episodes.flatMap((_, at) => [play(at, at), play(at + 1, at)]));
    expect(server.repeats()).toBe(0);
    expect(server.counts.calls).toBeLessThan(6 * 2 * 8);
    await until(
      'no reservation is left',
      async () => !(await db.query('table murmur.claims')).length,
    );
  });

  test('a limit counts every call that the server answered', async () => {
    const limited = { ...paired, limits: { calls: 30 } };
    const { play, episodes, context, stored } = await setUp(3, 4, { concurrency: 6 }, limited);
    server.script.delay = () => 10;

    await Promise.all(episodes.map((_, at) => play(at, at)));
    const { totals, paused } = await statusOf(context, runner, await stored());
    expect([paused?.code, totals.calls]).toEqual(['limit_reached', server.counts.calls]);
    expect(totals.calls).toBeLessThanOrEqual(30 + 6);
  });
});

test("workers that take turns read only each other's latest prompts", async () => {
  const rounds = 12;
  const { play } = await setUp(2, 1, { concurrency: 8 }, { params: { rounds } });
  let prompts = 0;
  query = async (text, params) => {
    const rows = await db.query(text, params);
    if (text.includes('recursive')) prompts += rows.length;
    return rows;
  };

  for (let round = 0; round < rounds; round++) await play(round, 0, () => false);
  expect([server.counts.calls, prompts]).toEqual([rounds * 8, (rounds - 1) * 8]);
});

describe('an error that nobody foresaw', () => {
  const failOn = (part: string, error = new Error('No space left on device')) =>
    (query = (text, params) =>
      JSON.stringify([text, params]).includes(part)
        ? Promise.reject(error)
        : db.query(text, params));

  test('pauses the sweep if it keeps coming', async () => {
    const { play, stored } = await setUp(1, 1, { concurrency: 8 });
    failOn('insert into murmur.commits');

    expect(await play(0, 0)).toBe('paused');
    expect((await stored()).paused).toMatchObject({
      code: 'internal_error',
      cause: 'No space left on device',
    });
    expect(server.counts.calls).toBe(8);
  });

  test('in storing one reply frees its slot, spares the others, and loses nothing', async () => {
    const { play, context, stored } = await setUp(1, 1, { concurrency: 8 });
    server.script.chat = () => `{"action": 5}${server.counts.calls === 3 ? ' poison' : ''}`;
    failOn('poison');

    expect(await play(0, 0)).toBe('paused');
    expect(await statusOf(context, runner, await stored())).toMatchObject({
      paused: { code: 'cannot_store', cause: expect.stringContaining('No space left') },
      totals: { calls: 7 },
    });

    query = db.query;
    await resumeSweep(context, runner, await stored(), {});
    expect([await play(0, 0), server.counts.calls]).toEqual(['done', 8]);
  });
});

test('a disk that is nearly full pauses a running sweep, and says so', async () => {
  const { context, sweep, stored } = await setUp(0, 1, { concurrency: 1 });
  const running = { ...runner, isRunning: async ({ id }: { id: number }) => id === sweep.id };

  await pauseIfDiskIsFull(context, running, folder, 1);
  expect((await stored()).paused).toBeNull();
  await pauseIfDiskIsFull(context, running, folder, 1e12);
  expect((await stored()).paused).toMatchObject({
    code: 'disk_full',
    cause: expect.stringContaining(folder),
  });
});

test('a sweep that is removed with calls in flight leaves no reply and no reservation', async () => {
  const { play, context, sweep } = await setUp(1, 1, { concurrency: 4 });
  const valve = createValve();
  valve.pass(2);
  server.script.delay = valve.delay;

  const round = play(0, 0);
  await until('its calls are held', () => valve.holding() === 4);
  await removeSweep(context, sweep);
  valve.pass(Infinity);

  await round;
  for (const table of ['replies', 'claims', 'spend'])
    expect(await db.query(`select from murmur.${table} where sweep = $1`, [sweep.id])).toEqual([]);
});

describe('while the log is slow to store', () => {
  function holdReplies() {
    let flush;
    const flushed = new Promise((resolve) => (flush = resolve));
    query = async (text, params) => {
      if (text.includes('insert into murmur.replies')) await flushed;
      return db.query(text, params);
    };
    return flush;
  }
  async function callsAtRest(least: number) {
    await until(`${least} calls are made`, () => server.counts.calls >= least, 10);
    await setTimeout(300);
    return server.counts.calls;
  }

  test.each([{}, { limits: { calls: 1000, tokens: 1e9 } }])(
    'the server gets more calls, until twice its slots are at risk (%j)',
    async (more) => {
      const { play } = await setUp(1, 1, { concurrency: 3 }, more);
      const flush = holdReplies();

      const round = play(0, 0);
      expect(await callsAtRest(6)).toBe(6);
      flush();
      expect([await round, server.counts.calls]).toEqual(['done', 8]);
      expect(server.counts.mostInFlight).toBeLessThanOrEqual(3);
    },
  );

  test.each([{ calls: 1 }, { tokens: 1 }])(
    'no call goes out past a limit of %j',
    async (limits) => {
      const { play } = await setUp(1, 1, { concurrency: 1 }, { limits });
      const flush = holdReplies();

      const round = play(0, 0);
      expect(await callsAtRest(1)).toBe(1);
      flush();
      expect([await round, server.counts.calls]).toEqual(['paused', 1]);
    },
  );
});

describe.each(['openai', 'ollama'])('a call to %s that hangs', (api) => {
  async function hanging(more: object = {}) {
    const urls = [api === 'ollama' ? server.ollamaUrl : server.openaiUrl];
    const all = await setUp(1, 1, { concurrency: 1, api, urls }, more);
    server.script.delay = () => (server.counts.calls === 1 ? new Promise(() => {}) : 0);

    const round = all.play(0, 0);
    await until('it hangs', () => server.counts.inFlight === 1);
    const [head] = await episodesById(db, [all.episodes[0]]);
    return { ...all, round, abandon: () => abandonEpisode(all.context, all.sweep, head) };
  }

  test.each(['abandoned', 'removed'])('is cut off when its episode is %s', async (how) => {
    const { round, abandon, context, sweep } = await hanging();
    await (how === 'abandoned' ? abandon() : removeSweep(context, sweep));

    await round;
    await until('the server has seen it end', () => server.counts.inFlight === 0, 10);
    expect(server.counts.calls).toBe(1);
  });

  test('is made again for an episode that shared it', async () => {
    const { round, abandon, play } = await hanging({ grid: { links: [8, 16] } });
    const paired = play(0, 1);
    await abandon();

    expect([await round, await paired, server.counts.calls]).toEqual(['done', 'done', 9]);
  });
});

test('an endpoint that stays down pauses the sweep before its long queue has come round', async () => {
  const { play, stored } = await setUp(1, 10, { concurrency: 1, patience_seconds: 0.5 });
  server.script.fault = (_, response) => sendJson(response, 502, {});

  const outcomes = await Promise.all(Array.from({ length: 10 }, (_, n) => play(0, n)));
  expect(outcomes).toEqual(Array(10).fill('paused'));
  expect((await stored()).paused?.code).toBe('endpoint_down');
  expect(server.counts.calls).toBeLessThan(12);
});

test('after Postgres was away, a worker leaves the others time to come back for their slots', async () => {
  await setUp(1, 1, { concurrency: 4 });
  const held = async () => (await liveWorkers(db)).find(({ id }) => id !== 'other')?.held.gpu;
  await until('it has made room', async () => {
    const row = { held: { gpu: 2 }, wanted: {}, activity: {}, evicted: [] };
    await renewWorker(db, 'other', LEASE_MS, () => row);
    return (await held()) === 2;
  });

  const now = Date.now.bind(Date);
  let ahead = LEASE_MS;
  await db.transaction(async (sql) => {
    await sql.query('update murmur.workers set seen = seen - lease');
    jest.spyOn(Date, 'now').mockImplementation(() => now() + ahead);
  });
  expect(await until('it is back', held)).toBe(2);
  await until('it has taken over', async () => ((ahead += 100), (await held()) === 4));
});

test('a sweep that Kafka refuses keeps no other from being relayed', async () => {
  const both = [await setUp(0, 1, { concurrency: 1 }), await setUp(0, 1, { concurrency: 1 })];
  const { name } = await both[0].stored();

  const relaying = relayOnce(db, async ([event]) => {
    if (event.sweep === name) throw new Error('too large');
  });
  await expect(relaying).rejects.toThrow('too large');

  const [refused, other] = await Promise.all(both.map(({ stored }) => stored()));
  expect([refused.relayed, other.relayed]).toEqual([0, other.position]);
});
