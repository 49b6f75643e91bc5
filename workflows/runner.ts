import {
  Client,
  Connection,
  isGrpcServiceError,
  WorkflowNotFoundError,
  type TLSConfig,
} from '@temporalio/client';
import { NamespaceNotFoundError } from '@temporalio/common';
import { messageOf, UnavailableError } from '../core/errors.js';
import type { Runner } from '../engine/context.js';
import type { sweepWorkflow } from './sweep.js';

const DEADLINE_MS = 5000;
const GRPC_NOT_FOUND = 5;

export interface TemporalSettings {
  address: string;
  namespace: string;
  taskQueue: string;
  tls?: TLSConfig | boolean | undefined;
  apiKey?: string | undefined;
}

export interface TemporalRunner extends Runner {
  describe(): Promise<string>;
  close(): Promise<void>;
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
  const idOf = (sweep: { name: string; creation: string }): string =>
    `${sweep.name}/${sweep.creation}`;

  async function reach<T>(request: () => Promise<T>): Promise<T> {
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
      throw new UnavailableError(`Temporal at ${address} does not answer: ${messageOf(cause)}`);
    }
  }

  return {
    publishes: true,
    close: () => connection.close(),

    async start(sweep) {
      await reach(() =>
        workflow.signalWithStart<typeof sweepWorkflow>('sweepWorkflow', {
          workflowId: idOf(sweep),
          taskQueue,
          args: [sweep.creation],
          signal: 'wake',
        }),
      );
    },

    isRunning: (sweep) =>
      reach(async () => {
        try {
          return (await workflow.getHandle(idOf(sweep)).describe()).status.name === 'RUNNING';
        } catch (error) {
          if (error instanceof WorkflowNotFoundError) return false;
          throw error;
        }
      }),

    async describe() {
      await reach(() => connection.workflowService.describeNamespace({ namespace }));
      return `${address}, namespace ${namespace}`;
    },
  };
}
