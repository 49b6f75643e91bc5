import type { Sql } from './database.js';

/** A longer gap between two commits is a sweep that was left, and not a slow round. */
const LONGEST_GAP = '15 minutes';

/** The seconds that a sweep has spent playing, without the waits that a resume or an extension ended. */
export async function playingSecondsOf(sql: Sql, sweep: number): Promise<number> {
  const [row] = await sql.query<{ seconds: number | null }>(
    `select extract(epoch from sum(gap))::double precision as seconds
     from (select stream, time - lag(time) over (order by position) as gap
           from murmur.commits where sweep = $1) commits
     where stream > 0 and gap < $2::text::interval`,
    [sweep, LONGEST_GAP],
  );
  return Math.max(0, row?.seconds ?? 0);
}
