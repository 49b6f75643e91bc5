import { sum } from 'd3-array';
import { codeOf, InputError } from '../../core/input/errors.js';
import { bytesText } from '../../core/values/text.js';
import { freeBytes } from '../files/free-bytes.js';
import { quoted, type Sql } from './database.js';

const DISK_FULL = '53100';
/** A file of Postgres's log, and a little more. It cannot go on, or start, without room for the next one. */
const LOG_FILE_BYTES = 20 * 2 ** 20;
/** Beside its values: a row's header, and its entries in indexes. */
const ROW_BYTES = 150;
/** Of a table's pages. Even reading one can put a copy of it in the log. */
const SAMPLED_BYTES = 4 * 2 ** 20;
/** Deleting copies every page that it touches to the log, and a page may hold other sweeps' rows too. */
const LOGGED_PER_DELETED_BYTE = 1.5;

interface Table {
  name: string;
  columns: string[];
  bytes: number;
  /** Without its indexes and its long values, which are kept apart. */
  ownBytes: number;
}

/** Those that have pages, the smallest first. */
function tablesIn(sql: Sql): Promise<Table[]> {
  return sql.query(
    `select relid::regclass::text as name, pg_total_relation_size(relid) as bytes,
       pg_relation_size(relid) as "ownBytes",
       array(select attname::text from pg_attribute
         where attrelid = relid and attnum > 0 and not attisdropped) as columns
     from pg_stat_user_tables where pg_relation_size(relid) > 0 order by bytes`,
  );
}

/** About what a table's rows take, or those whose `sweep` is one of these. */
async function rowBytes(sql: Sql, table: Table, sweeps?: string[]): Promise<number> {
  const share = Math.min(1, SAMPLED_BYTES / table.ownBytes);
  const sizes = table.columns.map((column) => `coalesce(pg_column_size(${quoted(column)}), 0)`);
  const [sample] = await sql.query<{ bytes: number | null }>(
    `select sum(${ROW_BYTES} + ${sizes.join(' + ')}) as bytes
     from ${table.name} tablesample system ($1) ${sweeps ? 'where sweep::text = any($2)' : ''}`,
    sweeps ? [100 * share, sweeps] : [100 * share],
  );
  return Math.min(table.bytes, (sample?.bytes ?? 0) / share);
}

async function hasRoom(folder: string, bytes: number): Promise<boolean> {
  return (await freeBytes(folder)) >= bytes + LOG_FILE_BYTES;
}

/** A spare one is written over before the log takes more of the disk. */
function logFiles(sql: Sql): Promise<{ size: number; isSpare: boolean }[]> {
  return sql.query(
    'select size, name > pg_walfile_name(pg_current_wal_insert_lsn()) as "isSpare" from pg_ls_waldir()',
  );
}

/** Throws if deleting these sweeps would fill the disk with the log, after which the folder does not open. */
export async function checkRoomToDelete(
  sql: Sql,
  folder: string,
  sweeps: { id: number; name: string }[],
): Promise<void> {
  // The log's tables know a sweep by its id, and the studies' tables by its name.
  const keys = sweeps.flatMap(({ id, name }) => [String(id), name]);
  let logged = 0;
  for (const table of await tablesIn(sql)) {
    if (table.columns.includes('sweep'))
      logged += LOGGED_PER_DELETED_BYTE * (await rowBytes(sql, table, keys));
  }
  const needed = logged - sum(await logFiles(sql), ({ size, isSpare }) => (isSpare ? size : 0));
  if (await hasRoom(folder, needed)) return;

  throw new InputError(
    `nothing was removed: that takes about ${bytesText(needed + LOG_FILE_BYTES)} of free space before it gives any back, ` +
      `and the disk that holds ${folder} has ${bytesText(await freeBytes(folder))}. Make room, or move the folder to a larger disk`,
  );
}

/** Postgres keeps old files of its log, with their content, to write over. This moves past them all. */
async function emptyLog(sql: Sql, folder: string): Promise<boolean> {
  await sql.script('checkpoint');
  const files = await logFiles(sql);
  if (!files.some(({ isSpare }) => isSpare) && !(await hasRoom(folder, 0))) return false;

  await sql.script('set wal_recycle = off');
  for (let left = files.length; left > 0; left--) {
    await sql.script('select pg_switch_wal()');
    await sql.script('checkpoint');
  }
  await sql.script('reset wal_recycle');
  return true;
}

/** False if the disk has no room for the copy. */
async function rewrite(sql: Sql, folder: string, table: Table): Promise<boolean> {
  // The pages that are read may all go to the log, which must never find the disk full.
  const copied = await rowBytes(sql, table);
  const read = Math.min(table.bytes, table.ownBytes + copied);
  if (!(await hasRoom(folder, copied + read))) return false;

  try {
    await sql.script(`vacuum full ${table.name}`);
    return true;
  } catch (error) {
    if (codeOf(error) !== DISK_FULL) throw error;
    return false;
  }
}

/**
 * Takes deleted rows off the disk of a database that has one session. Only a rewrite does that: a
 * plain vacuum leaves their bytes where they were, and the files as large.
 */
export async function reclaim(sql: Sql, folder: string): Promise<void> {
  // The log and the small tables come first, and make room for the copies of the larger ones.
  let isWhole = await emptyLog(sql, folder);
  if (isWhole)
    for (const table of await tablesIn(sql))
      isWhole = (await rewrite(sql, folder, table)) && isWhole;
  // Reading the old pages has put copies of them in the log.
  if ((await emptyLog(sql, folder)) && isWhole) return;

  throw new InputError(
    `the sweep is removed, but the disk has no room to rewrite ${folder} without it, so its replies are still in the files. ` +
      'Make room, and the next removal clears them and gives their space back too',
  );
}
