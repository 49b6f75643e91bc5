import type { ReplyCount } from '../../core/replies/reply-counts.js';
import type { Sql } from './database.js';

/** `appendToEpisodes` keeps these. */
export function replyCountsOf(sql: Sql, sweep: number): Promise<ReplyCount[]> {
  return sql.query(
    `select model, purpose, replies, unreadable, cut, refused, split
     from murmur.reply_counts where sweep = $1 order by model, purpose`,
    [sweep],
  );
}
