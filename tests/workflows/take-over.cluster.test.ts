// tests/e2e/stored-cluster.cluster.test.ts takes over what each release really left running.
import { randomUUID } from 'node:crypto';
import { Client, Connection } from '@temporalio/client';
import { range } from 'd3-array';
import { pino } from 'pino';
import { connectPostgres } from '../../adapters/postgres/pool.js';
import { findSweep } from '../../adapters/postgres/sweeps.js';
import { timingOf } from '../../engine/timing.js';
import { temporalSettings } from '../../services/setup/environment.js';
import { temporalRunner, workflowIdOf } from '../../workflows/runner.js';
import { takeOver } from '../../workflows/take-over.js';
import { cluster, type Cluster } from '../support/cluster.js';
import { startModelServer, type ModelServer } from '../support/model-server.js';
import { collect, until } from '../support/murmur.js';
import { configFor, writeSweep } from '../support/sweeps.js';

let server: ModelServer;
let lab: Cluster;
let db, settings, runner, connection, workflow;

beforeAll(async () => {
  server = await startModelServer();
  lab = await cluster(configFor(server));
  await lab.services.worker.signal('SIGTERM');

  db = connectPostgres(`${lab.env.DATABASE_URL}`, () => {}, 10);
  settings = temporalSettings(lab.env);
  runner = temporalRunner(settings);
  connection = await Connection.connect({ address: settings.address });
  ({ workflow } = new Client({ connection, namespace: settings.namespace }));
});
afterAll(async () => {
  await Promise.all([db?.close(), runner?.close(), connection?.close()]);
  await Promise.all([lab?.close(), server?.stop()]);
});

const stateOf = async (id: string) => (await workflow.getHandle(id).describe()).status.name;
const lookOnce = () => takeOver({ db, log: pino({ level: 'silent' }), timing: timingOf() }, runner);

/** Starts a workflow that nothing serves, by default where the first releases started theirs. */
async function startEarlier(workflowId: string, taskQueue = settings.taskQueue) {
  const options = { workflowId, taskQueue, workflowIdConflictPolicy: 'TERMINATE_EXISTING' };
  await workflow.start('any', options);

  const query = `WorkflowId = '${workflowId}' AND WorkflowType = 'any'`;
  await until('it is listed', async () => (await collect(workflow.list({ query }))).length > 0);
  return workflowId;
}

async function earlierSweep(name: string) {
  await lab.ok('run', await writeSweep(lab, name, 'network-games', { seeds: 1 }), '--detach');
  return startEarlier(workflowIdOf(await findSweep(db, 'name', name)));
}

test('nothing is taken over while an earlier worker lives, and status says so', async () => {
  const id = await earlierSweep('waits');
  await lab.sql(`insert into murmur.workers values ('earlier', now() + '1 hour', '{}', '{}')`);
  await lookOnce();

  expect(await runner.earlierRuns()).toMatchObject([{ workflowId: id }]);
  expect(await lab.status('waits')).toMatchObject({
    state: 'running',
    waiting: [expect.stringContaining('workers of an earlier release still run; stop them')],
  });
  await lab.sql(`update murmur.workers set seen = now() - lease`);
});

test("six workers at once start a sweep again once, and leave other queues' workflows alone", async () => {
  const id = await earlierSweep('raced');
  const foreign = await startEarlier(randomUUID(), `${settings.taskQueue}-other`);
  const ended = await Promise.all([`${id}/1`, 'removed/sweep'].map((it) => startEarlier(it)));
  await Promise.all(range(6).map(lookOnce));

  expect(await Promise.all([id, foreign, ...ended].map(stateOf))).toEqual([
    'RUNNING',
    'RUNNING',
    'TERMINATED',
    'TERMINATED',
  ]);
  const { runId } = await workflow.getHandle(id).describe();
  const runs = await until('the new run is listed', async () => {
    const listed = await collect(workflow.list({ query: `WorkflowId = '${id}'` }));
    return listed.some((run) => run.runId === runId) && listed;
  });
  // That of `run`, the earlier one in its place, and the new one.
  expect(runs.map(({ type }) => type).sort()).toEqual(['any', 'sweepWorkflow', 'sweepWorkflow']);
  await workflow.getHandle(foreign).terminate();
});

test('a worker finishes what it takes over, also later, and leaves a paused sweep paused', async () => {
  const paused = await earlierSweep('paused');
  await lab.withApi((api) => api.pause('paused'));
  await (await lab.restart('worker')).ready();
  await until('its workflow has ended', async () => (await stateOf(paused)) === 'COMPLETED');
  expect(await lab.status('paused')).toMatchObject({ state: 'paused', totals: { calls: 0 } });

  // What the earlier release's API does on a resume, if it outlives its workers.
  await lab.sql(`update murmur.sweeps set paused = null where name = 'paused'`);
  await startEarlier(paused);

  const statuses = await until('all are complete', async () => {
    const all = await lab.withApi((api) => api.statuses());
    return all.every(({ state }) => state === 'complete') && all;
  });
  expect(server.counts.calls).toBe(statuses.reduce((sum, { totals }) => sum + totals.calls, 0));
  expect(await runner.earlierRuns()).toEqual([]);
});
