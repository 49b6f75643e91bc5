import type { Cause } from '../../core/events/cause.js';
import type { Sql } from './database.js';

export type EpisodeStatus = 'pending' | 'completed' | 'failed' | 'abandoned';

/** An episode's head. `id` is its stream in the log, and `episode` the id that users see. */
export interface EpisodeRow {
  id: number;
  sweep: number;
  episode: string;
  cell: string;
  item: string | null;
  seed: number;
  status: EpisodeStatus;
  round: number;
  seq: number;
  /** By endpoint, the address that holds this episode's prompts in its cache. */
  replicas: Record<string, string>;
  failure: Cause | null;
}

export function episodesById(sql: Sql, ids: number[]): Promise<EpisodeRow[]> {
  return sql.query('select * from murmur.episodes where id = any($1)', [ids]);
}

/** Those that are abandoned, or whose sweep is removed. */
export async function givenUpAmong(sql: Sql, ids: number[]): Promise<number[]> {
  const rows = await sql.query<{ id: number }>(
    `select given.id from unnest($1::bigint[]) as given(id)
     where not exists (select from murmur.episodes where id = given.id and status <> 'abandoned')`,
    [ids],
  );
  return rows.map(({ id }) => id);
}

export function episodesByName(sql: Sql, sweep: number, names: string[]): Promise<EpisodeRow[]> {
  return sql.query('select * from murmur.episodes where sweep = $1 and episode = any($2)', [
    sweep,
    names,
  ]);
}

/** The first unfinished episodes, in the order in which they were added: of any cell, or of these. */
export async function pendingEpisodes(
  sql: Sql,
  sweep: number,
  limit: number,
  { cells = null, from = 0 }: { cells?: string[] | null; from?: number } = {},
): Promise<number[]> {
  const rows = await sql.query<{ id: number }>(
    `select id from murmur.episodes where sweep = $1 and status = 'pending' and id >= $3
       and ($4::text[] is null or cell = any($4))
     order by sweep, id limit $2`,
    [sweep, limit, from, cells],
  );
  return rows.map(({ id }) => id);
}

/** Adds those that the sweep does not have yet. */
export async function addEpisodes(
  sql: Sql,
  sweep: number,
  episodes: Pick<EpisodeRow, 'episode' | 'cell' | 'item' | 'seed'>[],
): Promise<void> {
  await sql.query(
    `insert into murmur.episodes (sweep, episode, cell, item, seed)
     select $1, * from jsonb_to_recordset($2::text::jsonb)
       as e(episode text, cell text, item text, seed integer)
     on conflict do nothing`,
    [sweep, JSON.stringify(episodes)],
  );
}

export interface FailureGroup extends Cause {
  count: number;
  /** The first few. */
  episodes: string[];
}

export async function failuresOf(sql: Sql, sweep: number): Promise<FailureGroup[]> {
  const groups = await sql.query<FailureGroup>(
    `select failure->>'code' as code, min(failure->>'cause') as cause, failure->>'cure' as cure,
       (array_agg(failure->>'traceback' order by failure->>'cause'))[1] as traceback,
       count(*) as count, (array_agg(episode order by episode))[1:5] as episodes
     from murmur.episodes where sweep = $1 and status = 'failed'
     -- An error in Python begins with its place and its type.
     group by 1, 3, case when failure ? 'traceback' then substring(failure->>'cause' from '^\\S+ \\w+') end
     order by count desc limit 20`,
    [sweep],
  );
  return groups.map(({ traceback, ...group }) => ({ ...group, ...(traceback && { traceback }) }));
}
