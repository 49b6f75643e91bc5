import { max, range, sum } from 'd3-array';
import type { AnalysisTable } from '../core/views/analysis.js';
import { formatColumns, keyLength, MISSING, type FormattedColumn } from './format-columns.js';
import { textWidth } from './text-width.js';

/** In points: the line of a plain article, and the space on each side of a column. */
const LINE = 345;
export const MARGIN = 3;
/** In ems. Longer text wraps. */
export const WIDEST_TEXT = 14;
/** With the points that an em of Helvetica's measure takes in Computer Modern at that size. */
const SIZES = { footnotesize: 8.3, scriptsize: 7.7 };

/** How a table is set to fit the page. */
export interface Layout {
  size: string;
  /** Label columns that stand as a heading over their rows, to save their width. */
  headings: FormattedColumn[];
  /** One, unless the table is still too wide. Each starts with the other label columns. */
  parts: FormattedColumn[][];
  /** Text columns with one value throughout, which the caption gives. */
  constants: FormattedColumn[];
  /** Some columns are left to the CSV. */
  abridged: boolean;
}

export function emsOf(text: string | null, numeric = false): number {
  const shown = text ?? MISSING;
  return textWidth({ fontSize: 1 }, numeric ? shown.replaceAll('-', 'M') : shown);
}

export function widestCell({ cells, numeric }: FormattedColumn): number {
  return max(cells, (cell) => emsOf(cell, numeric)) ?? 0;
}

/** A header's words in lines no wider than its column, where they allow it. */
export function headerLines(column: FormattedColumn): string[] {
  const words = column.header.split(' ');
  const room = Math.max(
    Math.min(WIDEST_TEXT, widestCell(column)),
    ...words.map((word) => emsOf(word)),
  );

  return words.reduce<string[]>((lines, word) => {
    const longer = `${lines.at(-1)} ${word}`;
    return lines.length > 0 && emsOf(longer) <= room ? lines.with(-1, longer) : [...lines, word];
  }, []);
}

function fits(columns: FormattedColumn[], em: number): boolean {
  const ems = (column: FormattedColumn): number =>
    Math.max(
      Math.min(WIDEST_TEXT, widestCell(column)),
      ...headerLines(column).map((line) => emsOf(line)),
    );
  return sum(columns, (column) => em * ems(column) + 2 * MARGIN) - 2 * MARGIN <= LINE;
}

/** NAME_low and NAME_high, side by side, become one column. */
function withIntervals(table: AnalysisTable, columns: FormattedColumn[]): FormattedColumn[] {
  const closes = (low?: FormattedColumn, high?: FormattedColumn): boolean =>
    !!low?.numeric && /(^|_)low$/.test(low.name) && high?.name === low.name.replace(/low$/, 'high');

  return columns.flatMap((column, at) => {
    const next = columns[at + 1];
    if (closes(columns[at - 1], column)) return [];
    if (!closes(column, next)) return [column];

    const cells = column.cells.map((low, row) =>
      low === null ? null : `[${low}, ${next?.cells[row] ?? MISSING}]`,
    );
    return [
      {
        ...column,
        header: table.headers?.[column.name.replace(/low$/, 'interval')] ?? 'Interval',
        cells,
      },
    ];
  });
}

export function layoutOf(table: AnalysisTable): Layout {
  const all = formatColumns(table);
  const rows = table.rows.length;
  const key = new Set(all.slice(0, keyLength(all)).map(({ name }) => name));
  const isConstant = ({ numeric, cells }: FormattedColumn): boolean =>
    !numeric && new Set(cells).size === 1;

  const wide = !fits(withIntervals(table, all), SIZES.footnotesize);
  const kept = all.filter(
    (column) =>
      !wide ||
      ((column.cells.some((cell) => cell !== null) || rows === 0) &&
        (!table.main || key.has(column.name) || table.main.includes(column.name))),
  );
  // LaTeX refuses a table with no column.
  const constants = wide && !kept.every(isConstant) ? kept.filter(isConstant) : [];
  const columns = withIntervals(
    table,
    kept.filter((column) => !constants.includes(column)),
  );
  const labels = columns.filter(({ name }) => key.has(name));
  const common = { constants, abridged: kept.length < all.length };

  // As few headings as will do, and then the larger type.
  for (const count of range(Math.max(1, labels.length))) {
    for (const [size, em] of Object.entries(SIZES)) {
      const body = columns.slice(count);
      if (fits(body, em))
        return { ...common, size, headings: labels.slice(0, count), parts: [body] };
    }
  }

  const lead = labels.slice(-1);
  const parts: FormattedColumn[][] = [];
  for (const column of columns.slice(labels.length)) {
    const last = parts.at(-1);
    if (last && fits([...last, column], SIZES.scriptsize)) last.push(column);
    else parts.push([...lead, column]);
  }
  return {
    ...common,
    size: 'scriptsize',
    headings: labels.slice(0, -1),
    parts: parts.length > 0 ? parts : [lead],
  };
}
