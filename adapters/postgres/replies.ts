import { RECORDED, type Reply } from '../../core/calls/call.js';
import {
  deltaOf,
  expandPrompts,
  type Prompt,
  type PromptDelta,
} from '../../core/calls/prompt-delta.js';
import { tokensSchema, type Usage } from '../../core/calls/spend.js';
import { FORCED } from '../../core/fork/forced.js';
import type { Sql } from './database.js';
import { readCorpora } from './passages.js';
import { readPage } from './read-page.js';

export interface StoredReply extends PromptDelta {
  hash: string;
  model: string;
  seed: number;
  reply: Reply;
  /** Copied from another sweep. */
  reused: boolean;
  replica: string | null;
  milliseconds: number | null;
}

function perKind(column: (kind: string) => string): string {
  return Object.keys(tokensSchema.shape).map(column).join(', ');
}

const USAGE = `model, served, calls, reused, unmetered, ${perKind((kind) => kind)}`;
const COLUMNS =
  'hash, model, seed, base, kept, suffix, corpus, spans, reply, reused, replica, milliseconds';

function decoded<Row extends { reply: string }>(row: Row): Omit<Row, 'reply'> & { reply: Reply } {
  return { ...row, reply: JSON.parse(row.reply) };
}

export async function findReplies(
  sql: Sql,
  sweeps: number[],
  hashes: string[],
): Promise<{ sweep: number; hash: string; reply: Reply }[]> {
  const rows = await sql.query<{ sweep: number; hash: string; reply: string }>(
    'select sweep, hash, reply from murmur.replies where sweep = any($1) and hash = any($2)',
    [sweeps, hashes],
  );
  return rows.map(decoded);
}

/** Whether the sweep has a reply to one of these requests, or has played one of these episodes. */
export async function holdsAny(
  sql: Sql,
  sweep: number,
  hashes: string[],
  episodes: string[],
): Promise<boolean> {
  const rows = await sql.query(
    `select from murmur.replies where sweep = $1 and hash = any($2)
     union all
     select from murmur.episodes where sweep = $1 and episode = any($3) and round > 0
     limit 1`,
    [sweep, hashes, episodes],
  );
  return rows.length > 0;
}

/**
 * Stores the replies that are the first for their hash and adds the models' to the spend. Returns their
 * hashes, and the totals that changed, of which some may be the first of their model and `served`. Rows go in by hash, so two writers cannot deadlock. The
 * sweep cannot be removed meanwhile, which would leave these rows behind.
 */
export async function insertReplies(
  sql: Sql,
  sweep: number,
  replies: StoredReply[],
): Promise<{ stored: string[]; usage: (Usage & { first: boolean })[] }> {
  const records = replies.map((stored) => ({ ...stored, reply: JSON.stringify(stored.reply) }));

  const [row] = await sql.query<{
    stored: string[] | null;
    usage: (Usage & { first: boolean })[] | null;
  }>(
    `with stored as (
       insert into murmur.replies (sweep, ${COLUMNS})
       select $1, * from jsonb_to_recordset($2::text::jsonb) as r(hash text collate "C", model text,
         seed integer, base text, kept integer, suffix text, corpus uuid, spans integer[],
         reply text, reused boolean, replica text, milliseconds integer)
       where exists (select from murmur.sweeps where id = $1 for key share)
       order by hash
       on conflict do nothing
       returning hash, model, reused, reply::jsonb),
     usage as (
       insert into murmur.spend as s (sweep, ${USAGE})
       select $1, model, reply->>'served', count(*) filter (where not reused),
         count(*) filter (where reused),
         count(*) filter (where not reused and (reply->>'input_tokens' is null or reply->>'output_tokens' is null)),
         ${perKind((kind) => `coalesce(sum((reply->>'${kind}')::bigint) filter (where not reused), 0)`)}
       from stored where model not in ('${FORCED}', '${RECORDED}') group by 2, 3 order by 2, 3
       on conflict (sweep, model, served) do update set
         calls = s.calls + excluded.calls, reused = s.reused + excluded.reused,
         unmetered = s.unmetered + excluded.unmetered,
         ${perKind((kind) => `${kind} = s.${kind} + excluded.${kind}`)}
       returning ${USAGE}, xmax = 0 as first)
     select (select json_agg(hash) from stored) as stored, (select json_agg(usage) from usage) as usage`,
    [sweep, JSON.stringify(records)],
  );
  return { stored: row?.stored ?? [], usage: row?.usage ?? [] };
}

