import { currentLook, hasStopped } from '../core/sweep/looks.js';
import type { Stopping } from '../core/sweep/stop.js';
import { counted } from '../core/values/text.js';
import { sequentialP } from '../stats/group-sequential.js';
import type { Comparison } from './compare.js';

/** A p made to allow for the looks, if they ended the sweep. */
export function allowingFor(stop: Stopping | undefined, p: number | null): number | null {
  if (p === null || !stop || !hasStopped(stop)) return p;

  const boundaries = stop.at.map((seeds, look) => ({
    fraction: seeds / (stop.at.at(-1) ?? seeds),
    level: stop.levels[look] ?? 0,
  }));
  return sequentialP(p, boundaries, currentLook(stop).index);
}

/**
 * A primary contrast under a plan of looks. Its interval is Jennison and Turnbull's repeated one,
 * at the look's own level. It has no test until a look has ended the sweep.
 */
export function underLooks(comparison: Comparison, stop: Stopping | undefined): Comparison {
  if (!stop) return comparison;

  const { seeds, level } = currentLook(stop);
  const widened = { ...comparison, interval: () => comparison.interval(1 - level) };
  if (hasStopped(stop)) return widened;

  const obstacle = `it is tested only at the planned looks, and the next is at ${counted(seeds, 'seed')}`;
  return { ...widened, p: null, obstacle };
}
