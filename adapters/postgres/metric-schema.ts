import { tablesOf } from '../../core/events/projection.js';
import type { Study } from '../../core/study/study.js';
import { canonical } from '../../core/values/hash.js';
import type { Columns, ColumnType } from '../../core/values/table.js';
import { LOCKS, quoted, type Sql } from './database.js';
import { ensureSchema } from './ensure-schema.js';

export const SQL_TYPES: Record<ColumnType, string> = {
  // Byte order, so that every server sorts rows alike.
  text: 'text collate "C"',
  integer: 'integer',
  number: 'double precision',
  boolean: 'boolean',
};

/** Tells Murmur's tables from those that users keep beside them. */
const MARK = 'Projected by Murmur from its log';

export interface TableShape {
  columns: Columns;
  key: string[];
}

const EPISODES: TableShape = {
  columns: {
    item: 'text',
    seed: 'integer',
    status: 'text',
    calls: 'integer',
    invalid: 'integer',
    cell: 'text',
  },
  key: [],
};

/** Every table that a study's sweeps have, without the leading `sweep` and `episode`. */
export function shapesOf(study: Study): Map<string, TableShape> {
  return new Map([['episodes', EPISODES], ...Object.entries(tablesOf(study))]);
}

/** Each study has a schema: `network_games.welfare`. */
function schemaOf(study: string): string {
  return study.replaceAll('-', '_');
}

export function tableName(study: Study, table: string): string {
  return `${quoted(schemaOf(study.name))}.${quoted(table)}`;
}

async function existingColumns(
  sql: Sql,
  study: string,
): Promise<Map<string, Record<string, string>>> {
  const rows = await sql.query<{ name: string; columns: Record<string, string> }>(
    `select c.relname as name, json_object_agg(a.attname, format_type(a.atttypid, null)) as columns
     from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
     where c.relnamespace = to_regnamespace($1) and c.relkind in ('r', 'v') group by c.relname`,
    [quoted(schemaOf(study))],
  );
  return new Map(rows.map(({ name, columns }) => [name, columns]));
}

/** The tables that are missing, or whose columns are not those that the study declares. */
export async function faultyTables(sql: Sql, study: Study): Promise<string[]> {
  const existing = await existingColumns(sql, study.name);

  return [...shapesOf(study)]
    .filter(([name, { columns }]) => {
      const declared = Object.entries<ColumnType>({
        sweep: 'text',
        episode: 'text',
        ...columns,
      }).map(([column, type]) => [column, type === 'text' ? type : SQL_TYPES[type]]);
      return canonical(existing.get(name)) !== canonical(Object.fromEntries(declared));
    })
    .map(([name]) => name);
}

export async function lockSchema(sql: Sql): Promise<void> {
  await sql.query('select pg_advisory_xact_lock($1, 0)', [LOCKS.schema]);
}

/** Makes these tables afresh, and empty. */
export async function createTables(sql: Sql, study: Study, names: string[]): Promise<void> {
  await ensureSchema(sql, schemaOf(study.name));

  for (const [name, { columns, key }] of shapesOf(study)) {
    if (!names.includes(name)) continue;
    await sql.script(
      name === 'episodes' ? episodesView(study) : table(study, name, { columns, key }),
    );
  }
}

function table(study: Study, name: string, { columns, key }: TableShape): string {
  const declared = Object.entries(columns).map(([c, type]) => `${quoted(c)} ${SQL_TYPES[type]}`);

  return `
    drop table if exists ${tableName(study, name)};
    create table ${tableName(study, name)} (
      sweep ${SQL_TYPES.text}, episode ${SQL_TYPES.text}, ${declared.join(', ')},
      primary key (${['sweep', 'episode', ...key].map(quoted).join(', ')}));
    comment on table ${tableName(study, name)} is '${MARK}'`;
}

/** A view, since an episode that has not started has no event of its own. */
function episodesView(study: Study): string {
  return `
    create or replace view ${tableName(study, 'episodes')} as
    select s.name as sweep, e.episode, e.item, e.seed,
      case when a.parked is not null then 'parked'
        when e.status = 'completed' and a.completed is not true then 'pending'
        else e.status end as status,
      coalesce(a.calls, 0) as calls, coalesce(a.invalid, 0) as invalid, e.cell
    from murmur.sweeps s
    join murmur.episodes e on e.sweep = s.id
    left join murmur.applied a on a.stream = e.id
    where s.study = '${study.name.replaceAll("'", "''")}'`;
}

/** Deletes a sweep's rows from every table there is, also of a study that is no longer loaded. */
export async function deleteMetricRows(
  sql: Sql,
  sweep: { name: string; study: string },
): Promise<void> {
  const tables = await sql.query<{ name: string }>(
    `select oid::regclass::text as name from pg_class
     where relnamespace = to_regnamespace($1) and relkind = 'r'
       and obj_description(oid, 'pg_class') = $2`,
    [quoted(schemaOf(sweep.study)), MARK],
  );
  for (const { name } of tables)
    await sql.query(`delete from ${name} where sweep = $1`, [sweep.name]);
}
