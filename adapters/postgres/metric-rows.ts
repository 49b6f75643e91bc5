import { group } from 'd3-array';
import type { Study } from '../../core/study/study.js';
import type { Filter } from '../../core/study/view.js';
import { chunked } from '../../core/values/chunked.js';
import type { Row, Value } from '../../core/values/table.js';
import { quoted, type Sql } from './database.js';
import { shapesOf, SQL_TYPES, tableName, type TableShape } from './metric-schema.js';
import { readPage, type Page } from './read-page.js';

/** How many episodes' rows are read at once, if they fit a page. */
const EPISODES = 50;
const ROWS = 100_000;
/** In one statement. PGlite never gives back the memory that its largest one took. */
const ROWS_WRITTEN = 2000;

/** One metric table of one sweep. */
export interface TableRef {
  study: Study;
  sweep: string;
  table: string;
  /** Only the rows with these values. */
  where?: Row | undefined;
}

function partsOf({
  study,
  table,
}: TableRef): TableShape & { from: string; list: string; order: string } {
  const shape = shapesOf(study).get(table);
  if (!shape) throw new Error(`${study.name} has no table "${table}"`);

  return {
    ...shape,
    from: tableName(study, table),
    list: ['episode', ...Object.keys(shape.columns)].map(quoted).join(', '),
    order: ['episode', ...shape.key].map(quoted).join(', '),
  };
}

/** No two of `rows` may share a key. Each has its `episode`. */
export async function upsertRows(sql: Sql, ref: TableRef, rows: Row[]): Promise<void> {
  const { from, list, order, columns } = partsOf(ref);
  const names = Object.keys(columns).map(quoted);
  const typed = Object.entries(columns).map(([name, type]) => `${quoted(name)} ${SQL_TYPES[type]}`);

  for (const chunk of chunked(rows, ROWS_WRITTEN))
    await sql.query(
      `insert into ${from} (sweep, ${list})
     select $1, * from jsonb_to_recordset($2::text::jsonb) as r(episode text, ${typed.join(', ')})
     on conflict (sweep, ${order}) do update
     set ${names.map((name) => `${name} = excluded.${name}`).join(', ')}`,
      [ref.sweep, JSON.stringify(chunk)],
    );
}

/** The next rows in key order, of all episodes or of some. `after` is a row's `keyOf`, or empty to start. */
export function rowsAfter(
  sql: Sql,
  ref: TableRef,
  after: Value[],
  limit: number,
  episodes?: string[],
): Promise<Page<Row>> {
  const { from, list, order, columns } = partsOf(ref);
  const params: unknown[] = [ref.sweep];
  const mark = (value: unknown): string => `$${params.push(value)}`;
  const tests = [
    'sweep = $1',
    ...Object.entries(ref.where ?? {}).map(
      ([column, value]) => `${quoted(column)} = ${mark(value)}`,
    ),
    episodes && `episode = any(${mark(episodes)})`,
    after.length > 0 && `(${order}) > (${after.map(mark).join(', ')})`,
  ];

  return readPage<Row>(sql, {
    columns: list,
    from: `${from} where ${tests.filter(Boolean).join(' and ')}`,
    params,
    order,
    limit,
    texts: Object.keys(columns).filter((name) => columns[name] === 'text'),
  });
}

/** The stored rows that have the episodes and keys of these, in their order. */
export function rowsWithKeys(sql: Sql, ref: TableRef, rows: Row[]): Promise<Row[]> {
  const { from, list, order, ...shape } = partsOf(ref);
  const key = ['episode', ...shape.key];
  const typed = key.map((name) => `${quoted(name)} ${SQL_TYPES[shape.columns[name] ?? 'text']}`);
  const wanted = rows.map((row) => Object.fromEntries(key.map((name) => [name, row[name]])));

  return sql.query(
    `select found.*
     from rows from (json_to_recordset($2::text::json) as (${typed.join(', ')})) with ordinality as w,
       lateral (select ${list} from ${from}
         where sweep = $1 and (${order}) = (${key.map((name) => `w.${quoted(name)}`).join(', ')}) offset 0) as found
     order by w.ordinality`,
    [ref.sweep, JSON.stringify(wanted)],
  );
}

/** The rows that any of a sweep's episodes has, each once. */
export function distinctRows(sql: Sql, ref: TableRef): Promise<Row[]> {
  const { from, columns } = partsOf(ref);
  const list = Object.keys(columns).filter((name) => name !== 'episode');
  return sql.query(`select distinct ${list.map(quoted).join(', ')} from ${from} where sweep = $1`, [
    ref.sweep,
  ]);
}

export function keyOf(row: Row, { key }: TableShape): Value[] {
  return ['episode', ...key].map((column) => row[column] ?? null);
}

/** One episode's rows in key order, a page at a time. */
export async function* rowPages(sql: Sql, ref: TableRef, episode: string): AsyncGenerator<Row[]> {
  for (let after: Value[] = []; ;) {
    const { rows, full } = await rowsAfter(sql, ref, after, ROWS, [episode]);
    yield rows;

    const last = rows.at(-1);
    if (!full || !last) return;
    after = keyOf(last, partsOf(ref));
  }
}

/** The rows of each episode in turn. It holds a page of them, or one episode's if that is more. */
export async function* rowsByEpisode(
  sql: Sql,
  ref: TableRef,
  episodes: string[],
): AsyncGenerator<Row[], undefined> {
  let done = 0;

  for (let size = EPISODES; size > 1 && done < episodes.length;) {
    const batch = episodes.slice(done, done + size);
    const { rows, full } = await rowsAfter(sql, ref, [], ROWS, batch);
    if (full) {
      size = Math.floor(size / 3);
      continue;
    }
    const byEpisode = group(rows, ({ episode }) => episode);
    yield* batch.map((episode) => byEpisode.get(episode) ?? []);
    done += batch.length;
  }

  for (const episode of episodes.slice(done)) {
    const pages: Row[][] = [];
    for await (const page of rowPages(sql, ref, episode)) pages.push(page);
    yield pages.flat();
  }
}

/** The `from` and `where` of a selection's rows for episode `e` of sweep `s`. Adds to `params`. */
export function selected(
  study: Study,
  { table, where = {}, unless = {} }: Filter,
  params: unknown[],
): string {
  const compared = (values: Row, operator: string): string[] =>
    Object.entries(values).map(
      ([column, value]) => `and t.${quoted(column)} ${operator} $${params.push(value)}`,
    );
  const tests = [
    ...compared(where, 'is not distinct from'),
    ...compared(unless, 'is distinct from'),
  ];
  return `from ${tableName(study, table)} t
    where t.sweep = s.name and t.episode = e.episode ${tests.join(' ')}`;
}
