import { cluster, type Cluster } from '../support/cluster.js';
import { longTest } from '../support/long.js';
import { startModelServer, type ModelServer } from '../support/model-server.js';
import { until } from '../support/murmur.js';
import { writeSweep } from '../support/sweeps.js';
import { callsBy, playUntilShared } from '../support/workers.js';
import { ended, submit } from './rig.js';

const CONCURRENCY = 6;

let murmur: Cluster;
let servers: ModelServer[];

beforeAll(async () => {
  servers = await Promise.all([1, 2].map(() => startModelServer({ delay: () => 30 })));
  const urls = servers.map(({ openaiUrl }) => openaiUrl);
  murmur = await cluster({ endpoints: { gpu: { api: 'openai', urls, concurrency: CONCURRENCY } } });
});
beforeEach(() => servers.forEach((server) => server.reset()));
afterAll(async () => {
  await murmur?.close();
  await Promise.all(servers.map((server) => server.stop()));
});

const total = (count: 'calls' | 'inFlight') => servers[0].counts[count] + servers[1].counts[count];

/** Episodes of 20 calls, none of them shared. */
async function start(name: string, seeds: number, more: object = {}) {
  const grid = { game: ['pgg'], links: [6] };
  await submit(murmur, await writeSweep(murmur, name, 'network-games', { seeds, grid, ...more }));
}

longTest(
  'concurrency holds as workers join and leave, and a small sweep passes a large one',
  async () => {
    let most = 0;
    for (const server of servers) {
      server.script.delay = () => ((most = Math.max(most, total('inFlight'))), 100);
    }
    await start('large', 2000);

    const leaving = murmur.services.worker;
    const second = await murmur.serve('worker');
    await second.ready();
    await until('the second worker calls', async () => (await callsBy(second)) > 20);

    await start('small', 1, { seeds: [5000] });
    expect((await ended(murmur, 'small')).state).toBe('complete');
    expect((await murmur.status('large')).state).toBe('running');

    const joining = await murmur.restart('worker', 'SIGTERM');
    expect((await leaving.ended).code).toBe(0);
    await joining.ready();
    await until('the third worker calls', async () => (await callsBy(joining)) > 20);

    await murmur.withApi((api) => api.remove('large'));
    await until('no worker has a call for the removed sweep', async () => {
      const rows = await murmur.sql(`select from murmur.workers where activity <> '{}'`);
      return rows.length === 0 && total('inFlight') === 0;
    });

    const keys = servers.flatMap(({ asked }) => asked.map(({ key }) => key));
    expect(most).toBe(CONCURRENCY);
    expect(new Set(keys).size).toBe(keys.length);
    await second.signal('SIGTERM');
  },
  300_000,
);

test('with three workers and paired cells, the server sees no request twice', async () => {
  const workers = [
    murmur.services.worker,
    await murmur.serve('worker'),
    await murmur.serve('worker'),
  ];
  for (const worker of workers) await worker.ready();

  await playUntilShared(workers, (attempt) => playPaired(`paired-${attempt}`));
});

async function playPaired(name: string) {
  for (const server of servers) {
    server.reset();
    server.script.delay = () => 100;
  }

  // Nobody sees anybody in round 1, so six cells ask the same there.
  const grid = { game: ['pgg'], links: [2, 4, 6, 8, 10, 12] };
  await start(name, 4, { grid, params: { rounds: 2 } });
  const { state, totals } = await ended(murmur, name);

  const keys = servers.flatMap(({ asked }) => asked.map(({ key }) => key));
  expect([state, keys.length, new Set(keys).size]).toEqual([
    'complete',
    totals.calls,
    totals.calls,
  ]);
  expect(totals.calls).toBeLessThanOrEqual(4 * 4 * (1 + 6));
}

longTest('an episode stays on one replica, whichever worker plays its round', async () => {
  await start('homes', 12);
  await ended(murmur, 'homes');

  const replicas = new Map(
    (await murmur.sql('select hash, replica from murmur.replies')).map((r) => [r.hash, r.replica]),
  );
  const calls = await murmur.table('homes', 'calls');
  const stays = new Set(calls.map(({ episode, call }) => `${episode} ${replicas.get(call)}`));

  expect(stays.size).toBe(12);
  for (const { counts } of servers) expect(counts.calls).toBeGreaterThanOrEqual(40);
});

test('a limit on calls is passed by no more than were in flight, and raising it resumes', async () => {
  const params = { model: ['gpu/small', 'gpu/large'] };
  await start('limited', 12, { params, limits: { calls: 100 } });

  expect((await ended(murmur, 'limited')).paused?.code).toBe('limit_reached');
  await until(
    'the calls in flight are stored',
    async () => (await murmur.status('limited')).totals.calls === total('calls'),
  );
  expect(total('calls')).toBeGreaterThanOrEqual(100);
  expect(total('calls')).toBeLessThanOrEqual(100 + CONCURRENCY);

  // A replica that goes away in the pause hands its episodes to the other.
  await servers[0].stop();
  await murmur.withApi((api) => api.resume('limited', { calls: 1000 }));
  expect(await ended(murmur, 'limited')).toMatchObject({
    state: 'complete',
    totals: { calls: 240 },
  });
  expect(total('calls')).toBe(240);
});
