import { group } from 'd3-array';
import type { Random } from '../../../../core/values/random.js';
import { equal, identityOf, order } from '../compare.js';
import { spend } from '../meter.js';
import { asList, asNumber, finite, Missing, present, type Value } from '../value.js';

/** The entries that are not missing. */
export function known(list: Value): Value[] {
  return asList(list).filter((entry) => !(entry instanceof Missing));
}

/** Those that a sum or an order can use. */
export function usable(list: Value): Value[] {
  return known(list).filter((entry) => entry !== null);
}

export function nothing(name: string, list: Value): Missing {
  const lacking = asList(list).find((entry) => entry instanceof Missing);
  const explain = (): string =>
    lacking
      ? `${name} has no values, as ${lacking.explain()}`
      : `${name} has too few values; add | default(…), or test the list first`;
  return new Missing(explain, 'nothing');
}

export function total(numbers: number[]): number {
  return numbers.reduce((sum, number) => sum + number, 0);
}

/** A statistic that needs this many numbers. */
export function statistic(
  name: string,
  fewest: number,
  compute: (numbers: number[]) => number,
): (list: Value) => Value {
  return (list) => {
    const numbers = usable(list).map(asNumber);
    return numbers.length < fewest ? nothing(name, list) : finite(compute(numbers));
  };
}

export function median(numbers: number[]): number {
  spend(numbers.length * Math.log2(numbers.length));
  const sorted = numbers.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return total([sorted[Math.floor(middle)] ?? 0, sorted[Math.ceil(middle)] ?? 0]) / 2;
}

export function deviation(numbers: number[]): number {
  const mean = total(numbers) / numbers.length;
  return Math.sqrt(total(numbers.map((x) => (x - mean) * (x - mean))) / (numbers.length - 1));
}

/** The first entry with the lowest key, or with the highest. */
export function extreme(
  name: 'min' | 'max',
  list: Value,
  keyOf = (entry: Value): Value => entry,
): Value {
  const sign = name === 'min' ? 1 : -1;
  const entries = usable(list).filter((entry) => !(keyOf(entry) instanceof Missing));
  if (entries.length === 0) return nothing(name, list);

  return entries.reduce((best, entry) =>
    sign * order(keyOf(entry), keyOf(best)) < 0 ? entry : best,
  );
}

export function lengthOf(value: Value): number {
  return value instanceof Map ? value.size : known(value).length;
}

export function countOf(list: Value, value: Value): number {
  const wanted = present(value);
  return known(list).filter((entry) => equal(entry, wanted)).length;
}

export function modeOf(random: Random, list: Value): Value {
  const groups = [...group(known(list), identityOf).values()];
  const most = groups.reduce((size, { length }) => Math.max(size, length), 0);
  if (most === 0) return nothing('mode', list);

  return random.pick(groups.filter(({ length }) => length === most))[0] ?? null;
}
