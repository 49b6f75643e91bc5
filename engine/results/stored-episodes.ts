import { sum } from 'd3-array';
import { shortStreams, streamPages, type StoredCommit } from '../../adapters/postgres/commits.js';
import type { EpisodeRow } from '../../adapters/postgres/episodes.js';
import { rowPages, rowsByEpisode } from '../../adapters/postgres/metric-rows.js';
import { readCalls } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import type { LogPart } from '../../core/episode/replay.js';
import { isModelReplied, type ModelReplied } from '../../core/events/episode-facts.js';
import { tablesOf } from '../../core/events/projection.js';
import type { Row } from '../../core/values/table.js';
import { studyOf, type Context } from '../context.js';
import { logOf } from '../forks/parent-log.js';

/** An episode of few events may still have long prompts, as a judge's are. */
const SHORT_INPUT_TOKENS = 10_000;

type Pages<Page> = Iterable<Page> | AsyncIterable<Page>;

/** All that is stored of an episode. */
export interface StoredEpisode {
  commits(): Pages<StoredCommit[]>;
  /** Its rounds with their calls. */
  log(): Pages<LogPart>;
  rows(table: string): Pages<Row[]>;
}

/** Reads as it is asked, a page at a time. */
export function storedEpisode(context: Context, sweep: SweepRow, head: EpisodeRow): StoredEpisode {
  const { db } = context;
  const study = studyOf(context, sweep);
  return {
    commits: () => streamPages(db, head.id),
    log: () => logOf(context, head, head.round),
    rows: (table) => rowPages(db, { study, sweep: sweep.name, table }, head.episode),
  };
}

/** By id, the short ones among these, read together in a few queries. */
export async function shortEpisodes(
  context: Context,
  sweep: SweepRow,
  heads: EpisodeRow[],
): Promise<Map<number, StoredEpisode>> {
  const { db } = context;
  const study = studyOf(context, sweep);
  const streams = await shortStreams(db, heads);
  const repliesOf = ({ id }: EpisodeRow): ModelReplied[] =>
    (streams.get(id) ?? []).flatMap(({ facts }) => facts.filter(isModelReplied));
  const short = heads
    .filter(({ id }) => streams.has(id))
    .filter((head) => sum(repliesOf(head), (it) => it.input_tokens) <= SHORT_INPUT_TOKENS);

  const hashes = short.flatMap(repliesOf).map(({ call }) => call);
  const calls = await readCalls(db, sweep.id, hashes);

  const names = short.map(({ episode }) => episode);
  const tables = new Map<string, Row[][]>();
  for (const table of Object.keys(tablesOf(study))) {
    const rows: Row[][] = [];
    for await (const own of rowsByEpisode(db, { study, sweep: sweep.name, table }, names))
      rows.push(own);
    tables.set(table, rows);
  }

  return new Map(
    short.map(({ id, round }, at) => {
      const commits = streams.get(id) ?? [];
      const rounds = commits.slice(0, round).map((commit) => commit.facts);
      const stored: StoredEpisode = {
        commits: () => [commits],
        log: () => [{ rounds, calls }],
        rows: (table) => [tables.get(table)?.[at] ?? []],
      };
      return [id, stored];
    }),
  );
}
