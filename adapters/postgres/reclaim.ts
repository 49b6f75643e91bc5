import { codeOf, InputError } from '../../core/errors.js';
import type { Sql } from './database.js';

const DISK_FULL = '53100';

/**
 * Takes deleted rows off the disk of a database that has one session. Only a rewrite does that: a
 * plain vacuum leaves their bytes where they were, and the files as large.
 */
export async function reclaim(sql: Sql): Promise<void> {
  const tables = await sql.query<{ name: string }>(
    `select relid::regclass::text as name from pg_stat_user_tables
     where pg_relation_size(relid) > 0 order by pg_total_relation_size(relid)`,
  );

  // The smallest come first, and make room for the copies of the larger ones.
  await emptyLog(sql);
  const left: string[] = [];
  for (const { name } of tables) {
    await sql.script(`vacuum full ${name}`).catch(async (error: unknown) => {
      if (codeOf(error) !== DISK_FULL) throw error;
      left.push(name);
      await sql.script(`vacuum ${name}`);
    });
  }

  if (left.length > 0) {
    throw new InputError(
      `the sweep is removed, but the disk has no room to rewrite ${left.join(' and ')} without it. ` +
        'New sweeps will use that space, and the next removal that finds room gives it back',
    );
  }
}

/** Postgres keeps old files of its log, with their content, to write over. This moves past them all. */
async function emptyLog(sql: Sql): Promise<void> {
  const files = await sql.query('select from pg_ls_waldir()');

  await sql.script('set wal_recycle = off');
  for (let left = files.length; left > 0; left--) {
    await sql.script('select pg_switch_wal()');
    await sql.script('checkpoint');
  }
  await sql.script('reset wal_recycle');
}
