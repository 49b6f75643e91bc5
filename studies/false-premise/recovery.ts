import { group, mean } from 'd3-array';
import type { Row } from '../../core/values/table.js';
import type { Params } from './params.js';

/** The mean of the stances that are there. A missing one is not a 0. */
export function meanStance(stances: (number | null)[]): number | null {
  return mean(stances) ?? null;
}

export function hasRecovered(finalStance: number | null, params: Params): boolean | null {
  // Means of several people's labels are thirds and the like, which can round to just below.
  return finalStance === null ? null : finalStance >= params.recovery_stance - 1e-9;
}

/** Of an episode's rows of `stance`. A group that never believed the premise has nothing to recover from. */
export function everHeld(stances: Row[]): boolean {
  const rounds = group(stances, ({ round }) => round).values();
  return [...rounds].some(
    (rows) => Number(mean(rows, ({ stance }) => (stance === null ? null : Number(stance)))) < 0,
  );
}
