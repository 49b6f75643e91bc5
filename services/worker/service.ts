import { fileURLToPath } from 'node:url';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import type { Logger } from 'pino';
import { messageOf } from '../../core/input/errors.js';
import { createContext } from '../../engine/context.js';
import { createPlayer } from '../../engine/play/player.js';
import { repeat } from '../../engine/repeat.js';
import { createActivities } from '../../workflows/activities.js';
import { temporalRunner } from '../../workflows/runner.js';
import { takeOver } from '../../workflows/take-over.js';
import { taskQueueOf } from '../../workflows/task-queue.js';
import type { Service } from '../host/service.js';
import { stopped } from '../host/stopped.js';
import { loadConfig } from '../setup/config.js';
import { engineSettings, temporalSettings } from '../setup/environment.js';
import { TUNING } from './tuning.js';

const BUNDLE = fileURLToPath(new URL('../../workflows/bundle.js', import.meta.url));

function temporalLogger(log: Logger): DefaultLogger {
  const levels = {
    TRACE: 'debug',
    DEBUG: 'debug',
    INFO: 'debug',
    WARN: 'warn',
    ERROR: 'error',
  } as const;

  return new DefaultLogger('TRACE', ({ level, message, meta }) => {
    const error = meta?.error && messageOf(meta.error);
    log[levels[level]]({ workflow: meta?.workflowId, error }, message);
  });
}

export const service: Service = {
  port: 7411,

  async prepare({ env, db, log, registry, stopping, probes, persist, graceMs }) {
    const context = createContext(await loadConfig(env), db, log);
    const { activityMs } = engineSettings(env);
    const settings = temporalSettings(env);
    const { address, tls, apiKey, namespace, taskQueue } = settings;
    const temporal = temporalRunner(settings);
    let worker: Worker | undefined;

    probes.temporal = async () => {
      if (worker?.getState() !== 'RUNNING') throw new Error('the worker is not polling');
      return temporal.describe();
    };

    async function run(): Promise<void> {
      Runtime.install({
        logger: temporalLogger(log),
        shutdownSignals: [],
        telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
      });
      await persist('Temporal', temporal.describe);
      const connection = await persist('Temporal', () =>
        NativeConnection.connect({ address, tls, apiKey }),
      );
      const player = createPlayer(context, { registry });
      const takingOver = repeat(
        "taking over an earlier release's sweeps",
        log,
        () => takeOver(context, temporal),
        context.timing.lease,
      );

      let running: Promise<void>;

      try {
        worker = await Worker.create({
          connection,
          namespace,
          taskQueue: taskQueueOf(taskQueue),
          workflowBundle: { codePath: BUNDLE },
          activities: createActivities(player, context.timing, activityMs),
          ...TUNING,
          maxHeartbeatThrottleInterval: context.timing.heartbeat,
          shutdownGraceTime: graceMs + 5000,
          shutdownForceTime: graceMs + 10_000,
        });

        running = worker.run();
        await Promise.race([running, stopped(stopping)]);
        worker.shutdown();
      } finally {
        await Promise.all([player.stop(graceMs), takingOver.stop()]);
      }
      await running;
      await connection.close();
    }

    return { run: () => run().finally(temporal.close) };
  },
};
