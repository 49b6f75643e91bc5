import type { ForkRequest } from '../../core/fork/request.js';
import { NotFoundError } from '../../core/input/errors.js';
import type { ForkPlan } from '../../core/views/fork-plan.js';
import type { Status } from '../../core/views/status.js';
import type { Murmur } from './connect.js';
import { expectModels, watchSweep, type Watching } from './run-sweep.js';

/** `onPlan` hears what the fork will cost, before its first call. */
export async function startFork(
  murmur: Murmur,
  sweep: string,
  request: ForkRequest,
  onPlan?: (plan: ForkPlan) => void,
): Promise<Status> {
  // Without its parent a fork has no plan, but it can still be resumed.
  const plan = await murmur.planFork(sweep, request).catch((error: unknown) => {
    if (!(error instanceof NotFoundError)) throw error;
  });

  if (plan) {
    onPlan?.(plan);
    await expectModels(murmur, plan.models);
  }
  return murmur.fork(sweep, request);
}

/** Starts or resumes a fork, as `murmur fork` does, and resolves with how it ended. */
export async function runFork(
  murmur: Murmur,
  sweep: string,
  request: ForkRequest,
  watching: Watching & { onPlan?(plan: ForkPlan): void } = {},
): Promise<Status> {
  return watchSweep(murmur, await startFork(murmur, sweep, request, watching.onPlan), watching);
}
