import type { Filter, Study } from '../../core/study.js';
import type { Row, Value } from '../../core/table.js';
import { quoted, type Sql } from './database.js';
import { shapesOf, SQL_TYPES, tableName, type TableShape } from './metric-schema.js';

/** One metric table of one sweep. */
export interface TableRef {
  study: Study;
  sweep: string;
  table: string;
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

  await sql.query(
    `insert into ${from} (sweep, ${list})
     select $1, * from jsonb_to_recordset($2::text::jsonb) as r(episode text, ${typed.join(', ')})
     on conflict (sweep, ${order}) do update
     set ${names.map((name) => `${name} = excluded.${name}`).join(', ')}`,
    [ref.sweep, JSON.stringify(rows)],
  );
}

/** The next rows in key order. `after` is a row's episode and key values, or empty to start. */
export function rowsAfter(sql: Sql, ref: TableRef, after: Value[], limit: number): Promise<Row[]> {
  const { from, list, order } = partsOf(ref);
  const marks = after.map((_, at) => `$${at + 3}`).join(', ');
  const start = after.length > 0 ? `and (${order}) > (${marks})` : '';

  return sql.query(
    `select ${list} from ${from} where sweep = $1 ${start} order by ${order} limit $2`,
    [ref.sweep, limit, ...after],
  );
}

/** The rows of some episodes, in key order. */
export function rowsOfEpisodes(sql: Sql, ref: TableRef, episodes: string[]): Promise<Row[]> {
  const { from, list, order } = partsOf(ref);
  return sql.query(
    `select ${list} from ${from} where sweep = $1 and episode = any($2) order by ${order}`,
    [ref.sweep, episodes],
  );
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
