import { brotliDecompressSync } from 'node:zlib';
import { cumsum, group } from 'd3-array';
import type { Commit } from '../../core/events/event.js';
import type { Fact } from '../../core/events/fact.js';
import { countReplies, type ReplyCount } from '../../core/replies/reply-counts.js';
import { pack } from '../../core/values/pack.js';
import type { Sql } from './database.js';
import { readPage, type Page, type PageQuery } from './read-page.js';

export interface StoredCommit extends Commit {
  stream: number;
}

type CommitRow = Omit<StoredCommit, 'time' | 'facts'> & {
  time: Date;
  facts: string;
  packed: Uint8Array | null;
  bytes: number | null;
};

/** Postgres compresses too, but sees no repeat that is over 4 KiB away, such as the next agent's prompt. */
const PACKED_FROM_BYTES = 32 * 2 ** 10;
/** An episode of up to this many events costs less to read than a query of its own does. */
const SHORT_STREAM = 100;

/** `bytes` is null unless `data` is compressed. */
function encoded(facts: Fact[]): { data: Buffer; bytes: number | null } {
  const json = Buffer.from(JSON.stringify(facts));
  if (json.length < PACKED_FROM_BYTES) return { data: json, bytes: null };
  return { data: pack(json), bytes: json.length };
}

function decoded({ stream, subject, seq, position, time, ...row }: CommitRow): StoredCommit {
  const json = row.packed ? brotliDecompressSync(row.packed).toString() : row.facts;
  return { stream, subject, seq, position, time: time.toISOString(), facts: JSON.parse(json) };
}

async function commitPage(
  sql: Sql,
  query: Pick<PageQuery<CommitRow>, 'from' | 'params' | 'order' | 'limit'>,
): Promise<Page<StoredCommit>> {
  const { rows, full } = await readPage<CommitRow>(sql, {
    ...query,
    columns: 'stream, subject, seq, position, time, facts, packed, bytes',
    texts: ['facts'],
    lengths: ['bytes'],
  });
  return { rows: rows.map(decoded), full };
}

/** The next commits of a sweep, in order. The first may begin at or before `position`. */
export function commitsAfter(
  sql: Sql,
  sweep: number,
  position: number,
  limit: number,
): Promise<Page<StoredCommit>> {
  return commitPage(sql, {
    from: 'murmur.commits where sweep = $1 and position > $2',
    params: [sweep, position],
    order: 'sweep, position',
    limit,
  });
}

/** The commits of one stream that end after `seq`, in order, a page at a time. */
export async function* streamPages(
  sql: Sql,
  stream: number,
  seq = 0,
): AsyncGenerator<StoredCommit[]> {
  for (let after: number | undefined = seq; after !== undefined;) {
    const { rows, full }: Page<StoredCommit> = await commitPage(sql, {
      from: 'murmur.commits where stream = $1 and seq > $2',
      params: [stream, after],
      order: 'stream, seq',
      limit: 1000,
    });
    if (rows.length > 0) yield rows;
    after = full ? rows.at(-1)?.seq : undefined;
  }
}

/** All of `streamPages` at once. */
export async function streamAfter(sql: Sql, stream: number, seq = 0): Promise<StoredCommit[]> {
  const commits: StoredCommit[] = [];
  for await (const page of streamPages(sql, stream, seq)) commits.push(...page);
  return commits;
}

/** By stream, all commits of those short episodes among these that fit one page together. */
export async function shortStreams(
  sql: Sql,
  heads: { id: number; seq: number }[],
): Promise<Map<number, StoredCommit[]>> {
  const ids = heads.filter(({ seq }) => seq <= SHORT_STREAM).map(({ id }) => id);
  const { rows, full } = await commitPage(sql, {
    from: 'murmur.commits where stream = any($1)',
    params: [ids],
    order: 'stream, seq',
    limit: SHORT_STREAM * ids.length,
  });

  const unfinished = full ? rows.at(-1)?.stream : undefined;
  const whole = rows.filter(({ stream }) => stream !== unfinished);
  return group(whole, ({ stream }) => stream);
}

export interface EpisodeAppend {
  stream: number;
  /** The head that the facts follow. */
  after: number;
  facts: Fact[];
  /** Of the replies among the facts, if the caller has counted them already. */
  counts?: ReplyCount[];
  /** The round that they make; null for labels, which follow a completed episode. */
  round: number | null;
  done: boolean;
  replicas?: Record<string, string>;
  time?: string;
}

/**
 * Appends to each episode whose head has not moved, and says which. The sweep's row stays locked
 * from taking positions to the commit, so that positions become visible in order.
 */
export async function appendToEpisodes(
  sql: Sql,
  sweep: number,
  appends: EpisodeAppend[],
): Promise<boolean[]> {
  // The facts go beside the JSON, since Postgres takes ten times a text's size to parse it out.
  const encodings = appends.map(({ facts }) => encoded(facts));
  const data = encodings.map((encoding) => encoding.data);
  const ends = cumsum(data, ({ length }) => length);
  const records = appends.map(({ facts, counts = countReplies(facts), ...append }, at) => ({
    ...append,
    at,
    size: facts.length,
    bytes: encodings[at]?.bytes,
    length: data[at]?.length,
    last_byte: ends[at],
    counts,
  }));

  const won = await sql.query<{ at: number }>(
    `with locked as (select from murmur.sweeps where id = $1 for no key update),
     moved as (
       update murmur.episodes e
       set seq = e.seq + a.size, round = coalesce(a.round, e.round),
         status = case when a.done then 'completed' else e.status end,
         replicas = coalesce(a.replicas, e.replicas)
       from jsonb_to_recordset($2::text::jsonb) as a(at integer, stream bigint, after integer,
         size integer, bytes integer, length integer, last_byte integer, round integer,
         done boolean, replicas jsonb, time timestamptz, counts jsonb)
       where e.id = any($3) and e.id = a.stream and e.seq = a.after and exists (select from locked)
         and e.status = case when a.round is null then 'completed' else 'pending' end
       returning a.at, a.stream, a.size, a.bytes, a.length, a.last_byte, a.done, a.time,
         a.counts, e.episode, e.seq),
     counted as (
       insert into murmur.reply_counts as r
       select $1, model, purpose, sum(replies), sum(unreadable), sum(cut), sum(refused), sum(split)
       from moved, jsonb_to_recordset(counts) as c(model text, purpose text, replies integer,
         unreadable integer, cut integer, refused integer, split integer)
       group by 2, 3
       on conflict (sweep, model, purpose) do update set
         replies = r.replies + excluded.replies, unreadable = r.unreadable + excluded.unreadable,
         cut = r.cut + excluded.cut, refused = r.refused + excluded.refused,
         split = r.split + excluded.split),
     totals as (select sum(size) as size, count(*) filter (where done) as done from moved),
     head as (
       update murmur.sweeps s
       set position = s.position + totals.size, completed = s.completed + totals.done
       from totals where s.id = $1 and totals.size > 0
       returning s.position - totals.size as start),
     written as (
       insert into murmur.commits (sweep, position, stream, subject, seq, time, facts, packed, bytes)
       select $1, start + sum(size) over (order by at), stream, episode, seq,
         coalesce(time, now()), case when bytes is null then convert_from(data, 'UTF8') else '' end,
         case when bytes is not null then data end, bytes
       from moved, head, lateral (select substr($4::bytea, last_byte - length + 1, length) as data) d)
     select at from moved`,
    [sweep, JSON.stringify(records), appends.map(({ stream }) => stream), Buffer.concat(data)],
  );

  const winners = new Set(won.map(({ at }) => at));
  return appends.map((_, at) => winners.has(at));
}
