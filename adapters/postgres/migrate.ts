import { InputError } from '../../core/input/errors.js';
import { LOCKS, type Database } from './database.js';
import { ensureSchema } from './ensure-schema.js';
import { createLog } from './migrations/001-log.js';
import { countReplies } from './migrations/002-reply-counts.js';
import { claimCalls } from './migrations/003-claims.js';
import { cacheAnalyses } from './migrations/004-analyses.js';
import { noteWorkflowVersion } from './migrations/005-workflow-version.js';
import { noteSweepKinds } from './migrations/006-sweep-kinds.js';
import { countCachedTokens } from './migrations/007-cached-tokens.js';
import { storeTextOnce } from './migrations/008-repeated-text.js';
import { renameReplyTime } from './migrations/009-reply-time.js';

/** Only ever appended to. */
const MIGRATIONS = [
  createLog,
  countReplies,
  claimCalls,
  cacheAnalyses,
  noteWorkflowVersion,
  noteSweepKinds,
  countCachedTokens,
  storeTextOnce,
  renameReplyTime,
];

/** Brings the database up to date. Any number of processes may do so at once. */
export async function migrate(db: Database): Promise<void> {
  await db.transaction(async (sql) => {
    await sql.query('select pg_advisory_xact_lock($1, 0)', [LOCKS.schema]);
    await ensureSchema(sql, 'murmur');
    await sql.script(`
      create table if not exists murmur.migrations (
        version integer primary key, time timestamptz not null default now())`);

    const { length: done } = await sql.query('select version from murmur.migrations');
    if (done > MIGRATIONS.length) {
      throw new InputError(
        `The database has schema version ${done}, and this Murmur knows ${MIGRATIONS.length}. Upgrade Murmur.`,
      );
    }

    for (const [at, migration] of [...MIGRATIONS.entries()].slice(done)) {
      await sql.script(migration);
      await sql.query('insert into murmur.migrations (version) values ($1)', [at + 1]);
    }
  });
}
