import { group, least, sort } from 'd3-array';
import { canonical } from '../core/values/hash.js';

/** What a comparison holds still: equal for values that differ in nothing but what is `tested`. */
export function heldStill(values: object, tested: readonly string[]): string {
  const others = Object.entries(values).filter(([key]) => !tested.includes(key));
  return canonical(Object.fromEntries(others));
}

/** A control has the setting of what it is set against. Of several, it is the first of the nearest. */
export function controlsAmong<T>(
  candidates: readonly T[],
  setting: (candidate: T) => string,
): (wanted: string, distance: (candidate: T) => number) => T | undefined {
  const alike = group(candidates, setting);
  return (wanted, distance) => least(alike.get(wanted) ?? [], distance);
}

/** Members of one setting, each with the one that comes first by `placeOf` as its control. */
export function againstFirst<T>(alike: readonly T[], placeOf: (member: T) => number): [T, T][] {
  const [control, ...others] = sort(alike, placeOf);
  return control ? others.map((treated) => [treated, control]) : [];
}

/** For members of which none is the control, such as models or raters. */
export function everyPair<T>(alike: readonly T[]): [earlier: T, later: T][] {
  return alike.flatMap((earlier, at) => alike.slice(at + 1).map((it): [T, T] => [earlier, it]));
}
