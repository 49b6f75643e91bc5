import { join } from 'node:path';
import { openPglite } from '../../adapters/postgres/pglite.js';
import type { Arena } from './arena.js';

/** Every table of an embedded folder's log and of the study, with its indexes. */
export async function storedBytes({ folder }: Arena): Promise<number> {
  const db = await openPglite(join(folder, 'home', 'postgres'));

  const [row] = await db
    .query<{ bytes: number }>(
      `select sum(pg_total_relation_size(oid))::bigint as bytes from pg_class
       where relkind = 'r' and relnamespace::regnamespace::text in ('murmur', 'network_games', 'protocol', 'python')`,
    )
    .finally(db.close);
  return row?.bytes ?? NaN;
}
