import pg from 'pg';
import { codeOf } from '../../core/input/errors.js';
import { digest } from '../../core/values/hash.js';
import type { Database, Sql } from './database.js';

/**
 * Every query here is written for one index. A young sweep has no statistics yet (and PGlite never
 * gathers any), and the planner would then scan and sort whole tables.
 */
const PLANNER_SETTINGS = `
  set enable_seqscan = off; set enable_bitmapscan = off;
  set enable_hashjoin = off; set enable_mergejoin = off; set jit = off;`;

const STALE_STATEMENT = '0A000';

const names = new Map<string, string>();

/** Statements are prepared once per connection. */
function nameOf(text: string): string {
  const name = names.get(text) ?? digest(text);
  names.set(text, name);
  return name;
}

function sqlOn(client: pg.PoolClient, prepares: boolean): Sql {
  return {
    query: async (text, values) =>
      (await client.query({ name: prepares ? nameOf(text) : undefined, text, values })).rows,
    script: async (text) => void (await client.query(text)),
  };
}

/** A pooler such as PgBouncer greets a client with a process id of its own making. PGlite gives none. */
async function isBehindPooler(client: pg.ClientBase): Promise<boolean> {
  if (!('processID' in client) || client.processID === null) return false;

  const { rows } = await client.query('select pg_backend_pid() as pid');
  return client.processID !== rows[0].pid;
}

/**
 * `session` runs on each new connection. `onError` hears of those that broke.
 *
 * A pooler may hand a session to another client after any transaction. Behind one, nothing is
 * prepared, and every statement runs in a transaction whose settings end with it.
 */
export function databaseOn(
  config: pg.PoolConfig,
  session: string,
  onError: (error: Error) => void,
): Database {
  const settings = PLANNER_SETTINGS + session;
  const pooled = new WeakSet<pg.ClientBase>();

  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);

  const pool = new pg.Pool({
    ...config,
    types,
    async onConnect(client) {
      // The pool listens to idle clients only, and an unheard error ends the process.
      client.on('error', onError);
      if (await isBehindPooler(client)) pooled.add(client);
      else await client.query(settings);
    },
  });
  pool.on('error', () => {});

  async function withClient<T>(work: (sql: Sql) => Promise<T>, isTransaction = false): Promise<T> {
    const client = await pool.connect();
    const isPooled = pooled.has(client);

    try {
      if (isPooled) await client.query(`begin; ${settings.replaceAll('set ', 'set local ')}`);
      else if (isTransaction) await client.query('begin');

      const result = await work(sqlOn(client, !isPooled));
      if (isPooled || isTransaction) await client.query('commit');
      client.release();
      return result;
    } catch (error) {
      // A connection that can still roll back is sound, unless a table changed under its statements.
      await client.query('rollback').then(
        () => client.release(codeOf(error) === STALE_STATEMENT),
        () => client.release(true),
      );
      throw error;
    }
  }

  return {
    query: (text, params) => withClient((sql) => sql.query(text, params)),
    script: (text) => withClient((sql) => sql.script(text)),
    transaction: (work) => withClient(work, true),
    close: () => pool.end(),
  };
}

/** A Postgres server. A connection that broke is replaced at the next query. */
export function connectPostgres(
  url: string,
  onError: (error: Error) => void,
  poolSize = 10,
): Database {
  const config = {
    connectionString: url,
    max: poolSize,
    application_name: 'murmur',
    connectionTimeoutMillis: 15_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
  // A process that freezes inside a transaction must not hold its locks for ever.
  return databaseOn(config, `set idle_in_transaction_session_timeout = '60s'`, onError);
}
