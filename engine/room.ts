import { bytesText } from '../core/values/text.js';
import type { Context } from './context.js';

/** Postgres also writes rows to its own log, at about this many times their size, up to its limit. */
const WRITE_AHEAD = { factor: 1.3, most: 2 ** 30 };

/** Says so, as a predicate, if the disk cannot take this many more bytes of rows. */
export async function lackOfRoom(
  { spareBytes }: Context,
  bytes: number,
): Promise<string | undefined> {
  const spare = (await spareBytes?.()) ?? Infinity;
  const needed = bytes + Math.min(WRITE_AHEAD.factor * bytes, WRITE_AHEAD.most);
  if (needed <= spare) return undefined;

  return `needs ${bytesText(needed)} of disk while it is written, and ${bytesText(spare)} are free beyond the folder's reserve`;
}
