import { cumsum } from 'd3-array';
import type { Commit } from '../../core/events/event.js';
import type { Fact } from '../../core/events/fact.js';
import { countReplies, type ReplyCount } from '../../core/replies/reply-counts.js';
import type { Sql } from './database.js';
import { readPage, type Page } from './read-page.js';

export interface StoredCommit extends Commit {
  stream: number;
}

type CommitRow = Omit<StoredCommit, 'time' | 'facts'> & { time: Date; facts: string };

const COLUMNS = 'stream, subject, seq, position, time, facts';

function decoded(row: CommitRow): StoredCommit {
  const facts: Fact[] = JSON.parse(row.facts);
  return { ...row, time: row.time.toISOString(), facts };
}

/** The next commits of a sweep, in order. The first may begin at or before `position`. */
export async function commitsAfter(
  sql: Sql,
  sweep: number,
  position: number,
  limit: number,
): Promise<Page<StoredCommit>> {
  const { rows, full } = await readPage<CommitRow>(sql, {
    columns: COLUMNS,
    from: 'murmur.commits where sweep = $1 and position > $2',
    params: [sweep, position],
    order: 'sweep, position',
    limit,
    texts: ['facts'],
  });
  return { rows: rows.map(decoded), full };
}

/** The commits of one stream that end after `seq`, in order, a page at a time. */
export async function* streamPages(
  sql: Sql,
  stream: number,
  seq = 0,
): AsyncGenerator<StoredCommit[]> {
  for (let after: number | undefined = seq; after !== undefined;) {
    const { rows, full }: Page<CommitRow> = await readPage(sql, {
      columns: COLUMNS,
      from: 'murmur.commits where stream = $1 and seq > $2',
      params: [stream, after],
      order: 'stream, seq',
      limit: 1000,
      texts: ['facts'],
    });
    if (rows.length > 0) yield rows.map(decoded);
    after = full ? rows.at(-1)?.seq : undefined;
  }
}

/** All of `streamPages` at once. */
export async function streamAfter(sql: Sql, stream: number, seq = 0): Promise<StoredCommit[]> {
  const commits: StoredCommit[] = [];
  for await (const page of streamPages(sql, stream, seq)) commits.push(...page);
  return commits;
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
  const texts = appends.map(({ facts }) => Buffer.from(JSON.stringify(facts)));
  const ends = cumsum(texts, ({ length }) => length);
  const records = appends.map(({ facts, counts = countReplies(facts), ...append }, at) => ({
    ...append,
    at,
    size: facts.length,
    bytes: texts[at]?.length,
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
         size integer, bytes integer, last_byte integer, round integer, done boolean,
         replicas jsonb, time timestamptz, counts jsonb)
       where e.id = any($3) and e.id = a.stream and e.seq = a.after and exists (select from locked)
         and e.status = case when a.round is null then 'completed' else 'pending' end
       returning a.at, a.stream, a.size, a.bytes, a.last_byte, a.done, a.time, a.counts,
         e.episode, e.seq),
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
       insert into murmur.commits (sweep, position, stream, subject, seq, time, facts)
       select $1, start + sum(size) over (order by at), stream, episode, seq,
         coalesce(time, now()), convert_from(substr($4::bytea, last_byte - bytes + 1, bytes), 'UTF8')
       from moved, head)
     select at from moved`,
    [sweep, JSON.stringify(records), appends.map(({ stream }) => stream), Buffer.concat(texts)],
  );

  const winners = new Set(won.map(({ at }) => at));
  return appends.map((_, at) => winners.has(at));
}
