import { extent, max, rollup } from 'd3-array';
import { P_VALUE } from '../core/values/p-value.js';
import type { Row, Value } from '../core/values/table.js';
import type { AnalysisTable } from '../core/views/analysis.js';
import { headerOf } from './headers.js';

export const MISSING = 'n/a';
export const MISSING_MEANS = `${MISSING}: the data cannot give this value, or it does not apply.`;

/** The most decimals that a column is given. */
const MOST_DIGITS = 8;
/** Scales that are more decimals apart than this keep their own. */
const MOST_APART = 2;

/** Each measure has a scale, and its slope has one along each axis. */
const scaleOf = (row: Row): string => `${row.measure}\n${'slope' in row ? row.axis : ''}`;

export interface FormattedColumn {
  name: string;
  header: string;
  numeric: boolean;
  /** Null is a missing value. */
  cells: (string | null)[];
}

/** The columns that share a precision: an estimate and the ends of its interval. */
function familyOf(name: string, names: string[]): string[] {
  const stem = name.replace(/_(low|high)$/, '');
  if (names.includes(`${stem}_low`)) return [stem, `${stem}_low`, `${stem}_high`];

  const plain = [names[names.indexOf('low') - 1] ?? '', 'low', 'high'];
  return plain.includes(name) ? plain : [name];
}

/** A table's values rounded for reading, with the same decimals down a column. */
export function formatColumns({
  columns,
  rows,
  headers,
}: Pick<AnalysisTable, 'columns' | 'rows' | 'headers'>): FormattedColumn[] {
  const valueIn = (row: Row, name: string): Value =>
    Object.hasOwn(row, name) ? (row[name] ?? null) : null;
  // Most verdicts need no reason.
  const isReason = (name: string): boolean => name === 'reason' && 'verdict' in columns;
  const shown = Object.entries(columns).filter(
    ([name]) => !isReason(name) || rows.some((row) => row.reason),
  );

  return shown.map(([name, type]) => {
    const family = type === 'number' ? familyOf(name, Object.keys(columns)) : [name];
    const numbers = rollup(
      rows,
      (own) =>
        own
          .flatMap((row) => family.map((it) => valueIn(row, it)))
          .filter((it) => typeof it === 'number')
          .filter(Number.isFinite),
      scaleOf,
    );
    const formats = alignedFormats(numbers);
    const isP = P_VALUE.test(name) && type === 'number';

    const format = (row: Row): string | null => {
      const value = valueIn(row, name);
      if (typeof value === 'boolean') return value ? 'yes' : 'no';
      if (typeof value !== 'number') return value ?? (isReason(name) ? '' : null);
      if (!Number.isFinite(value)) return null;
      return isP ? formatP(value) : (formats.get(scaleOf(row))?.format(value) ?? null);
    };
    return {
      name,
      header: headerOf({ headers }, name),
      numeric: type === 'number' || type === 'integer',
      cells: rows.map(format),
    };
  });
}

function formatP(p: number): string {
  return p < 0.001 ? '<0.001' : p.toFixed(3);
}

/** Three digits of the largest, unless fewer say it all. */
function digitsFor(numbers: number[]): number {
  const largest = max(numbers, Math.abs) ?? 0;
  // Values that need few decimals may be parameters, which rounding must not merge.
  const needed = [0, 1, 2, 3, 4].find((digits) =>
    numbers.every((value) => Number(value.toFixed(digits)) === value),
  );
  if (needed !== undefined) return needed;
  return largest < 1e-12
    ? 0
    : Math.min(MOST_DIGITS, Math.max(1, 2 - Math.floor(Math.log10(largest))));
}

/** By scale. The finest decides for all, unless they lie far apart. */
function alignedFormats(scales: Map<string, number[]>): Map<string, Intl.NumberFormat> {
  const [fewest = 0, most = 0] = extent(scales.values(), digitsFor);
  const useGrouping = (max([...scales.values()].flat(), Math.abs) ?? 0) >= 1e4;

  return new Map(
    Array.from(scales, ([scale, numbers]) => {
      const digits = most - fewest > MOST_APART ? digitsFor(numbers) : most;
      const fixed = { minimumFractionDigits: digits, maximumFractionDigits: digits };
      return [
        scale,
        new Intl.NumberFormat('en-US', { ...fixed, signDisplay: 'negative', useGrouping }),
      ];
    }),
  );
}

/** How many leading columns it takes to tell the rows apart. */
export function keyLength(columns: FormattedColumn[]): number {
  let keys = (columns[0]?.cells ?? []).map(() => '');

  for (const [index, { cells }] of columns.entries()) {
    keys = keys.map((key, row) => key + JSON.stringify(cells[row]));
    if (new Set(keys).size === keys.length) return index + 1;
  }
  return columns.length;
}
