import { WORKFLOW_VERSION } from '../../core/workflow-version.js';
import { LOCKS, type Database, type Sql } from './database.js';

const IDLE_LIMIT = 'idle_in_transaction_session_timeout';

/** What one worker is doing for one sweep. */
export interface SweepActivity {
  calls: number;
  /** The call that has been in flight longest; `since` is in epoch milliseconds. */
  oldest: { model: string; replica: string; since: number } | null;
  /** The passing fault that calls are waiting out. */
  trouble: string | null;
}

export interface WorkerRow {
  id: string;
  /** By endpoint, the most calls that it may have in flight. */
  held: Record<string, number>;
  /** By endpoint, the slots that it has use for. */
  wanted: Record<string, number>;
  /** By sweep id. */
  activity: Record<string, SweepActivity>;
}

/** One that `isEarlier` runs an earlier version of the workflows. */
export function liveWorkers(sql: Sql): Promise<(WorkerRow & { isEarlier: boolean })[]> {
  return sql.query(
    `select id, held, wanted, activity, workflow_version < ${WORKFLOW_VERSION} as "isEarlier"
     from murmur.workers where seen + lease > now()`,
  );
}

/** Renews a worker's lease. One worker at a time decides, from the others' rows, its own and whom to evict. */
export function renewWorker(
  db: Database,
  id: string,
  leaseMs: number,
  decide: (
    others: (Omit<WorkerRow, 'activity'> & { isExpired: boolean })[],
  ) => Omit<WorkerRow, 'id'> & { evicted: string[] },
): Promise<void> {
  return db.transaction(async (sql) => {
    // A worker that freezes in here must not outlast the others' leases. PGlite's only session has
    // no time limit to shorten, and would not survive one.
    await sql.script(`
      select set_config('${IDLE_LIMIT}', '${Math.ceil(leaseMs / 3)}', true)
      where current_setting('${IDLE_LIMIT}') <> '0';
      select pg_advisory_xact_lock(${LOCKS.shares}, 0)`);

    const { held, wanted, activity, evicted } = decide(
      await sql.query(
        `select id, held, wanted, seen + lease <= now() as "isExpired"
         from murmur.workers where id <> $1`,
        [id],
      ),
    );
    await sql.query(
      `with evicted as (delete from murmur.workers where id = any($6))
       insert into murmur.workers (id, seen, lease, held, wanted, activity, workflow_version)
       values ($1, clock_timestamp(), $2 * interval '1 ms', $3::text::jsonb, $4::text::jsonb,
         $5::text::jsonb, ${WORKFLOW_VERSION})
       on conflict (id) do update set seen = excluded.seen, held = excluded.held,
         wanted = excluded.wanted, activity = excluded.activity`,
      [id, leaseMs, ...[held, wanted, activity].map((value) => JSON.stringify(value)), evicted],
    );
  });
}

/** One worker, or all of them. */
export async function forgetWorkers(sql: Sql, id: string | null): Promise<void> {
  await sql.query('delete from murmur.workers where id = coalesce($1, id)', [id]);
}

/** Returns the hashes that this worker now holds. Rows go in by hash, so two workers cannot deadlock. */
export async function reserveCalls(
  sql: Sql,
  worker: string,
  sweep: number,
  hashes: string[],
): Promise<string[]> {
  const [row] = await sql.query<{ hashes: string[] | null }>(
    `with won as (
       insert into murmur.claims select $2, hash, $1 from unnest($3::text[]) as hash
       order by hash collate "C" on conflict do nothing returning hash)
     select json_agg(hash) as hashes from (
       select hash from won union all
       select hash from murmur.claims where sweep = $2 and hash = any($3) and worker = $1) as held`,
    [worker, sweep, hashes],
  );
  return row?.hashes ?? [];
}

export async function releaseCalls(
  sql: Sql,
  worker: string,
  sweep: number,
  hashes: string[],
): Promise<void> {
  await sql.query('delete from murmur.claims where sweep = $2 and hash = any($3) and worker = $1', [
    worker,
    sweep,
    hashes,
  ]);
}

/** Deletes this worker's reservations that have their reply, and all those of workers that are gone. */
export async function sweepUpReservations(sql: Sql, worker: string): Promise<void> {
  await sql.query(
    `delete from murmur.claims c where case
       when worker = $1 then (select true from murmur.replies where sweep = c.sweep and hash = c.hash)
       else worker <> all (array(select id from murmur.workers)) end`,
    [worker],
  );
}
