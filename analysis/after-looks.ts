import { currentLook, hasStopped } from '../core/sweep/looks.js';
import type { Stopping } from '../core/sweep/stop.js';
import { counted } from '../core/values/text.js';
import { sequentialP } from '../stats/group-sequential.js';
import { ALPHA } from './alpha.js';
import type { Comparison } from './compare.js';

/** The chances that a finding has had beside this report. */
export interface Looks {
  stop?: Stopping | undefined;
  /** Earlier sizes at which the results could have been seen, with no plan for it. */
  unplanned?: number | undefined;
}

/** A p made to allow for the looks, if they ended the sweep. */
export function allowingFor(stop: Stopping | undefined, p: number | null): number | null {
  if (p === null || !stop || !hasStopped(stop)) return p;

  const boundaries = stop.at.map((seeds, look) => ({
    fraction: seeds / (stop.at.at(-1) ?? seeds),
    level: stop.levels[look] ?? 0,
  }));
  return sequentialP(p, boundaries, currentLook(stop).index, ALPHA);
}

/**
 * What a p is multiplied by after so many unplanned looks. The first report has spent the 5%, so the
 * later ones share one point more: a half, a sixth, a twelfth and so on. It stops at 100, since
 * sampled sign flips give no p much below 0.0005.
 */
export function priceOfLooks(looks: number): number {
  return looks === 0 ? 1 : Math.min(100, 5 * looks * (looks + 1));
}

/**
 * A primary test after looks. Its interval is Jennison and Turnbull's repeated one, at the look's own
 * level. Under a plan, it has no test until a look has ended the sweep.
 */
export function underLooks(comparison: Comparison, { stop, unplanned = 0 }: Looks): Comparison {
  if (!stop && unplanned === 0) return comparison;

  const level = (stop ? currentLook(stop).level : ALPHA) / priceOfLooks(unplanned);
  const widened = { ...comparison, interval: () => comparison.interval(1 - level) };
  if (!stop || hasStopped(stop)) return widened;

  const next = counted(currentLook(stop).seeds, 'seed');
  return {
    ...widened,
    p: null,
    obstacle: `it is tested only at the planned looks, and the next is at ${next}`,
  };
}
