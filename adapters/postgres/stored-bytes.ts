// What rows take on the disk. Postgres compresses long values, so only it can say.
import { tablesOf } from '../../core/events/projection.js';
import type { Study } from '../../core/study/study.js';
import { quoted, type Sql } from './database.js';
import type { EpisodeRow } from './episodes.js';
import { tableName } from './metric-schema.js';

/** Beside its values: a row's header, and its entries in indexes, whose pages are partly empty. */
const ROW_BYTES = { metric: 150, commit: 200, reply: 300, passage: 100, episode: 500 };
const SAMPLED_REPLIES = 2000;

/** By id, what episodes take in the log and the tables, and their calls, whose replies are apart. */
export async function episodeBytes(
  sql: Sql,
  study: Study,
  sweep: string,
  heads: EpisodeRow[],
): Promise<Map<number, { bytes: number; calls: number }>> {
  const inTables = Object.entries(tablesOf(study)).map(([name, { columns }]) => {
    const sizes = ['sweep', 'episode', ...Object.keys(columns)].map(
      (column) => `coalesce(pg_column_size(t.${quoted(column)}), 0)`,
    );
    return `(select coalesce(sum(${ROW_BYTES.metric} + ${sizes.join(' + ')}), 0)
      from ${tableName(study, name)} t where t.sweep = $1 and t.episode = e.episode)`;
  });

  const rows = await sql.query<{ id: number; bytes: number; calls: number }>(
    `select e.id, ${ROW_BYTES.episode} + ${inTables.join(' + ')} + (
       select coalesce(sum(${ROW_BYTES.commit} + pg_column_size(facts) + coalesce(length(packed), 0)), 0)
       from murmur.commits where stream = e.id) as bytes, coalesce(a.calls, 0) as calls
     from murmur.episodes e left join murmur.applied a on a.stream = e.id where e.id = any($2)`,
    [sweep, heads.map(({ id }) => id)],
  );
  return new Map(rows.map(({ id, ...size }) => [id, size]));
}

/** The mean of a sweep's replies, with their prompts. The order of hashes makes the sample a fair one. */
export async function replyBytes(sql: Sql, sweep: number): Promise<number> {
  const [row] = await sql.query<{ bytes: number | null }>(
    `select (avg(${ROW_BYTES.reply} + pg_column_size(suffix) + coalesce(pg_column_size(spans), 0)
         + pg_column_size(reply))
       + (select coalesce(sum(${ROW_BYTES.passage} + pg_column_size(text)), 0)
          from murmur.passages where sweep = $1)
       / (select greatest(sum(calls + reused), 1) from murmur.spend where sweep = $1))::float8 as bytes
     from (select * from murmur.replies where sweep = $1 order by sweep, hash limit $2) sample`,
    [sweep, SAMPLED_REPLIES],
  );
  return row?.bytes ?? 0;
}
