// Rows in the order of the log: by episode, and then round by round.
import { z } from 'zod';
import { shortStreams, streamPages } from '../../adapters/postgres/commits.js';
import { PAGE_BYTES } from '../../adapters/postgres/read-page.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Episode } from '../../core/episode/episode.js';
import { InputError } from '../../core/input/errors.js';
import type { LogTable } from '../../core/study/data.js';
import type { Row } from '../../core/values/table.js';
import { settingOf, type Context } from '../context.js';
import { episodePages } from './episodes.js';

export interface LogSource extends Pick<LogTable<unknown, Episode['item']>, 'reader'> {
  /** Its reader needs an episode's earlier rounds too. */
  remembers: boolean;
}

export interface LogCursor {
  /** Where the log ended at the first page, so that all pages tell of one moment. */
  position: number;
  episode: string;
  /** The episode's `seq` before the round, and how many of that round's rows were given. */
  seq: number;
  given: number;
}

const count = z.coerce.number().int().min(0);
const cursorSchema = z.tuple([count, count, count, z.string()]);

export function logCursor({ position }: SweepRow, after: string | undefined): LogCursor {
  if (after === undefined) return { position, episode: '', seq: 0, given: 0 };

  const parts = cursorSchema.safeParse(after.split('_')).data;
  if (!parts) throw new InputError('"after" must be the "next" of an earlier page of this table');
  return { position: parts[0], seq: parts[1], given: parts[2], episode: parts[3] };
}

/** Each round's rows from the cursor's round on. */
export async function* roundRows(
  context: Context,
  sweep: SweepRow,
  { reader, remembers }: LogSource,
  from: LogCursor,
): AsyncGenerator<{ episode: string; seq: number; rows: Row[] }> {
  const query = { after: from.episode.slice(0, -1), only: 'started', limit: 200 } as const;

  for await (const page of episodePages(context, sweep, query)) {
    const heads = page.filter(({ episode }) => episode >= from.episode);
    const short = await shortStreams(context.db, heads);

    for (const head of heads) {
      const read = reader((await settingOf(context, sweep, head)).episode);
      const first = head.episode === from.episode ? from.seq : 0;

      const whole = short.get(head.id);
      const pages = whole ? [whole] : streamPages(context.db, head.id, remembers ? 0 : first);

      for await (const commits of pages) {
        for (const { facts, seq } of commits.filter((it) => it.position <= from.position)) {
          const rows = read(facts);
          if (seq > first) yield { episode: head.episode, seq: seq - facts.length, rows: rows() };
        }
      }
    }
  }
}

/** The next rows, each with its `episode`. */
export async function logPage(
  context: Context,
  sweep: SweepRow,
  source: LogSource,
  from: LogCursor,
  limit: number,
): Promise<{ rows: Row[]; next: string | null }> {
  const page: Row[] = [];
  let [{ given }, size] = [from, 0];

  for await (const { episode, seq, rows } of roundRows(context, sweep, source, from)) {
    for (const [at, row] of rows.entries()) {
      if (at < given) continue;
      if (page.length === limit || size >= PAGE_BYTES)
        return { rows: page, next: [from.position, seq, at, episode].join('_') };

      page.push({ episode, ...row });
      for (const value of Object.values(row)) size += typeof value === 'string' ? value.length : 0;
    }
    given = 0;
  }
  return { rows: page, next: null };
}