export function usageOf(sql: Sql, sweep: number): Promise<Usage[]> {
  return sql.query(`select ${USAGE} from murmur.spend where sweep = $1 order by model, served`, [
    sweep,
  ]);
}

/** What the replies that these sweeps copied first took. Each counts once, unless one of them paid for it. */
export function reusedUsageOf(sql: Sql, sweeps: number[]): Promise<Usage[]> {
  return sql.query(
    `select model, reply->>'served' as served, count(*) as calls, 0 as reused,
       count(*) filter (where reply->>'input_tokens' is null or reply->>'output_tokens' is null) as unmetered,
       ${perKind((kind) => `coalesce(sum((reply->>'${kind}')::bigint), 0)::bigint as ${kind}`)}
     from (
       select model, reply::jsonb - '{text,thinking,vectors,calls,native}'::text[] as reply
       from murmur.replies r
       where sweep = any($1) and reused and model not in ('${FORCED}', '${RECORDED}')
         and not exists (
           select from murmur.replies
           where sweep = any($1) and hash = r.hash and (not reused or sweep < r.sweep))
       offset 0) as copied
     group by 1, 2 order by 1, 2`,
    [sweeps],
  );
}

/** Stored calls by hash, each with its request's whole text. What `known` prompts hold is not read again. */
export async function readCalls(
  sql: Sql,
  sweep: number,
  hashes: string[],
  known: Prompt[] = [],
): Promise<Map<string, StoredReply & { body: string }>> {
  // Of the calls that a prompt builds on, only the prompts are needed.
  const rows = await sql.query<Omit<StoredReply, 'reply'> & { reply: string }>(
    `with recursive chain as (
       select hash, base from murmur.replies where sweep = $1 and hash = any($2)
       union
       select r.* from chain, lateral (
         select hash, base from murmur.replies where sweep = $1 and hash = chain.base offset 0) r
       where chain.base <> all($3))
     select r.* from chain, lateral (
       select ${COLUMNS.replace('reply', 'case when hash = any($2) then reply end as reply')}
       from murmur.replies where sweep = $1 and hash = chain.hash offset 0) r`,
    [sweep, hashes, known.map(({ hash }) => hash)],
  );

  const whole = known.map(({ hash, body }) => ({ hash, ...deltaOf(body, undefined) }));
  const deltas = new Map([...rows, ...whole].map((row) => [row.hash, row]));
  const bodyOf = expandPrompts(deltas, await readCorpora(sql, sweep, rows));
  const wanted = new Set(hashes);
  return new Map(
    rows
      .filter(({ hash }) => wanted.has(hash))
      .map((row) => [row.hash, { ...decoded(row), body: bodyOf(row.hash) }]),
  );
}

/** Every reply stored by the time of the first page. A base is always older than what builds on it. */
export async function* allReplies(sql: Sql, sweep: number): AsyncGenerator<StoredReply[]> {
  const [start] = await sql.query<{ now: string }>('select clock_timestamp()::text as now');

  for (let after = ''; ;) {
    const { rows } = await readPage<Omit<StoredReply, 'reply'> & { reply: string }>(sql, {
      columns: COLUMNS,
      from: 'murmur.replies where sweep = $1 and hash > $2 and stored_at <= $3::text::timestamptz',
      params: [sweep, after, start?.now],
      order: 'sweep, hash',
      limit: 500,
      texts: ['suffix', 'reply'],
    });
    const last = rows.at(-1);
    if (!last) return;

    yield rows.map(decoded);
    after = last.hash;
  }
}
