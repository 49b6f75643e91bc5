import { setTimeout } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { SERVICES } from '../support/cluster.js';
import { longTest } from '../support/long.js';
import { fickle } from '../support/model-server.js';
import { until } from '../support/murmur.js';
import { privateServices } from '../support/services.js';
import { playUntilShared } from '../support/workers.js';
import {
  FAULTS,
  kafkaWiped,
  killed,
  modelServerRestarted,
  restarted,
  tablesDropped,
  temporalWiped,
  workerStopped,
  type Fault,
  type Outside,
} from './faults.js';
import { createRig, draw, SEED, SLOTS, type Rig } from './rig.js';
import { beginTrial, type Trial } from './trial.js';

/** Rounds of three faults each, in random order. `npm run chaos` sets it. */
const ROUNDS = Number(process.env.CHAOS_ROUNDS || 0);

jest.setTimeout(600_000);

let outside: Outside;
let rig: Rig;

beforeAll(async () => {
  outside = await privateServices();
  rig = await createRig({}, outside.env);
});

afterEach(() => rig.settle());

afterAll(async () => {
  await rig?.close();
  await outside?.close();
});

async function strike(trial: Trial, ...faults: Fault[]) {
  for (const fault of faults) {
    await trial.advance();
    await fault(trial, outside);
  }
  await trial.expectUnfinished();
}

describe(`with CHAOS_SEED=${SEED}, sweeps of all three studies survive`, () => {
  test('kill -9 of every service, and again during the recovery', async () => {
    const trial = await beginTrial(rig);
    const run = rig.murmur.start(['run', `${trial.names[0]}.yaml`]);
    await until('run is attached', () => run.output.stderr);

    // The second strikes as the first calls after the restart are in flight.
    await strike(trial, killed(...SERVICES), killed(...SERVICES));
    await trial.expectUnharmed();
    expect(await run.ended).toMatchObject({ code: 0 });
  });

  test('restarts of Postgres, Kafka and Temporal and a SIGTERM, repeating no call', async () => {
    const trial = await beginTrial(rig);
    await strike(trial, restarted('postgres'), restarted('kafka', 'temporal'), workerStopped);

    expect(trial.repeatsAllowed).toBe(0);
    await trial.expectUnharmed();
  });

  test("the loss of the model server, Temporal's data, Kafka's and the tables", async () => {
    const trial = await beginTrial(rig);
    await strike(trial, modelServerRestarted, temporalWiped, kafkaWiped, tablesDropped);
    await trial.expectUnharmed();
  });

  const order = Array.from({
    length: Math.ceil((3 * ROUNDS) / Object.keys(FAULTS).length),
  }).flatMap((_, deal) =>
    Object.keys(FAULTS).sort((a, b) => draw(1e9, deal, a) - draw(1e9, deal, b)),
  );
  for (let round = 1; round <= ROUNDS; round++) {
    const faults = order.slice(3 * round - 3, 3 * round);

    longTest(`round ${round}: ${faults.join(', ')}`, async () => {
      const trial = await beginTrial(rig);
      await strike(trial, ...faults.map((name) => FAULTS[name]));
      await trial.expectUnharmed();
    });
  }

  test('a worker that is frozen, replaced and thawed, on a model that never repeats itself', async () => {
    const { murmur, server, valve } = rig;
    const trial = await beginTrial(rig, 'unpaired');
    server.script.chat = fickle();
    await trial.advance();

    // Until then the worker may hold calls that the server has not seen, and sends when thawed.
    await until('every slot is held', () => valve.holding() === SLOTS);
    const held = server.asked.slice(-SLOTS).map(({ key }) => key);
    const frozen = murmur.services.worker;
    frozen.child.kill('SIGSTOP');
    await trial.allowThoseInFlight();
    await trial.expectUnfinished();
    const standIn = await murmur.serve('worker');

    try {
      // The frozen worker's replies wait in its sockets until the stand-in has stored others.
      // Meanwhile the stand-in may finish a sweep of which the frozen worker held no round.
      await until('a call is made again', () => (valve.release(), server.repeats() > 0), 180);
      await trial.advance();
    } finally {
      frozen.child.kill('SIGCONT');
    }
    // Slow replies give the two workers time to ask the same thing, if they share a round.
    for (let step = 0; step < 12; step++) await setTimeout(400).then(valve.release);
    await trial.finish();

    const keys = server.asked.map(({ key }) => key);
    expect(keys.filter((key, at) => keys.indexOf(key) < at && !held.includes(key))).toEqual([]);
    for (const name of trial.names) {
      const verified = await murmur.withApi((api) => api.verify(name));
      const { episodes } = await murmur.status(name);
      expect(verified).toEqual({ episodes: episodes.total, problems: [], next: null });
    }
    await standIn.signal('SIGTERM');
    await frozen.ready();
  });

  longTest(
    'two workers, relays and projectors, with each sweep submitted twice at once',
    async () => {
      await rig.undisturbed('unpaired');
      const twins = await Promise.all(
        (['worker', 'relay', 'projector'] as const).map((name) => rig.murmur.serve(name)),
      );
      await Promise.all(twins.map(({ ready }) => ready()));

      await playUntilShared([rig.murmur.services.worker, twins[0]], async () => {
        const trial = await beginTrial(rig, 'unpaired', 2);
        await trial.expectUnharmed();
      });
    },
  );
});
