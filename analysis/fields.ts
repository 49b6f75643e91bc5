// How a table's columns are read from its results, and the columns that many tables have.
import type { Claim, VerdictOf } from '../core/study/claim.js';
import type { Tally } from '../core/study/unit.js';
import type { ColumnType, Row, Value } from '../core/values/table.js';
import { benjaminiHochberg } from '../stats/benjamini-hochberg.js';
import { FEWEST_CLUSTERS, type Interval } from '../stats/bootstrap.js';
import type { Comparison } from './compare.js';
import { faultShares } from './health.js';
import type { Level } from './level.js';

/** What a row of a table is about. */
export interface Result {
  labels: Row;
  claim?: Claim | undefined;
}

export type Read<T> = (result: T, verdictOf: VerdictOf) => Value | undefined;
/** It holds numbers unless it names another type. A type alone reads the label of that name. */
export type Field<T> = Read<T> | [ColumnType, Read<T>] | ColumnType;
export type Fields<T> = Record<string, Field<T>>;

export type Mean = Pick<Level, 'mean' | 'interval'>;

export const adjustedP: Read<Result> = ({ claim }, verdictOf) => claim && verdictOf(claim).adjusted;

export const COMPARED: Fields<Result & { comparison: Comparison }> = {
  n: integer(({ comparison }) => comparison.n),
  difference: ({ comparison }) => comparison.difference,
  ...ends(({ comparison }) => comparison.interval()),
  p: ({ comparison }) => comparison.p,
  p_adjusted: adjustedP,
};

export function integer<T>(read: Read<T>): Field<T> {
  return ['integer', read];
}

/** Each fault's share among a result's replies. */
export function faultFields<T>(talliesOf: (result: T) => readonly Tally[]): Fields<T> {
  const names = Object.keys(faultShares([]));
  return Object.fromEntries(names.map((name) => [name, (it) => faultShares(talliesOf(it))[name]]));
}

/** The column q: Benjamini and Hochberg's correction of a p, over a table's results. */
export function falseDiscoveryRate<T>(results: T[], pOf: (result: T) => number | null): Read<T> {
  const corrected = benjaminiHochberg(results.map(pOf));
  return (result) => corrected[results.indexOf(result)];
}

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
