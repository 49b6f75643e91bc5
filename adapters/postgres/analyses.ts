import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Report } from '../../core/views/report.js';
import type { Sql } from './database.js';

/** How many of a sweep's latest analyses are kept. */
const KEPT = 8;

/** Changes with every write to these sweeps' metric tables, also with a rebuild that ends where it began. */
export function tableVersions(sql: Sql, sweeps: number[]): Promise<{ version: string }[]> {
  return sql.query(
    `select concat_ws(':', sweep, xmin, events, position) as version from murmur.projected
     where sweep = any($1) order by sweep`,
    [sweeps],
  );
}

export async function findAnalysis(
  sql: Sql,
  sweep: number,
  key: string,
): Promise<Report | undefined> {
  const [row] = await sql.query<{ result: Buffer }>(
    'select result from murmur.analyses where sweep = $1 and key = $2',
    [sweep, key],
  );
  return row && JSON.parse(String(await promisify(gunzip)(row.result)));
}

/** Keeps a report with the first of its `sources`, unless one of them has been removed. */
export async function saveAnalysis(
  sql: Sql,
  sources: number[],
  key: string,
  report: Report,
): Promise<void> {
  await sql.query(
    `with dropped as (
       delete from murmur.analyses where sweep = $1 and key in (
         select key from murmur.analyses where sweep = $1 order by time desc offset ${KEPT - 1}))
     insert into murmur.analyses (sweep, sources, key, result)
     select $1, $2, $3, $4
     where $2::integer[] <@ array(select id from murmur.sweeps where id = any($2) for key share)
     on conflict do nothing`,
    [sources[0], sources, key, await promisify(gzip)(JSON.stringify(report))],
  );
}
