import { statfs } from 'node:fs/promises';
import { codeOf, InputError } from '../../core/input/errors.js';
import type { Sql } from './database.js';

const DISK_FULL = '53100';
/** A file of Postgres's log, and a little more. It cannot go on, or start, without room for the next one. */
const LOG_FILE_BYTES = 20 * 2 ** 20;
/** A large table may be mostly deleted rows, whose copy takes no room. With this much free, it is tried. */
const ROOM_TO_TRY_BYTES = 256 * 2 ** 20;

async function hasRoom(folder: string, bytes: number): Promise<boolean> {
  const { blocks, bavail, bsize } = await statfs(folder);
  // Some virtual file systems give no size at all.
  return blocks === 0 || bavail * bsize >= bytes + LOG_FILE_BYTES;
}

/** Postgres keeps old files of its log, with their content, to write over. This moves past them all. */
async function emptyLog(sql: Sql, folder: string): Promise<boolean> {
  await sql.script('checkpoint');
  const files = await sql.query<{ isSpare: boolean }>(
    'select name > pg_walfile_name(pg_current_wal_insert_lsn()) as "isSpare" from pg_ls_waldir()',
  );
  if (!files.some(({ isSpare }) => isSpare) && !(await hasRoom(folder, 0))) return false;

  await sql.script('set wal_recycle = off');
  for (let left = files.length; left > 0; left--) {
    await sql.script('select pg_switch_wal()');
    await sql.script('checkpoint');
  }
  await sql.script('reset wal_recycle');
  return true;
}

/** False if the disk has no room for the copy. The table then keeps the space for its later rows. */
async function rewrite(sql: Sql, folder: string, table: string, bytes: number): Promise<boolean> {
  // The copy takes its bytes, and the log as many. It is the log that must never find the disk full.
  if (!(await hasRoom(folder, Math.min(2 * bytes, ROOM_TO_TRY_BYTES)))) return false;

  try {
    await sql.script(`vacuum full ${table}`);
    return true;
  } catch (error) {
    if (codeOf(error) !== DISK_FULL) throw error;
    await sql.script(`vacuum ${table}`);
    return false;
  }
}

/**
 * Takes deleted rows off the disk of a database that has one session. Only a rewrite does that: a
 * plain vacuum leaves their bytes where they were, and the files as large.
 */
export async function reclaim(sql: Sql, folder: string): Promise<void> {
  // The log and the small tables come first, and make room for the copies of the larger ones.
  const tables = await sql.query<{ name: string; bytes: number }>(
    `select relid::regclass::text as name, pg_total_relation_size(relid) as bytes from pg_stat_user_tables
     where pg_relation_size(relid) > 0 order by bytes`,
  );
  let isWhole = await emptyLog(sql, folder);
  if (isWhole)
    for (const { name, bytes } of tables)
      isWhole = (await rewrite(sql, folder, name, bytes)) && isWhole;
  // Reading the old pages has put copies of them in the log.
  if ((await emptyLog(sql, folder)) && isWhole) return;

  throw new InputError(
    `the sweep is removed, but the disk has no room to rewrite ${folder} without it. ` +
      'Make room, and the next removal gives its space back too',
  );
}
