import {
  Client,
  Connection,
  isGrpcServiceError,
  WorkflowNotFoundError,
  type TLSConfig,
  type WorkflowExecutionDescription,
  type WorkflowIdConflictPolicy,
} from '@temporalio/client';
import { NamespaceNotFoundError } from '@temporalio/common';
import { range } from 'd3-array';
import type { SweepRow } from '../adapters/postgres/sweeps.js';
import { messageOf, UnavailableError } from '../core/input/errors.js';
import { WORKFLOW_VERSION } from '../core/workflow-version.js';
import type { Runner } from '../engine/context.js';
import type { sweepWorkflow } from './sweep.js';
import { taskQueueOf } from './task-queue.js';

const DEADLINE_MS = 5000;
const GRPC_NOT_FOUND = 5;

export interface TemporalSettings {
  address: string;
  namespace: string;
  taskQueue: string;
  tls?: TLSConfig | boolean | undefined;
  apiKey?: string | undefined;
}

interface Run {
  workflowId: string;
  runId: string;
}

export interface TemporalRunner extends Runner {
  /** The running workflows of earlier versions. The list may be a moment old. */
  earlierRuns(): Promise<Run[]>;
  /** Does nothing to a run that has ended. */
  end(run: Run): Promise<void>;
  /** If a workflow of an earlier version runs the sweep, ends it and starts a new one in one step. */
  replaceEarlier(sweep: SweepRow): Promise<boolean>;
  /** Throws unless Temporal can start a workflow and hand out its tasks. */
  describe(): Promise<string>;
  close(): Promise<void>;
}

export function workflowIdOf({ name, creation }: SweepRow): string {
  return `${name}/${creation}`;
}

function unlessGone(error: unknown): undefined {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
}

export function temporalRunner({
  address,
  namespace,
  taskQueue,
  tls,
  apiKey,
}: TemporalSettings): TemporalRunner {
  const connection = Connection.lazy({
    address,
    tls,
    apiKey,
    // gRPC would otherwise wait up to two minutes before it tries a restarted server.
    channelArgs: { 'grpc.max_reconnect_backoff_ms': 2000 },
  });
  const { workflow } = new Client({ connection, namespace });
  const earlierQueues = range(WORKFLOW_VERSION).map((version) => taskQueueOf(taskQueue, version));

  async function reach<T>(request: () => Promise<T>, fault = 'does not answer'): Promise<T> {
    try {
      return await connection.withDeadline(Date.now() + DEADLINE_MS, request);
    } catch (error) {
      const isUnknown = isGrpcServiceError(error) && error.code === GRPC_NOT_FOUND;
      if (isUnknown || error instanceof NamespaceNotFoundError) {
        throw new UnavailableError(
          `Temporal at ${address} has no namespace "${namespace}"; set TEMPORAL_NAMESPACE, ` +
            `or make it with "temporal operator namespace create --namespace ${namespace}"`,
        );
      }
      const cause = error instanceof Error && error.cause ? error.cause : error;
      throw new UnavailableError(`Temporal at ${address} ${fault}: ${messageOf(cause)}`);
    }
  }

  async function start(sweep: SweepRow, ifRunning: WorkflowIdConflictPolicy): Promise<void> {
    await reach(() =>
      workflow.signalWithStart<typeof sweepWorkflow>('sweepWorkflow', {
        workflowId: workflowIdOf(sweep),
        workflowIdConflictPolicy: ifRunning,
        taskQueue: taskQueueOf(taskQueue),
        args: [sweep.creation],
        signal: 'wake',
      }),
    );
  }

  async function runOf(sweep: SweepRow): Promise<WorkflowExecutionDescription | undefined> {
    const handle = workflow.getHandle(workflowIdOf(sweep));
    const latest = await reach(() => handle.describe().catch(unlessGone));
    return latest?.status.name === 'RUNNING' ? latest : undefined;
  }

  return {
    publishes: true,
    close: () => connection.close(),
    start: (sweep) => start(sweep, 'USE_EXISTING'),
    isRunning: async (sweep) => (await runOf(sweep)) !== undefined,

    async earlierRuns() {
      const queues = earlierQueues.map((queue) => JSON.stringify(queue)).join(', ');
      const query = `ExecutionStatus = "Running" AND TaskQueue IN (${queues})`;
      const listed = workflow.list({ query })[Symbol.asyncIterator]();

      // Each page has a deadline of its own.
      for (const runs: Run[] = []; ;) {
        const { done, value } = await reach(() => listed.next());
        if (done) return runs;
        runs.push({ workflowId: value.workflowId, runId: value.runId });
      }
    },

    async end({ workflowId, runId }) {
      const handle = workflow.getHandle(workflowId, runId);
      await reach(() => handle.terminate('a later release took over').catch(unlessGone));
    },

    async replaceEarlier(sweep) {
      const run = await runOf(sweep);
      if (!run || !earlierQueues.includes(run.taskQueue)) return false;

      await start(sweep, 'TERMINATE_EXISTING');
      return true;
    },

    async describe() {
      // Temporal's frontend answers for a namespace even when the services behind it are away.
      const probe = `${taskQueue}.probe`;
      await reach(async () => {
        await workflow.start('probe', {
          workflowId: probe,
          workflowIdConflictPolicy: 'USE_EXISTING',
          workflowExecutionTimeout: '1 day',
          taskQueue: probe,
        });
        await connection.workflowService.describeTaskQueue({
          namespace,
          taskQueue: { name: probe },
        });
      }, 'cannot start workflows');
      return `${address}, namespace ${namespace}`;
    },
  };
}
