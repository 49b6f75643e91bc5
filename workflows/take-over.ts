import { listSweeps, lockName } from '../adapters/postgres/sweeps.js';
import { liveWorkers } from '../adapters/postgres/workers.js';
import { chunked } from '../core/values/chunked.js';
import type { Context } from '../engine/context.js';
import { workflowIdOf, type TemporalRunner } from './runner.js';

const ENDED_AT_ONCE = 20;

/**
 * Ends the workflows of earlier versions, and starts their sweeps again from the log. Any number of
 * workers may do so at once. Returns how long to rest before looking again, since an earlier
 * release's API can still start one.
 *
 * It waits until every worker of an earlier version has left, and so has stored the replies that it
 * was owed. A paused sweep needs no care, as its new workflow finds nothing to run.
 */
export async function takeOver(
  { db, log, timing }: Pick<Context, 'db' | 'log' | 'timing'>,
  runner: TemporalRunner,
): Promise<number> {
  if ((await liveWorkers(db)).some(({ isEarlier }) => isEarlier)) return timing.renewal;

  const runs = await runner.earlierRuns();
  if (runs.length === 0) return timing.lease;

  const sweeps = new Map((await listSweeps(db)).map((sweep) => [workflowIdOf(sweep), sweep]));

  // The episodes go first, because their successors take their ids.
  const others = runs.filter(({ workflowId }) => !sweeps.has(workflowId));
  for (const some of chunked(others, ENDED_AT_ONCE)) await Promise.all(some.map(runner.end));

  for (const sweep of runs.flatMap(({ workflowId }) => sweeps.get(workflowId) ?? [])) {
    // Without the lock, a second worker could end the new workflow while that starts its children,
    // and Temporal may never run such a child.
    const isReplaced = await db.transaction(async (sql) => {
      await lockName(sql, sweep.name);
      return runner.replaceEarlier(sweep);
    });
    if (isReplaced) log.info({ sweep: sweep.name }, "took over an earlier release's sweep");
  }
  return timing.renewal;
}
