import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { condaEnvironment } from '../../scripts/stack/conda.js';
import { freePort } from '../../scripts/stack/free-port.js';
import { launch } from '../../scripts/stack/launch.js';
import type { Activities } from '../../workflows/activities.js';
import { ROOT } from '../support/murmur.js';

const workflowBundle = { codePath: join(ROOT, 'dist/workflows/bundle.js') };

export function quietRuntime() {
  Runtime.install({
    logger: new DefaultLogger('ERROR'),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
}

/** A Temporal in memory that asks for a continue-as-new after this many events, not 4,096. */
export async function startTemporal(historyEvents: number) {
  const folder = await mkdtemp(join(tmpdir(), 'murmur-temporal-'));
  const port = await freePort();
  const server = await launch({
    name: 'Temporal',
    command: [
      join(await condaEnvironment('services'), 'bin', 'temporal'),
      ...['server', 'start-dev', '--headless', '--ip', '127.0.0.1', '--port', `${port}`],
      ...['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
      ...['--dynamic-config-value', `limit.historyCount.suggestContinueAsNew=${historyEvents}`],
    ],
    env: { HOME: folder },
    log: join(folder, 'log'),
    isReady: (output) => output.includes('Server:'),
  });

  const address = `127.0.0.1:${port}`;
  const native = await NativeConnection.connect({ address });
  const connection = await Connection.connect({ address });
  const { workflow } = new Client({ connection });

  return {
    workflow,

    /** Runs `work` with a worker that has the real workflows and these activities. */
    async withWorker<T>(activities: Activities, work: (taskQueue: string) => Promise<T>) {
      const taskQueue = randomUUID();
      const options = { connection: native, taskQueue, workflowBundle, activities };
      // A test that fails leaves rounds that never end.
      const worker = await Worker.create({ ...options, shutdownForceTime: '2 seconds' });
      return worker.runUntil(() => work(taskQueue));
    },

    /** The history of each run of a workflow, from this one through its continue-as-news. */
    async runsOf(workflowId: string, firstRunId: string) {
      const histories = [];

      for (let runId: string | null | undefined = firstRunId; runId;) {
        const history = await workflow.getHandle(workflowId, runId).fetchHistory();
        histories.push(history);
        runId =
          history.events?.at(-1)?.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId;
      }
      return histories;
    },

    async close() {
      await Promise.all([native.close(), connection.close()]);
      await server.kill();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
export type Temporal = Awaited<ReturnType<typeof startTemporal>>;
