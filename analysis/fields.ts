// Columns that many tables have.
import { FEWEST_CLUSTERS, type Interval } from '../stats/bootstrap.js';
import type { Comparison, Level } from './compare.js';
import type { Fields, Result } from './table.js';

export type Mean = Pick<Level, 'mean' | 'interval'>;

export const ADJUSTED: Fields<Result> = {
  p_adjusted: ({ claim }, verdictOf) => claim && verdictOf(claim).adjusted,
};

export const COMPARED: Fields<Result & { comparison: Comparison }> = {
  n: ['integer', ({ comparison }) => comparison.n],
  difference: ({ comparison }) => comparison.difference,
  ...ends(({ comparison }) => comparison.interval()),
  p: ({ comparison }) => comparison.p,
  ...ADJUSTED,
};

/** For what is slow to work out, and fills several columns. */
export function once<T extends object, R>(of: (result: T) => R): (result: T) => R {
  const known = new WeakMap<T, { found: R }>();

  return (result) => {
    const entry = known.get(result) ?? { found: of(result) };
    known.set(result, entry);
    return entry.found;
  };
}

export function ends<T>(of: (result: T) => Interval | null | undefined, prefix = ''): Fields<T> {
  return { [`${prefix}low`]: (it) => of(it)?.low, [`${prefix}high`]: (it) => of(it)?.high };
}

/** Where enough clusters all differ by the same amount, the interval is that point. */
function asMean(found: Mean | Comparison | undefined): Mean | undefined {
  if (!found || 'mean' in found) return found;

  const { difference: mean, clusters } = found;
  const point = mean !== null && clusters >= FEWEST_CLUSTERS ? { low: mean, high: mean } : null;
  return { mean, interval: found.interval() ?? point };
}

/** The columns NAME, NAME_low and NAME_high, for a mean or a difference with its 95% interval. */
export function estimate<T extends object>(
  name: string,
  of: (result: T) => Mean | Comparison | undefined,
): Fields<T> {
  const found = once((result: T) => asMean(of(result)));
  return { [name]: (it) => found(it)?.mean, ...ends((it: T) => found(it)?.interval, `${name}_`) };
}
