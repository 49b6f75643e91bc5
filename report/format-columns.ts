import { groups, max } from 'd3-array';
import type { Row, Value } from '../core/values/table.js';
import { P_VALUE, type AnalysisTable } from '../core/views/analysis.js';
import { headerOf } from './headers.js';

export const MISSING = 'n/a';
export const MISSING_MEANS = `${MISSING}: the data cannot give this value, or it does not apply.`;

/** The most decimals that a column is given. */
const MOST_DIGITS = 8;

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
    // Each measure has its own scale, and the finest decides.
    const numbers = groups(rows, ({ measure }) => measure).map(([, own]) =>
      own
        .flatMap((row) => family.map((it) => valueIn(row, it)))
        .filter((it) => typeof it === 'number')
        .filter(Number.isFinite),
    );
    const formatNumber = P_VALUE.test(name) && type === 'number' ? formatP : alignedFormat(numbers);

    const format = (value: Value): string | null => {
      if (typeof value === 'boolean') return value ? 'yes' : 'no';
      if (typeof value !== 'number') return value ?? (isReason(name) ? '' : null);
      return Number.isFinite(value) ? formatNumber(value) : null;
    };
    return {
      name,
      header: headerOf({ headers }, name),
      numeric: type === 'number' || type === 'integer',
      cells: rows.map((row) => format(valueIn(row, name))),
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

function alignedFormat(scales: number[][]): (value: number) => string {
  const digits = max(scales, digitsFor) ?? 0;
  return new Intl.NumberFormat('en-US', {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: 'negative',
    useGrouping: (max(scales.flat(), Math.abs) ?? 0) >= 1e4,
  }).format;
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
