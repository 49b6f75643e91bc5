import type { Measure } from '../../core/study/analysis.js';
import type { Selection } from '../../core/study/data.js';
import type { Study } from '../../core/study/study.js';
import type { Applied } from './applied.js';
import { quoted, type Sql } from './database.js';
import type { EpisodeRow } from './episodes.js';
import { selected } from './metric-rows.js';
import { firstHolding, type TextSearch } from './text-search.js';

export type ListedEpisode = EpisodeRow &
  Pick<Applied, 'calls' | 'questions' | 'invalid' | 'parked'> & {
    /** The `seq` up to which its events are in the tables. */
    applied: number;
    /** It has completed, and all its rounds are in the tables. */
    tabled: boolean;
  };

/** Which of a sweep's episodes. By default all. */
export interface EpisodeChoice {
  cell?: string | undefined;
  cells?: string[] | undefined;
  episodes?: string[] | undefined;
  only?: keyof typeof CONDITIONS | undefined;
  having?: { study: Study; selection: Selection } | undefined;
  saying?: TextSearch | undefined;
}

export interface EpisodeQuery extends EpisodeChoice {
  after?: string | undefined;
  limit: number;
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

/** The `from` and `where` of the chosen episodes `e`. Adds to `params`, whose first is the sweep. */
function chosen(choice: EpisodeChoice, params: unknown[]): string {
  const { cell, cells, episodes, only, having, saying } = choice;
  const tests = [
    // An episode's id starts with its cell's, so a cell is one stretch of the index.
    cell && `e.episode >= $${params.push(cell)} and e.episode < $${params.length} || '.'`,
    cells && `e.cell = any($${params.push(cells)})`,
    episodes && `e.episode = any($${params.push(episodes)})`,
    only && CONDITIONS[only],
    having && `exists (select ${selected(having.study, having.selection, params)})`,
    saying && `${firstHolding(saying, params)} is not null`,
  ];
  return [JOINED, ...tests].filter(Boolean).join(' and ');
}

/** A page of a sweep's episodes, by id. */
export function listEpisodes(
  sql: Sql,
  sweep: number,
  query: EpisodeQuery,
): Promise<ListedEpisode[]> {
  const params: unknown[] = [sweep, query.after ?? '', query.limit];

  return sql.query(
    `select e.*, coalesce(a.calls, 0) as calls, coalesce(a.questions, 0) as questions,
       coalesce(a.invalid, 0) as invalid, coalesce(a.seq, 0) as applied, a.parked,
       ${CONDITIONS.tabled} as tabled
     ${chosen(query, params)} and e.episode > $2 order by e.episode limit $3`,
    params,
  );
}

/** Small enough to be held for every episode of a sweep at once. */
export interface BriefEpisode extends Pick<
  ListedEpisode,
  'id' | 'episode' | 'cell' | 'item' | 'seed' | 'status' | 'calls' | 'invalid'
> {
  rounds: number;
}

export function briefEpisodes(
  sql: Sql,
  sweep: number,
  choice: EpisodeChoice,
): Promise<BriefEpisode[]> {
  const params: unknown[] = [sweep];
  return sql.query(
    `select e.id, e.episode, e.cell, e.item, e.seed, e.status, e.round as rounds,
       coalesce(a.calls, 0) as calls, coalesce(a.invalid, 0) as invalid
     ${chosen(choice, params)}`,
    params,
  );
}

/** A version changes with every write to its episode's rows, a rebuild's too. */
export function rowVersions(
  sql: Sql,
  sweep: number,
  choice: EpisodeChoice,
): Promise<{ episode: string; version: string }[]> {
  const params: unknown[] = [sweep];
  return sql.query(`select e.episode, a.xmin::text as version ${chosen(choice, params)}`, params);
}

/** Of each of these episodes, the first text that holds what is searched for. */
export function textsFound(
  sql: Sql,
  sweep: number,
  episodes: string[],
  search: TextSearch,
): Promise<{ episode: string; text: string | null }[]> {
  const params: unknown[] = [sweep];
  return sql.query(
    `select e.episode, ${firstHolding(search, params)} as text ${chosen({ episodes }, params)}`,
    params,
  );
}

/** An aggregate of a measure's column over the rows of episode `e`. Adds to `params`. */
function aggregated(
  study: Study,
  measure: Measure,
  params: unknown[],
  aggregate = (value: string): string => `avg(${value})`,
): string {
  const { table, column } = measure;
  const cast = study.tables[table]?.columns[column] === 'boolean' ? '::integer' : '';
  return `(select ${aggregate(`t.${quoted(column)}${cast}`)} ${selected(study, measure, params)})`;
}

/** The mean of a measure's rows in each chosen episode, whatever its `given` says. */
export function episodeMeans(
  sql: Sql,
  sweep: number,
  study: Study,
  measure: Measure,
  choice: EpisodeChoice,
): Promise<{ episode: string; item: string | null; value: number | null }[]> {
  const params: unknown[] = [sweep];
  return sql.query(
    `select e.episode, e.item, ${aggregated(study, measure, params)}::double precision as value
     ${chosen(choice, params)}`,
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

/** The episodes that are `ruledOut` have no headline value, whatever their rows say. */
export function tallyCells(
  sql: Sql,
  sweep: number,
  study: Study,
  headline: Measure | undefined,
  ruledOut: string[],
): Promise<CellTally[]> {
  const params: unknown[] = [sweep];
  const meanOf = (otherwise: string, aggregate?: (value: string) => string): string => {
    if (!headline) return 'null';

    const value = `case when e.episode = any($${params.push(ruledOut)}) then ${otherwise}
      else ${aggregated(study, headline, params, aggregate)} end`;
    return `(avg(${value}) filter (where ${CONDITIONS.tabled}))::double precision`;
  };

  return sql.query(
    `select e.cell, count(*) as episodes,
       count(*) filter (where ${CONDITIONS.tabled}) as completed,
       count(*) filter (where ${CONDITIONS.failed}) as failed,
       coalesce(sum(a.questions), 0) as questions, coalesce(sum(a.invalid), 0) as invalid,
       ${meanOf('null')} as mean,
       ${meanOf('0', (value) => `count(${value})::numeric / greatest(count(*), 1)`)} as coverage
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
