import { max, rollup } from 'd3-array';
import type { Value } from '../core/values/table.js';
import type { AnalysisTable } from '../core/views/analysis.js';
import { headerOf } from './headers.js';

export const MISSING = 'n/a';
export const MISSING_MEANS = `${MISSING}: the data cannot give this value, or it does not apply.`;

/** `p_blocked`, `spearman_p`, `q`: shown to three significant digits, however small. */
const P_VALUE = /(^|_)[pq](_|$)/;

export interface FormattedColumn {
  name: string;
  header: string;
  numeric: boolean;
  /** Null is a missing value. */
  cells: (string | null)[];
}

/** A table's values rounded for reading, with the same decimals down a column. */
export function formatColumns({
  columns,
  rows,
  headers,
}: Pick<AnalysisTable, 'columns' | 'rows' | 'headers'>): FormattedColumn[] {
  return Object.entries(columns).map(([name, type]) => {
    const values = rows.map((row) => (Object.hasOwn(row, name) ? (row[name] ?? null) : null));
    // Each measure has its own scale, and so its own decimals.
    const formats = rollup(
      rows.keys(),
      (own) => {
        const numbers = own.map((at) => values[at]).filter((value) => typeof value === 'number');
        return P_VALUE.test(name) && type === 'number'
          ? formatP
          : alignedFormat(numbers.filter(Number.isFinite));
      },
      (at) => rows[at]?.measure,
    );

    const format = (value: Value, at: number): string | null => {
      const formatNumber = formats.get(rows[at]?.measure) ?? String;
      if (typeof value === 'boolean') return value ? 'yes' : 'no';
      if (typeof value !== 'number') return value;
      return Number.isFinite(value) ? formatNumber(value) : null;
    };
    return {
      name,
      header: headerOf({ headers }, name),
      numeric: type === 'number' || type === 'integer',
      cells: values.map(format),
    };
  });
}

function formatP(p: number): string {
  return p !== 0 && Math.abs(p) < 1e-4 ? p.toExponential(1) : p.toPrecision(3);
}

function alignedFormat(numbers: number[]): (value: number) => string {
  const largest = max(numbers, Math.abs) ?? 0;
  const most = Math.min(3, Math.max(1, 3 - Math.floor(Math.log10(largest))));
  // Values that need few decimals may be parameters, which rounding must not merge.
  const needed = [0, 1, 2, 3, 4].find((digits) =>
    numbers.every((value) => Number(value.toFixed(digits)) === value),
  );
  const digits = needed ?? most;
  const fixed = new Intl.NumberFormat('en-US', {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: 'negative',
    useGrouping: largest >= 1e4,
  });

  return (value) => {
    const size = Math.abs(value);
    // A small value must not read as 0, unless it is rounding error.
    const hidden = size < 10 ** -digits && size > 1e-12 * Math.max(1, largest);
    if (!hidden) return fixed.format(value);
    return size < 1e-4 ? value.toExponential(1) : value.toPrecision(2);
  };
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
