import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { freePort } from '../../scripts/stack/free-port.js';
import { answers } from '../../scripts/stack/murmur-services.js';
import { kafkaClient } from '../../adapters/kafka/client.js';
import { kafkaSettings } from '../../services/setup/environment.js';
import { until, workspace, type Env } from './murmur.js';

export const SERVICES = ['api', 'worker', 'relay', 'projector'] as const;
export type ServiceName = (typeof SERVICES)[number];

async function query(url: string, text: string, params: unknown[] = []) {
  const client = new pg.Client({ connectionString: url });
  client.on('error', () => {});
  await client.connect();
  return (await client.query(text, params).finally(() => client.end())).rows;
}

/**
 * A workspace whose commands drive a cluster of its own: a new database, topic and task queue on the
 * Postgres, Kafka and Temporal that `outside` names. `extra` goes to every process, and `restore`
 * fills the database before any starts.
 */
export async function cluster(
  config: object = {},
  {
    outside = process.env as Env,
    extra = {} as Env,
    restore = undefined as ((url: string) => Promise<unknown>) | undefined,
  } = {},
) {
  const id = `murmur_${randomUUID().replaceAll('-', '')}`;
  const admin = outside.DATABASE_URL ?? '';
  const database = Object.assign(new URL(admin), { pathname: id }).href;
  await query(admin, `create database ${id}`);
  await restore?.(database);

  const apiPort = await freePort();
  const given = Object.entries(outside).filter(([name]) => /^(KAFKA|TEMPORAL)_/.test(name));
  const space = await workspace(config, {
    ...Object.fromEntries(given),
    DATABASE_URL: database,
    KAFKA_TOPIC: id,
    KAFKA_PARTITIONS: '3',
    TEMPORAL_TASK_QUEUE: id,
    MURMUR_URL: `http://127.0.0.1:${apiPort}`,
    MURMUR_TOKEN: id,
    ...extra,
  });

  /** Starts one more process of a service. The API always has the port that commands use. */
  async function serve(name: ServiceName, more: Env = {}) {
    const port = name === 'api' ? apiPort : await freePort();
    const url = `http://127.0.0.1:${port}`;
    const process = space.start(['serve', name, '--port', `${port}`], more);

    const ready = () =>
      until(`${name} is ready`, () => {
        if (process.child.exitCode !== null)
          throw new Error(`${name} ended:\n${process.output.stderr}`);
        return answers(`${url}/readyz`);
      });
    return { ...process, url, ready };
  }

  const [api, worker, relay, projector] = await Promise.all(SERVICES.map((name) => serve(name)));
  /** The latest process of each service. */
  const services = { api, worker, relay, projector };

  async function close() {
    await space.close();
    // Outside services that a test has ended are cleared away by their owner.
    await query(admin, `drop database ${id} with (force)`).catch(() => {});

    const kafka = kafkaClient(kafkaSettings(space.env)).admin();
    await kafka.deleteTopics({ topics: [id] }).catch(() => {});
    await kafka.disconnect();
  }

  await Promise.all(Object.values(services).map(({ ready }) => ready())).catch(async (error) => {
    await close();
    throw error;
  });

  return {
    ...space,
    services,
    serve,
    close,
    topic: id,
    sql: (text: string, params?: unknown[]) => query(database, text, params),

    /** Ends a service's latest process with this signal, and starts another without waiting for it. */
    async restart(name: ServiceName, signal: NodeJS.Signals = 'SIGKILL', more: Env = {}) {
      await services[name].signal(signal);
      return (services[name] = await serve(name, more));
    },
  };
}
export type Cluster = Awaited<ReturnType<typeof cluster>>;
