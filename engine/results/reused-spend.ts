import { reusedUsageOf, usageOf } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { priced, type Spend } from '../../core/calls/spend.js';
import type { Context } from '../context.js';
import { scoresOf } from '../scores/stored.js';

/** What other sweeps paid for the replies that these and their scores copied. Those may be gone by now. */
export async function reusedSpend(
  { db, endpoints }: Context,
  sweeps: SweepRow[],
): Promise<Spend[]> {
  const ids: number[] = [];
  for (const sweep of sweeps)
    ids.push(sweep.id, ...(await scoresOf(db, sweep)).map((score) => score.sweep.id));

  // Only the replies themselves tell, so they are read only if any is a copy.
  const usage = await Promise.all(ids.map((id) => usageOf(db, id)));
  return usage.flat().some(({ reused }) => reused > 0)
    ? priced(endpoints, await reusedUsageOf(db, ids))
    : [];
}
