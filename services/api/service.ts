import { Gauge } from 'prom-client';
import { kafkaClient } from '../../adapters/kafka/client.js';
import { describeKafka } from '../../adapters/kafka/topic.js';
import { liveWorkers } from '../../adapters/postgres/workers.js';
import { InputError, messageOf } from '../../core/input/errors.js';
import { counted } from '../../core/values/text.js';
import { statusSchema } from '../../core/views/status.js';
import { createContext } from '../../engine/context.js';
import { runProbes, type Probe } from '../../engine/sweeps/doctor.js';
import { allStatuses } from '../../engine/sweeps/status.js';
import { temporalRunner } from '../../workflows/runner.js';
import { serveDashboard } from '../dashboard/serve-dashboard.js';
import type { Service } from '../host/service.js';
import { stopped } from '../host/stopped.js';
import { loadConfig } from '../setup/config.js';
import { kafkaSettings, temporalSettings } from '../setup/environment.js';
import { keptSecret, openUserState } from '../setup/state.js';
import { createApi } from './app.js';

async function madeToken(env: NodeJS.ProcessEnv): Promise<string> {
  const state = await openUserState(env).catch((error: unknown) => {
    throw new InputError(`${messageOf(error)}, or set MURMUR_TOKEN`);
  });
  const token = await keptSecret(state, 'api.token');

  console.log(`# The API made this token, and keeps it in ${state.folder}. Its clients need it.`);
  console.log(`export MURMUR_TOKEN='${token}'`);
  return token;
}

export const service: Service = {
  port: 7410,

  async prepare({ env, db, log, registry, stopping, probes }) {
    const tokens = {
      operator: env.MURMUR_TOKEN?.trim() || (await madeToken(env)),
      reader: env.MURMUR_READ_TOKEN?.trim(),
    };

    const config = await loadConfig(env);
    const context = createContext(config, db, log);
    const runner = temporalRunner(temporalSettings(env));
    const kafka = env.KAFKA_BROKERS ? kafkaSettings(env) : undefined;

    // Results can be read without these, so they are for `doctor` and not for readiness.
    const others: Record<string, Probe> = {
      temporal: runner.describe,
      ...config.python.probes,
      ...(kafka && { kafka: () => describeKafka(kafkaClient(kafka, log), kafka) }),
      async workers() {
        const { length } = await liveWorkers(db);
        if (length === 0) throw new Error('none is running; start "murmur serve worker"');
        return `${counted(length, 'is', 'are')} running`;
      },
    };

    const sweeps: Gauge<'state'> = new Gauge({
      name: 'murmur_sweeps',
      help: 'Sweeps by state.',
      labelNames: ['state'],
      registers: [registry],
      async collect() {
        const statuses = await allStatuses(context, runner).catch(() => null);
        for (const state of statusSchema.shape.state.options) {
          sweeps.set({ state }, statuses?.filter((status) => status.state === state).length ?? NaN);
        }
      },
    });

    const checkServices = (): ReturnType<typeof runProbes> => runProbes({ ...probes, ...others });
    const app = await createApi({ context, runner, tokens, unset: config.unset, checkServices });
    await serveDashboard(app);
    return { app, run: () => stopped(stopping).then(runner.close) };
  },
};
