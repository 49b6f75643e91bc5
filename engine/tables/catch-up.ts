import { moveProjected } from '../../adapters/postgres/applied.js';
import { commitsAfter } from '../../adapters/postgres/commits.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import type { Context } from '../context.js';
import { applyEvents } from './apply.js';

const COMMITS = 200;

/** Projects the next stretch of a sweep straight from the log. Says whether a full one was waiting. */
export async function projectFromLog(context: Context, sweep: SweepRow): Promise<boolean> {
  const { id, projected_position } = sweep;
  const { rows: commits, full } = await commitsAfter(context.db, id, projected_position, COMMITS);
  await applyEvents(context, sweep, commits);

  // Behind, yet at the end: a rebuild reset the tables under this cursor, so it starts over.
  await moveProjected(context.db, sweep.id, commits.at(-1)?.position ?? 0);
  return full;
}

/** Projects from the log until the tables hold all that the sweep had when this began. */
export async function catchUp(context: Context, creation: string): Promise<void> {
  let sweep = await findSweep(context.db, 'creation', creation);
  const goal = sweep?.position ?? 0;

  // Projectors may be counting later events meanwhile, so the count alone does not tell.
  const isThere = ({ projected, projected_position, position }: SweepRow): boolean =>
    projected >= position || Math.min(projected, projected_position) >= goal;

  for (let restarts = 0; sweep && !isThere(sweep);) {
    if (sweep.projected_position >= sweep.position && ++restarts > 2) {
      throw new Error(
        `the log of sweep "${sweep.name}" lacks events; run "murmur verify ${sweep.name}"`,
      );
    }
    await projectFromLog(context, sweep);
    sweep = await findSweep(context.db, 'creation', creation);
  }
}
