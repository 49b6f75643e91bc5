import type { Study } from '../../core/study/study.js';
import type { Sql } from './database.js';
import { shapesOf, tableName } from './metric-schema.js';

/** From the study's table that has an `agent` and a `role`. An agent whose role changes has none. */
export async function agentRoles(
  sql: Sql,
  study: Study,
  sweep: string,
  episodes: string[],
): Promise<{ episode: string; agent: number; role: string }[]> {
  const [table] =
    [...shapesOf(study)].find(([, { columns }]) => columns.agent && columns.role) ?? [];
  if (!table) return [];

  return sql.query(
    `select episode, agent, min(role::text) as role from ${tableName(study, table)}
     where sweep = $1 and episode = any($2)
     group by episode, agent having count(distinct role) = 1`,
    [sweep, episodes],
  );
}
