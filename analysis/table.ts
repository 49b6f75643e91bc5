import type { Columns, ColumnType, Row, Value } from '../core/values/table.js';
import type { AnalysisTable } from '../core/views/analysis.js';
import { FEWEST_CLUSTERS, type Interval } from '../stats/bootstrap.js';
import type { Comparison, Level } from './compare.js';

type Read<T> = (result: T) => Value | undefined;
/** How to read each column from a result. A column holds numbers unless it names another type. */
export type Fields<T> = Record<string, Read<T> | [ColumnType, Read<T>]>;

/** In `main`, an estimate's name stands for its interval too. */
export type About = Omit<AnalysisTable, 'columns' | 'rows' | 'warnings'> & { warnings?: string[] };

/** A table with a row for each result, led by its `labels`, whose types `leading` gives. */
export function tableOf<T extends { labels: Row }>(
  leading: Columns,
  results: readonly T[],
  { warnings = [], headers, main, ...about }: About,
  fields: Fields<T>,
): AnalysisTable {
  const typed = Object.entries(fields).map(([name, field]) => {
    const [type, read] = Array.isArray(field) ? field : (['number', field] as const);
    return { name, type, read };
  });
  const estimates = Object.keys(fields).filter((name) => `${name}_low` in fields);

  return {
    ...about,
    warnings,
    headers: {
      ...Object.fromEntries(estimates.map((it) => [`${it}_interval`, '95% CI'])),
      ...headers,
    },
    main: main?.flatMap((it) => (estimates.includes(it) ? [it, `${it}_low`, `${it}_high`] : it)),
    columns: { ...leading, ...Object.fromEntries(typed.map(({ name, type }) => [name, type])) },
    rows: results.map((result) => ({
      ...result.labels,
      ...Object.fromEntries(typed.map(({ name, read }) => [name, read(result) ?? null])),
    })),
  };
}

export type Mean = Pick<Level, 'mean' | 'interval'>;

/** Where enough clusters all differ by the same amount, the interval is that point. */
function meanOf(found: Mean | Comparison | undefined): Partial<Mean> {
  if (!found || 'mean' in found) return found ?? {};

  const { difference: mean, clusters } = found;
  const point: Interval | null =
    mean !== null && clusters >= FEWEST_CLUSTERS ? { low: mean, high: mean } : null;
  return { mean, interval: found.interval() ?? point };
}

/** The columns NAME, NAME_low and NAME_high, for a mean or a difference with its 95% interval. */
export function estimate<T extends object>(
  name: string,
  of: (result: T) => Mean | Comparison | undefined,
): Fields<T> {
  const found = new WeakMap<T, Partial<Mean>>();
  const once = (result: T): Partial<Mean> | undefined =>
    found.get(result) ?? found.set(result, meanOf(of(result))).get(result);

  return {
    [name]: (result) => once(result)?.mean,
    [`${name}_low`]: (result) => once(result)?.interval?.low,
    [`${name}_high`]: (result) => once(result)?.interval?.high,
  };
}
