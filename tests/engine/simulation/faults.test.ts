// `npm run simulate` runs 1,000 schedules, and SIMULATION_SEEDS=17-17 runs one again.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { range } from 'd3-array';
import { pino } from 'pino';
import { rowsAfter } from '../../../adapters/postgres/metric-rows.js';
import { shapesOf } from '../../../adapters/postgres/metric-schema.js';
import { migrate } from '../../../adapters/postgres/migrate.js';
import { usageOf } from '../../../adapters/postgres/replies.js';
import { forgetWorkers } from '../../../adapters/postgres/workers.js';
import { endpointSchema } from '../../../core/calls/endpoint.js';
import { randomFrom, type Random } from '../../../core/values/random.js';
import { createContext, studyOf, sweepNamed, type Context } from '../../../engine/context.js';
import { removeSweep } from '../../../engine/sweeps/control.js';
import { checkSweep } from '../../../engine/sweeps/plan.js';
import { submitChecked } from '../../../engine/sweeps/submit.js';
import { catchUp } from '../../../engine/tables/catch-up.js';
import { builtInStudies } from '../../../studies/index.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';
import { startClock } from './clock.js';
import { openOnThisThread } from './database.js';
import { FAULTS, playSchedule } from './schedule.js';
import { LEASE } from './worker.js';

const [FIRST, LAST] = (process.env.SIMULATION_SEEDS || '1-6').split('-').map(Number);
const SLOTS = 4;

/** Paired cells: nobody sees anybody in round 1, so both ask the same there. */
const sweep = {
  name: 'simulated',
  study: 'network-games',
  seeds: 2,
  params: { model: 'gpu/small', game: 'pgg', agents: 4, rounds: 3 },
  grid: { links: [4, 6] },
};
const gpu = endpointSchema.parse({
  api: 'openai',
  urls: ['http://127.0.0.1:1/v1', 'http://127.0.0.1:2/v1'],
  concurrency: SLOTS,
  check_models: false,
});
const setup = {
  studies: builtInStudies(),
  endpoints: new Map([['gpu', gpu]]),
  env: {},
  leaseMs: LEASE,
};

let runs = 0;
let folder: string;
let context: Context;
let checked: Awaited<ReturnType<typeof checkSweep>>;
let undisturbed: Awaited<ReturnType<typeof simulate>>;

async function simulate(random: Random, faults: Parameters<typeof playSchedule>[3]) {
  const { db } = context;
  const idle = { publishes: false, start: async () => {}, isRunning: async () => false };
  const name = `simulated-${++runs}`;
  const stored = await submitChecked(context, idle, {
    ...checked,
    sweep: { ...checked.sweep, name },
  });

  try {
    const [clock, own] = [startClock(), Math.random];
    Math.random = random.uniform;
    const world = { setup, db, clock, random };
    const seen = await playSchedule(context, world, stored.creation, faults).finally(async () => {
      await clock.stop();
      Math.random = own;
    });

    await catchUp(context, stored.creation);
    const study = studyOf(context, stored);
    const tables = [...shapesOf(study).keys()].map((table) =>
      rowsAfter(db, { study, sweep: name, table }, [], 1000),
    );
    const { paused, completed } = await sweepNamed(context, name);
    const spend = await usageOf(db, stored.id);
    return { ...seen, results: { paused, completed, spend, tables: await Promise.all(tables) } };
  } finally {
    await removeSweep(context, stored);
    await forgetWorkers(db, null);
    await db.script('vacuum murmur.claims, murmur.workers');
  }
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'murmur-simulation-'));
  await copyEmptyDatabase(join(folder, 'postgres'));
  context = createContext(
    setup,
    await openOnThisThread(join(folder, 'postgres')),
    pino({ level: 'silent' }),
  );
  await migrate(context.db);
  checked = await checkSweep(context, { sweep });
  undisturbed = await simulate(randomFrom('undisturbed', 1), []);
});
afterAll(async () => {
  await context.db.close();
  await rm(folder, { recursive: true });
});

test('without a fault the slots fill, and the server sees no request twice', () => {
  const { asked, mostInFlight, results } = undisturbed;
  expect(results).toMatchObject({ paused: null, completed: 4, spend: [{ calls: asked.length }] });
  expect([new Set(asked).size, mostInFlight]).toEqual([asked.length, SLOTS]);
  expect(results.tables.map(({ rows }) => rows.length)).toContain(4 * 4 * 3);
});

const schedules = range(FIRST, LAST + 1).map((seed) => {
  const random = randomFrom('faults', seed);
  const faults = range(random.integer(1, 4)).map((n) => ({
    kind: n === 0 ? FAULTS[seed % FAULTS.length] : random.pick(FAULTS),
    at: random.integer(1, 36),
  }));
  return { seed, faults, shown: faults.map(({ kind, at }) => `${kind} at ${at}`).join(', ') };
});

test.each(schedules)('schedule $seed gives equal tables: $shown', async ({ seed, faults }) => {
  const { asked, excused, mostInFlight, struck, results } = await simulate(
    randomFrom(seed),
    faults,
  );

  expect(struck).toBe(faults.length);
  expect(results).toEqual(undisturbed.results);
  expect(mostInFlight).toBeLessThanOrEqual(SLOTS);

  // Only what a fault caught in flight may be asked again.
  const times = (hashes: string[], hash: string) => hashes.filter((one) => one === hash).length;
  expect(asked.filter((hash) => times(asked, hash) > 1 + times(excused, hash))).toEqual([]);
  expect(new Set(asked)).toEqual(new Set(undisturbed.asked));
});
