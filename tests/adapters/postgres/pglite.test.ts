import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Database } from '../../../adapters/postgres/database.js';
import { migrate } from '../../../adapters/postgres/migrate.js';
import { openPglite } from '../../../adapters/postgres/pglite.js';
import { liveWorkers, renewWorker } from '../../../adapters/postgres/workers.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';

let folder: string;
let db: Database;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'murmur-pglite-'));
  await copyEmptyDatabase(join(folder, 'postgres'));
  db = await openPglite(join(folder, 'postgres'));
  await migrate(db);
});
afterAll(async () => {
  await db.close();
  await rm(folder, { recursive: true });
});

test('a renewal outlasts a busy main thread, since PGlite is given no time limit', async () => {
  await renewWorker(db, 'busy', 300, () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
    return { held: {}, wanted: {}, activity: {}, evicted: [] };
  });
  await db.query(`update murmur.workers set lease = '1 hour'`);
  expect(await liveWorkers(db)).toMatchObject([{ id: 'busy' }]);
});

test('a fatal error fails its query, and the next query finds all that was committed', async () => {
  await db.script('create table kept as select 1 as n');

  const doomed = db.transaction(async (sql) => {
    await sql.script('insert into kept values (2); set idle_in_transaction_session_timeout = 10');
    await setTimeout(100);
    await sql.query('select');
  });
  await expect(doomed).rejects.toThrow(/the embedded database has stopped: .*idle-in-transaction/);
  expect(await db.query('table kept')).toEqual([{ n: 1 }]);
});
