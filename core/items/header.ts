import { mode } from 'd3-array';
import { InputError } from '../input/errors.js';
import { excerpt } from '../values/text.js';
import { isBlank, nameKey } from './cell.js';
import type { DataFile } from './data-file.js';

export type Grid = Extract<DataFile, { kind: 'grid' }>;
export type NumberedRecord = Extract<DataFile, { kind: 'records' }>['rows'][number];

/** A title and notes may take this many rows above the header. */
const MOST_TITLE_ROWS = 30;

/** The number of cells up to the last filled one. */
export function extent(cells: unknown[]): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}

function filledCells({ cells }: Grid['rows'][number]): number {
  return cells.filter((cell) => !isBlank(cell)).length;
}

/** The index of the row near the top that has the most known names, if one has two or more. */
export function namedHeader({ rows }: Grid, known: string[]): number | undefined {
  const keys = new Set(known.map(nameKey));
  const top = rows.slice(0, MOST_TITLE_ROWS + 1);

  const scores = top.map((row, at) => {
    // Below a row as full as itself, this is data: "input" and "label" can be options too.
    if (top.slice(0, at).some((above) => filledCells(above) >= filledCells(row))) return 0;

    const found = row.cells.map((cell) => nameKey(String(cell))).filter((key) => keys.has(key));
    // Options and answers can be single letters, so those alone do not make a header.
    return found.some((key) => key.length > 1 || key === 'q') ? new Set(found).size : 0;
  });

  const best = Math.max(...scores);
  return best >= 2 ? scores.indexOf(best) : undefined;
}

/** The index of the table's first row: rows above it are narrower, and hold one or two cells. */
export function firstWideRow({ rows }: Grid): number {
  const filled = rows.map(filledCells);
  const usual = mode(filled.slice(Math.floor(filled.length / 2))) ?? 0;

  return Math.max(
    0,
    filled.findIndex((count) => count >= Math.min(usual, 3)),
  );
}

/** Whether the first row is a header with no name above the row numbers, as pandas and R write it. */
export function headsNumberedRows({ rows: [top, next] }: Grid): boolean {
  if (!top || !next || !isBlank(top.cells[0])) return false;
  return filledCells(top) === next.cells.length - 1 && /^\d+$/.test(String(next.cells[0]));
}

/** The rows below a header, by its names. A column without a name is left out. */
export function recordsBelow({ path: file, rows }: Grid, at: number): NumberedRecord[] {
  const header = rows[at] ?? { line: 1, cells: [] };
  const names = header.cells.map((cell) => String(cell ?? '').trim());

  const twice = names.find((name, column) => name !== '' && names.indexOf(name) < column);
  if (twice !== undefined) {
    const message = `two columns are named "${excerpt(twice, 60)}"; rename one`;
    throw new InputError({ file, line: header.line, message });
  }

  // Files that were joined end to end repeat their header.
  const body = rows
    .slice(at + 1)
    .filter(({ cells }) => extent(cells) > 0)
    .filter(({ cells }) => names.some((name, column) => name !== (cells[column] ?? '')));

  const width = extent(names);
  const padded = Math.max(names.length, mode(body.map(({ cells }) => cells.length)) ?? 0);

  return body.map(({ line, cells }) => {
    if (extent(cells) > width || cells.length > padded) {
      const message =
        `this row has ${cells.length} cells and the header names ${width}; ` +
        'put quotes round a text that holds the separator, or name the column';
      throw new InputError({ file, line, message });
    }

    const named = names.flatMap((name, column) => (name ? [[name, cells[column] ?? '']] : []));
    return { line, values: Object.fromEntries(named) };
  });
}
