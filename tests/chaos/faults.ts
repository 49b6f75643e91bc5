import { setTimeout } from 'node:timers/promises';
import { SERVICES, type ServiceName } from '../support/cluster.js';
import { until } from '../support/murmur.js';
import type { privateServices } from '../support/services.js';
import type { Trial } from './trial.js';

export type Outside = Awaited<ReturnType<typeof privateServices>>;

/** Strikes, and does what an operator has to. It returns with every service up and the valve shut. */
export type Fault = (trial: Trial, outside: Outside) => Promise<void>;

export const killed =
  (...names: ServiceName[]): Fault =>
  async (trial) => {
    const { murmur } = trial;
    await Promise.all(names.map((name) => murmur.services[name].signal('SIGKILL')));
    if (names.includes('worker')) await trial.allowThoseInFlight();
    else await trial.advance();

    await Promise.all(names.map((name) => murmur.restart(name)));
    await murmur.services.api.ready();
  };

/** Replies keep arriving while the services are away. */
export const restarted =
  (...names: ('postgres' | 'kafka' | 'temporal')[]): Fault =>
  async ({ valve, murmur }, outside) => {
    await Promise.all(names.map((name) => outside[name].kill()));
    valve.release();
    await setTimeout(1000);

    await Promise.all(names.map((name) => outside[name].start()));
    await murmur.services.api.ready();
  };

export const modelServerRestarted: Fault = async (trial) => {
  await trial.server.stop();
  await trial.allowThoseInFlight();
  await setTimeout(500);
  await trial.server.start();
};

/** The worker is told to stop with calls in flight, which are answered only after it has heard. */
export const workerStopped: Fault = async ({ murmur, valve }) => {
  const { signal, url } = murmur.services.worker;
  let isOver = false;
  const ending = signal('SIGTERM').finally(() => (isOver = true));

  await until('the worker is stopping', async () =>
    (await (await fetch(`${url}/readyz`)).text()).includes('stopping'),
  );
  await until('the worker has stopped', () => (valve.release(), isOver));
  expect((await ending).code).toBe(0);
  await murmur.restart('worker');
};

/** Longer than a worker's lease on its slots, and than Temporal waits for a heartbeat. */
export const workerFrozen: Fault = async ({ murmur, valve }) => {
  murmur.services.worker.child.kill('SIGSTOP');
  valve.release();
  await setTimeout(2500 * Number(murmur.env.MURMUR_LEASE_SECONDS));
  murmur.services.worker.child.kill('SIGCONT');
};

export const temporalWiped: Fault = async ({ murmur, names, statuses }, { temporal }) => {
  await temporal.wipe();
  await temporal.start();

  await until('the sweeps show as stopped', async () =>
    (await statuses()).every(({ state }) => state === 'stopped'),
  );
  await Promise.all(names.map((name) => murmur.withApi((api) => api.resume(name))));
};

export const kafkaWiped: Fault = async (trial, { kafka }) => {
  await until('Kafka has something to lose', async () =>
    (await trial.statuses()).every(({ lag }) => lag.relay === 0),
  );
  await kafka.wipe();
  await kafka.start();

  for (const name of trial.names) await trial.murmur.withApi((api) => api.republish(name));
  trial.isRepublished = true;
};

export const tablesDropped: Fault = async (trial) => {
  const { murmur } = trial;
  await murmur.sql('drop schema network_games, false_premise, reasoning_exchange cascade');
  await trial.advance();
  await murmur.ok('rebuild');
};

export const FAULTS: Record<string, Fault> = {
  ...Object.fromEntries(SERVICES.map((name) => [`kill -9 of the ${name}`, killed(name)])),
  'kill -9 of every service': killed(...SERVICES),
  'SIGTERM of the worker': workerStopped,
  'SIGSTOP of the worker': workerFrozen,
  'Postgres restarted': restarted('postgres'),
  'Kafka restarted': restarted('kafka'),
  'Temporal restarted': restarted('temporal'),
  'all three restarted': restarted('postgres', 'kafka', 'temporal'),
  'the model server restarted': modelServerRestarted,
  'Temporal wiped': temporalWiped,
  'Kafka wiped': kafkaWiped,
  'the tables dropped': tablesDropped,
};
