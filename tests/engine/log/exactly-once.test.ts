import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { range } from 'd3-array';
import { pino } from 'pino';
import { Registry } from 'prom-client';
import { parkedOf, resetApplied } from '../../../adapters/postgres/applied.js';
import { appendToEpisodes, commitsAfter } from '../../../adapters/postgres/commits.js';
import { pendingEpisodes } from '../../../adapters/postgres/episodes.js';
import { deleteMetricRows } from '../../../adapters/postgres/metric-schema.js';
import { migrate } from '../../../adapters/postgres/migrate.js';
import { openPglite } from '../../../adapters/postgres/pglite.js';
import type { MurmurEvent } from '../../../core/events/event.js';
import { randomFrom } from '../../../core/values/random.js';
import { createContext, sweepNamed, type Context } from '../../../engine/context.js';
import { createPlayer } from '../../../engine/play/player.js';
import { relayOnce } from '../../../engine/relay.js';
import { submitSweep } from '../../../engine/sweeps/submit.js';
import { projectDelivered } from '../../../engine/tables/from-kafka.js';
import { rebuild } from '../../../engine/tables/rebuild.js';
import { loadConfig } from '../../../services/setup/config.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';
import { startModelServer, type ModelServer } from '../../support/model-server.js';

const [EPISODES, AGENTS, ROUNDS] = [2, 3, 4];

let folder: string;
let server: ModelServer;
let context: Context;

async function submit(name: string) {
  const runner = { publishes: true, start: async () => {}, isRunning: async () => false };
  const params = { model: 'openai/small', game: 'pgg', agents: AGENTS, rounds: ROUNDS };
  const sweep = await submitSweep(context, runner, {
    sweep: { name, study: 'network-games', seeds: EPISODES, params },
  });
  return { sweep, episodes: await pendingEpisodes(context.db, sweep.id, EPISODES) };
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'murmur-once-'));
  await copyEmptyDatabase(join(folder, 'postgres'));
  server = await startModelServer({ chat: () => '{"action": 5}' });

  const config = await loadConfig({ OPENAI_BASE_URL: server.openaiUrl });
  context = createContext(
    config,
    await openPglite(join(folder, 'postgres')),
    pino({ level: 'silent' }),
  );
  await migrate(context.db);
});
afterAll(async () => {
  await Promise.all([server.stop(), context.db.close()]);
  await rm(folder, { recursive: true });
});

test('a round is appended once, whether it comes twice in one batch or again later', async () => {
  const { db } = context;
  const { sweep, episodes } = await submit('appended');
  const facts = [{ type: 'a' }, { type: 'b' }];
  const round = (stream: number, after: number, done = false) => ({
    stream,
    after,
    facts,
    round: after / 2 + 1,
    done,
  });
  const append = (...rounds: ReturnType<typeof round>[]) => appendToEpisodes(db, sweep.id, rounds);
  const [one, other] = episodes;

  expect((await append(round(one, 0), round(one, 0))).toSorted()).toEqual([false, true]);
  expect(await append(round(one, 0), round(other, 0))).toEqual([false, true]);
  // Neither a gap nor a round after the last is taken.
  expect(await append(round(one, 4), round(other, 2, true))).toEqual([false, true]);
  expect(await append(round(other, 2, true), round(other, 4))).toEqual([false, false]);

  const { rows } = await commitsAfter(db, sweep.id, sweep.position, 10);
  expect(rows.map(({ stream, seq, position }) => [stream, seq, position - sweep.position])).toEqual(
    [
      [one, 2, 2],
      [other, 2, 4],
      [other, 4, 6],
    ],
  );
  expect(await sweepNamed(context, 'appended')).toMatchObject({
    position: sweep.position + 6,
    completed: 1,
  });
});

describe('the tables count each event once', () => {
  const events: MurmurEvent[] = [];

  beforeAll(async () => {
    const { sweep, episodes } = await submit('projected');
    const player = createPlayer(context, { registry: new Registry(), isAlone: true });
    await Promise.all(episodes.map((episode) => player.play(sweep.creation, episode)));
    await player.stop(0);
    await relayOnce(context.db, async (relayed) => {
      events.push(...relayed.filter((event) => event.sweep === sweep.name));
    });
  });

  const shuffled = (seed: number) => () => {
    const all = randomFrom(seed).shuffle([...events, ...events]);
    return range(0, all.length, 25).map((at) => all.slice(at, at + 25));
  };

  test.each([
    ['each comes twice in a row', () => [events.flatMap((event) => [event, event])]],
    ['the whole batch comes again', () => [events, events]],
    ['batches overlap', () => range(0, events.length, 7).map((at) => events.slice(at, at + 14))],
    ['each comes twice, shuffled', shuffled(1)],
    ['each comes twice, shuffled otherwise', shuffled(2)],
  ])('when %s', async (_, batches) => {
    const { db } = context;
    const sweep = await sweepNamed(context, 'projected');
    await deleteMetricRows(db, sweep);
    await resetApplied(db, sweep.id);

    for (const batch of batches()) await projectDelivered(context, batch);

    expect((await sweepNamed(context, 'projected')).projected).toBe(events.length);
    expect(
      await db.query('select calls, completed, parked from murmur.applied where stream > 0'),
    ).toEqual(Array(EPISODES).fill({ calls: AGENTS * ROUNDS, completed: true, parked: null }));
    // Three agents give 5 each: a payoff of 20 - 5 + 1.6 × 15 / 3 = 23.
    expect(await db.query('select count(*), sum(payoff) from network_games.actions')).toEqual([
      { count: EPISODES * AGENTS * ROUNDS, sum: expect.closeTo(23 * EPISODES * AGENTS * ROUNDS) },
    ]);
  });

  test('when a missing table is rebuilt just after it refused their rows', async () => {
    const { db } = context;
    const sweep = await sweepNamed(context, 'projected');
    await resetApplied(db, sweep.id);
    await db.query('drop table network_games.actions cascade');

    const transaction = (work) =>
      db.transaction(work).catch(async (error) => {
        await rebuild(context, [sweep]);
        throw error;
      });
    const { subject } = events.at(-1);
    const own = events.filter((event) => event.subject === subject);
    await projectDelivered({ ...context, db: { ...db, transaction } }, own);

    expect(await parkedOf(db, sweep.id)).toEqual([]);
    expect(await db.query('select count(*) from network_games.actions')).toEqual([
      { count: EPISODES * AGENTS * ROUNDS },
    ]);
  });

  test('and an episode whose rows are still refused is parked', async () => {
    const { db } = context;
    const sweep = await sweepNamed(context, 'projected');
    await resetApplied(db, sweep.id);
    await db.query('drop table network_games.actions cascade');
    await projectDelivered(context, events);

    expect(await parkedOf(db, sweep.id)).toMatchObject([
      { count: EPISODES, cause: expect.stringContaining('does not exist') },
    ]);
  });
});
