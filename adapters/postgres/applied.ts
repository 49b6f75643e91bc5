import { LOCKS, type Sql } from './database.js';

/** How far one stream has been projected. */
export interface Applied {
  stream: number;
  seq: number;
  calls: number;
  questions: number;
  invalid: number;
  /** Its last round is in the tables. */
  completed: boolean;
  /** Why its events are being skipped. */
  parked: string | null;
}

/** Projectors share this lock; resetting or removing a sweep takes it alone. */
export async function lockProjection(
  sql: Sql,
  sweep: number,
  mode: 'shared' | 'alone',
): Promise<{ exists: boolean }> {
  const lock = mode === 'shared' ? 'pg_advisory_xact_lock_shared' : 'pg_advisory_xact_lock';
  await sql.query(`select ${lock}($1, $2)`, [LOCKS.projection, sweep]);

  const rows = await sql.query('select from murmur.projected where sweep = $1', [sweep]);
  return { exists: rows.length > 0 };
}

/** Locks the streams' checkpoints, in order, making those that are missing. */
export function lockStreams(sql: Sql, sweep: number, streams: number[]): Promise<Applied[]> {
  return sql.query(
    `insert into murmur.applied as a (stream, sweep)
     select stream, $1 from unnest($2::bigint[]) as stream order by stream
     on conflict (stream) do update set seq = a.seq
     returning stream, seq, calls, questions, invalid, completed, parked`,
    [sweep, streams],
  );
}

export async function saveApplied(
  sql: Sql,
  sweep: number,
  checkpoints: Applied[],
  events: number,
): Promise<void> {
  await sql.query(
    `with saved as (
       update murmur.applied a
       set (seq, calls, questions, invalid, completed, parked) =
         (c.seq, c.calls, c.questions, c.invalid, c.completed, c.parked)
       from jsonb_to_recordset($2::text::jsonb) as c(stream bigint, seq integer, calls integer,
         questions integer, invalid integer, completed boolean, parked text)
       where a.stream = any($4) and a.stream = c.stream)
     update murmur.projected set events = events + $3 where sweep = $1`,
    [sweep, JSON.stringify(checkpoints), events, checkpoints.map(({ stream }) => stream)],
  );
}

export async function moveProjected(sql: Sql, sweep: number, position: number): Promise<void> {
  await sql.query('update murmur.projected set position = $2 where sweep = $1', [sweep, position]);
}

export async function resetApplied(sql: Sql, sweep: number): Promise<void> {
  await sql.query('delete from murmur.applied where sweep = $1', [sweep]);
  await sql.query('update murmur.projected set events = 0, position = 0 where sweep = $1', [sweep]);
}

export interface ParkedGroup {
  cause: string;
  count: number;
  /** The first few. */
  episodes: string[];
}

export function parkedOf(sql: Sql, sweep: number): Promise<ParkedGroup[]> {
  return sql.query(
    `select parked as cause, count(*) as count, (array_agg(episode order by episode))[1:5] as episodes
     from murmur.applied a join murmur.episodes e on e.id = a.stream
     where a.sweep = $1 and parked is not null group by parked order by count desc`,
    [sweep],
  );
}

export async function countParked(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ count: number }>(
    'select count(*) from murmur.applied where parked is not null',
  );
  return row?.count ?? 0;
}
