import type { Measure } from '../../core/study/analysis.js';
import type { Selection } from '../../core/study/data.js';
import type { Study } from '../../core/study/study.js';
import type { Applied } from './applied.js';
import { quoted, type Sql } from './database.js';
import type { EpisodeRow } from './episodes.js';
import { selected } from './metric-rows.js';

export type ListedEpisode = EpisodeRow &
  Pick<Applied, 'calls' | 'questions' | 'invalid' | 'parked'> & {
    /** The `seq` up to which its events are in the tables. */
    applied: number;
    /** It has completed, and all its rounds are in the tables. */
    tabled: boolean;
  };

export interface EpisodeQuery {
  after?: string | undefined;
  limit: number;
  cell?: string | undefined;
  only?: keyof typeof CONDITIONS | undefined;
  having?: { study: Study; selection: Selection } | undefined;
}

const JOINED = `
  from murmur.sweeps s
  join murmur.episodes e on e.sweep = s.id
  left join murmur.applied a on a.stream = e.id
  where s.id = $1`;

const CONDITIONS = {
  tabled: '(a.completed and a.parked is null) is true',
  started: 'e.seq > 0',
  failed: `(e.status = 'failed' or a.parked is not null)`,
  invalid: 'a.invalid > 0',
};

/** A page of a sweep's episodes, by id. */
export function listEpisodes(
  sql: Sql,
  sweep: number,
  query: EpisodeQuery,
): Promise<ListedEpisode[]> {
  const params: unknown[] = [sweep, query.after ?? '', query.limit];
  const tests = [
    // An episode's id starts with its cell's, so a cell is one stretch of the index.
    query.cell &&
      `e.episode >= $${params.push(query.cell)} and e.episode < $${params.length} || '.'`,
    query.only && CONDITIONS[query.only],
    query.having &&
      `exists (select ${selected(query.having.study, query.having.selection, params)})`,
  ];

  return sql.query(
    `select e.*, coalesce(a.calls, 0) as calls, coalesce(a.questions, 0) as questions,
       coalesce(a.invalid, 0) as invalid, coalesce(a.seq, 0) as applied, a.parked,
       ${CONDITIONS.tabled} as tabled
     ${JOINED} and ${['e.episode > $2', ...tests].filter(Boolean).join(' and ')}
     order by e.episode limit $3`,
    params,
  );
}

export interface CellTally {
  cell: string;
  episodes: number;
  completed: number;
  failed: number;
  questions: number;
  invalid: number;
  /** The mean of the completed episodes' headline values. */
  mean: number | null;
  /** The share of those episodes' headline rows that have a value, and so stand behind the mean. */
  coverage: number | null;
}

export function tallyCells(
  sql: Sql,
  sweep: number,
  study: Study,
  headline: Measure | undefined,
): Promise<CellTally[]> {
  const params: unknown[] = [sweep];
  const meanOf = (aggregate: (value: string) => string): string => {
    if (!headline) return 'null';

    const { table, column } = headline;
    const cast = study.tables[table]?.columns[column] === 'boolean' ? '::integer' : '';
    const value = `select ${aggregate(`t.${quoted(column)}${cast}`)} ${selected(study, headline, params)}`;
    return `(avg((${value})) filter (where ${CONDITIONS.tabled}))::double precision`;
  };

  return sql.query(
    `select e.cell, count(*) as episodes,
       count(*) filter (where ${CONDITIONS.tabled}) as completed,
       count(*) filter (where ${CONDITIONS.failed}) as failed,
       coalesce(sum(a.questions), 0) as questions, coalesce(sum(a.invalid), 0) as invalid,
       ${meanOf((value) => `avg(${value})`)} as mean,
       ${meanOf((value) => `count(${value})::numeric / greatest(count(*), 1)`)} as coverage
     ${JOINED} group by e.cell`,
    params,
  );
}

/** By cell, the episodes of these seeds that failed or were given up. */
export async function failedByCell(
  sql: Sql,
  sweep: number,
  seeds: number[],
): Promise<Map<string, number>> {
  const rows = await sql.query<{ cell: string; failed: number }>(
    `select cell, count(*) as failed from murmur.episodes
     where sweep = $1 and status in ('failed', 'abandoned') and seed = any($2) group by cell`,
    [sweep, seeds],
  );
  return new Map(rows.map(({ cell, failed }) => [cell, failed]));
}
