import { counted } from '../values/text.js';
import type { Stopping, StopPlan } from './stop.js';

/** Whether a look has ended the sweep. */
export function hasStopped({ looks }: Stopping): boolean {
  return looks.some(({ decision }) => decision !== 'continue');
}

/** The look that ended the sweep, or else the one that it is playing toward. */
export function currentLook(stop: Stopping): { index: number; seeds: number; level: number } {
  const index = stop.looks.length - Number(hasStopped(stop));
  return { index, seeds: stop.at[index] ?? 0, level: stop.levels[index] ?? 0 };
}

export function hasStoppedEarly(stop: Stopping): boolean {
  return hasStopped(stop) && stop.looks.length < stop.at.length;
}

export function roundedP(p: number): string {
  return String(Number(p.toPrecision(2)));
}

/** `10 seeds (p ≤ 0.002), 20 seeds (p ≤ 0.0042)`. */
export function looksText({ at, levels }: StopPlan): string {
  return at
    .map((seeds, look) => `${counted(seeds, 'seed')} (p ≤ ${roundedP(levels[look] ?? 0)})`)
    .join(', ');
}

/** Where a sweep stands in its plan, as a sentence. */
export function stopText(stop: Stopping): string {
  const { index, seeds } = currentLook(stop);
  const look = `look ${index + 1} of ${stop.at.length}`;
  const most = `${seeds.toLocaleString('en-US')} of at most ${counted(stop.at.at(-1) ?? 0, 'seed')}`;

  if (!hasStopped(stop)) return `Playing up to ${look}, at ${most}.`;
  return stop.looks.at(-1)?.decision === 'settled'
    ? `Stopped at ${look}, with ${most}: the primary test is settled.`
    : `Played all ${counted(seeds, 'seed')}: no look settled the primary test.`;
}
