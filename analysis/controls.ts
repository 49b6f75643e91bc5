import { group, least, sort } from 'd3-array';
import { canonical } from '../core/values/hash.js';
import type { Row } from '../core/values/table.js';

/** Equal for cells that differ in nothing but what is `tested`. */
export function heldStill(labels: Row, tested: readonly string[]): string {
  return canonical(Object.fromEntries(Object.entries(labels).filter(([it]) => !tested.includes(it))));
}

/**
 * A control has the same setting as what it is set against, which is all that the comparison holds
 * still. Of several such candidates it is the nearest, and of equally near ones the first.
 */
export function controlsAmong<T>(
  candidates: readonly T[],
  settingOf: (candidate: T) => string,
): (setting: string, distance: (candidate: T) => number) => T | undefined {
  const alike = group(candidates, settingOf);
  return (setting, distance) => least(alike.get(setting) ?? [], distance);
}

/** Members of one setting, each with the one that comes first by `placeOf` as its control. */
export function againstFirst<T>(
  alike: readonly T[],
  placeOf: (member: T) => number,
): [treated: T, control: T][] {
  const [control, ...others] = sort(alike, placeOf);
  return control ? others.map((treated) => [treated, control]) : [];
}

/** For members of which none is the control, such as models or raters. */
export function everyPair<T>(alike: readonly T[]): [earlier: T, later: T][] {
  return alike.flatMap((earlier, at) => alike.slice(at + 1).map((it): [T, T] => [earlier, it]));
}
