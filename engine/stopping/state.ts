import { pendingOf, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { hasStopped } from '../../core/sweep/looks.js';
import type { Stopping } from '../../core/sweep/stop.js';
import type { Context } from '../context.js';

/** Undefined without `stop`, which is known without reading the definition. */
export async function stoppingOf(context: Context, sweep: SweepRow): Promise<Stopping | undefined> {
  return sweep.stops ? (await context.definitionOf(sweep)).stop : undefined;
}

/** A look waits for failed episodes, until they are retried or given up. */
export async function isLookDue(context: Context, sweep: SweepRow): Promise<boolean> {
  if (pendingOf(sweep) + sweep.failed > 0) return false;

  const stop = await stoppingOf(context, sweep);
  return stop !== undefined && !hasStopped(stop);
}

/** Whether a runner has anything to do: an episode to play, or a look to take. */
export async function hasWorkLeft(context: Context, sweep: SweepRow): Promise<boolean> {
  return pendingOf(sweep) > 0 || isLookDue(context, sweep);
}
