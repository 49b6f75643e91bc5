import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { pino } from 'pino';
import { migrate } from '../../../adapters/postgres/migrate.js';
import { connectPostgres } from '../../../adapters/postgres/pool.js';
import { listSweeps } from '../../../adapters/postgres/sweeps.js';
import { createContext } from '../../../engine/context.js';
import { ensureTables } from '../../../engine/tables/rebuild.js';
import { isRoot } from '../../../scripts/stack/cache.js';
import { findProgram } from '../../../scripts/stack/find-program.js';
import { freePort } from '../../../scripts/stack/free-port.js';
import { launch } from '../../../scripts/stack/launch.js';
import { loadConfig } from '../../../services/setup/config.js';
import { temporalSettings } from '../../../services/setup/environment.js';
import { temporalRunner } from '../../../workflows/runner.js';

const pgbouncer = findProgram('pgbouncer');
const cleanUps = [];
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

function open(url) {
  const db = connectPostgres(String(url), () => {});
  cleanUps.push(db.close);
  return db;
}

async function newDatabase(name) {
  const url = new URL(process.env.DATABASE_URL);
  await open(url).script(`create database ${name}`);
  return Object.assign(url, { pathname: name });
}

test('a role that owns only ready-made schemas migrates, and is told which schema it lacks', async () => {
  const name = `modest_${Date.now()}`;
  const url = await newDatabase(name);
  const owner = open(url);
  await owner.script(`create role ${name} login password 'secret'`);
  const db = open(Object.assign(new URL(url), { username: name, password: 'secret' }));

  const context = createContext(await loadConfig({}), db, pino({ level: 'silent' }));
  const games = context.studies.find((study) => study.name === 'network-games');

  for (const [schema, step] of [
    ['murmur', () => migrate(db)],
    ['network_games', () => ensureTables(context, games)],
  ]) {
    const cure = `create schema "${schema}" authorization "${name}"`;
    await expect(step()).rejects.toThrow(cure);
    await owner.script(cure);
    await step();
  }
  expect(await db.query('select from network_games.actions')).toEqual([]);
});

// conda-forge has no PgBouncer, so this runs where the system has one.
(pgbouncer ? test : test.skip)(
  'behind a transaction pooler, nothing stays in the session',
  async () => {
    const { hostname, port, username, password, pathname } = await newDatabase(
      `pooled_${Date.now()}`,
    );
    const folder = await mkdtemp(join(tmpdir(), 'murmur-pooler-'));
    cleanUps.push(() => rm(folder, { recursive: true }));

    const own = await freePort();
    const settings = `
    [databases]
    lab = host=${hostname} port=${port} user=${username} password=${password} dbname=${pathname.slice(1)}
    [pgbouncer]
    listen_addr = 127.0.0.1
    listen_port = ${own}
    unix_socket_dir =
    auth_type = any
    pool_mode = transaction
    default_pool_size = 1
    ${isRoot ? 'user = nobody' : ''}`;
    await writeFile(join(folder, 'pooler.ini'), settings.replace(/^ +/gm, ''));
    const pooler = await launch({
      name: 'PgBouncer',
      command: [pgbouncer, join(folder, 'pooler.ini')],
      env: process.env,
      log: join(folder, 'pooler.log'),
      isReady: (output) => output.includes('process up'),
    });
    cleanUps.push(pooler.kill);

    // All clients share the one session.
    const url = `postgres://lab@127.0.0.1:${own}/lab`;
    const services = [open(url), open(url)];
    await Promise.all(services.map(migrate));
    expect(await Promise.all(services.map(listSweeps))).toEqual([[], []]);
    expect(await services[0].query('show enable_seqscan')).toEqual([{ enable_seqscan: 'off' }]);

    const other = new pg.Client(url);
    await other.connect();
    const { rows } = await other
      .query(
        `select current_setting('enable_seqscan') as scans, count(*) from pg_prepared_statements`,
      )
      .finally(() => other.end());
    expect(rows).toEqual([{ scans: 'on', count: '0' }]);
  },
);

test('a connection that no pooler shares keeps its prepared statements', async () => {
  const db = open(process.env.DATABASE_URL);
  expect(await db.query('select count(*) from pg_prepared_statements')).toEqual([{ count: 1 }]);
});

test('a Temporal namespace that is not there is named', async () => {
  const runner = temporalRunner(temporalSettings({ ...process.env, TEMPORAL_NAMESPACE: 'absent' }));
  cleanUps.push(runner.close);
  const sweep = { name: 'any', creation: 'any' };

  for (const ask of [runner.describe, runner.isRunning, runner.start])
    await expect(ask(sweep)).rejects.toThrow('has no namespace "absent"; set TEMPORAL_NAMESPACE');
});
