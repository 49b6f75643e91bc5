import { fastify, type FastifyInstance } from 'fastify';
import { destination, pino } from 'pino';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { migrate } from '../../adapters/postgres/migrate.js';
import { connectPostgres } from '../../adapters/postgres/pool.js';
import { InputError, messageOf } from '../../core/input/errors.js';
import { backoff, sleep } from '../../engine/repeat.js';
import { databaseUrl, logLevel, poolSize, serviceSettings } from '../setup/environment.js';
import type { Host } from './host.js';
import { listen, probeRoutes } from './probes.js';

export interface Service {
  port: number;
  /** Reads the settings, so that bad ones are refused before anything is waited for. */
  prepare(host: Host): Promise<{
    /** Its routes, when it has more than the probes. */
    app?: FastifyInstance;
    /** Runs until `stopping` fires, and then winds down. */
    run(): Promise<void>;
  }>;
}

export async function runService(
  name: string,
  service: Service,
  env: NodeJS.ProcessEnv,
  stopping: AbortSignal,
): Promise<void> {
  const settings = serviceSettings(env, service.port);
  const log = pino({ name, level: logLevel(env, 'info') }, destination({ fd: 2, sync: true }));
  const db = connectPostgres(
    databaseUrl(env),
    (error) => log.warn({ error: messageOf(error) }, 'a Postgres connection broke'),
    poolSize(env),
  );

  async function persist<T>(what: string, attempt: () => Promise<T>): Promise<T> {
    for (let failures = 1; ; failures++) {
      stopping.throwIfAborted();
      try {
        return await attempt();
      } catch (error) {
        if (error instanceof InputError) throw error;
        log.warn({ error: messageOf(error) }, `waiting for ${what}`);
        await sleep(backoff(Math.min(failures, 5)), stopping);
      }
    }
  }

  const registry = new Registry();
  collectDefaultMetrics({ register: registry });

  let migrated = false;
  const probes: Host['probes'] = {
    async postgres() {
      const [row] = await db.query<{ server_version: string }>('show server_version');
      if (!migrated) throw new Error('the migrations have not run yet');
      return `version ${row?.server_version}`;
    },
  };

  const prepared = await service.prepare({
    ...settings,
    env,
    db,
    log,
    registry,
    stopping,
    probes,
    persist,
  });
  const app = prepared.app ?? fastify();
  probeRoutes(app, { probes, registry, stopping, log });

  try {
    log.info({ url: await listen(app, settings) }, 'listening');
    await persist('Postgres', () => migrate(db));
    migrated = true;
    await prepared.run();
  } catch (error) {
    if (error !== stopping.reason) throw error;
  } finally {
    await app.close();
    await db.close();
  }
  log.info('stopped');
}
