import { InputError } from '../input/errors.js';
import {
  booleanIn,
  isCode,
  looksLikeNumber,
  marksGap,
  numberIn,
  type DecimalMark,
} from '../values/spelling.js';
import { counted, excerpt } from '../values/text.js';
import { textOf } from './cell.js';
import type { DataFile } from './data-file.js';

/** A cell that is not blank. */
export interface Cell {
  file: DataFile;
  line: number;
  /** As its format has it: a grid's cells are text, and JSON knows numbers. */
  value: unknown;
  /** The same with 3.10 and TRUE as they were spelt. */
  written: unknown;
}

/** Gives a cell its value. Undefined is missing. */
export type ColumnType = (cell: Cell) => unknown;

/** How the user sets what a column's type depends on, as an error says it. */
export interface Cures {
  forText(column: string): string;
  decimalMark: string;
}

const IN_SWEEP_FILE: Cures = {
  forText: (column) => `keep the column as text with columns: { text: [${column}] }`,
  decimalMark: `columns: { decimal: '.' } or columns: { decimal: ',' }`,
};

export const asText: ColumnType = ({ written }) =>
  typeof written === 'object' ? written : textOf(written, 'a cell');

/** Text that its format declares to be text keeps its indent. */
const asGiven: ColumnType = ({ file, value }) => {
  if (typeof value !== 'string') return value;
  return file.kind === 'grid' ? textOf(value, 'a cell') : value.normalize();
};

const textIn = ({ value }: Cell): string => String(value).trim();

function holdsCode({ value }: Cell): boolean {
  return typeof value === 'string' && (isCode(value.trim()) || /^\d{16}$/.test(value.trim()));
}

function asNumber(cells: Cell[], decimal: DecimalMark | undefined): ColumnType {
  const mayGroup = cells
    .map(textIn)
    .every((text) => !text.includes('.') || numberIn(text, ',') !== undefined);

  return ({ file, value }) => {
    if (typeof value !== 'string') return typeof value === 'number' ? value : undefined;

    const point = file.kind === 'grid' ? file.point : undefined;
    if (point === 'doubtful' && !decimal && mayGroup && value.includes('.')) return undefined;
    return numberIn(value, point === 'decimal' ? '.' : decimal);
  };
}

const asBoolean: ColumnType = (cell) => booleanIn(textIn(cell));

/** Whether the cells that do not fit are few enough to be slips, and no values in their own right. */
function areSlips(others: Cell[], cells: Cell[]): boolean {
  const texts = others.map(textIn);
  const margin = cells.length - 2 * others.length;
  const isOutnumbered = margin > 0 || (margin === 0 && texts.every((text) => /\d/.test(text)));
  return isOutnumbered && new Set(texts).size <= Math.max(2, cells.length / 10);
}

interface Column {
  name: string;
  cures: Cures;
}

function strayError(
  { name, cures }: Column,
  strays: Cell[],
  kind: string,
  cure = 'correct it',
): InputError {
  const [first] = strays;
  const more = strays.length > 1 ? `, like ${counted(strays.length - 1, 'other cell')}` : '';

  return new InputError({
    file: first?.file.path,
    line: first?.line,
    message:
      `"${excerpt(String(first?.value), 40)}" is ${kind}${more}; ${cure}, ` +
      `or ${cures.forText(excerpt(name, 60))}`,
  });
}

function numberError(column: Column, strays: Cell[], decimal: DecimalMark | undefined): InputError {
  const words = strays.filter((cell) => !looksLikeNumber(textIn(cell)));
  if (words.length > 0) return strayError(column, words, `no number, in a column of numbers`);

  const needsMark = !decimal && strays.every((cell) => !/[)-]$/.test(textIn(cell)));
  const cure = needsMark
    ? `give the file's decimal mark, as in ${column.cures.decimalMark}`
    : `write it as -1234${decimal ?? '.'}5`;
  return strayError(column, strays, 'no plain number', cure);
}

/**
 * The one type of a column: numbers, booleans, or else what each cell is. Throws an InputError at a stray
 * cell among numbers or booleans, unless the column holds `names`, which may be anything.
 */
export function columnType(
  name: string,
  cells: Cell[],
  { decimal, names }: { decimal: DecimalMark | undefined; names: boolean },
  cures = IN_SWEEP_FILE,
): ColumnType {
  const isQuoted = ({ file, value }: Cell): boolean =>
    file.kind === 'records' && typeof value === 'string';
  if (cells.every(isQuoted) || cells.some(({ value }) => typeof value === 'object')) return asGiven;

  const known = cells.filter((cell) => !marksGap(textIn(cell)));
  if (known.some(holdsCode)) return (cell) => (marksGap(textIn(cell)) ? undefined : asText(cell));

  const number = asNumber(known, decimal);
  const noNumbers = known.filter((cell) => number(cell) === undefined);
  const noBooleans = known.filter((cell) => asBoolean(cell) === undefined);
  if (noNumbers.length === 0) return number;
  if (noBooleans.length === 0) return asBoolean;
  if (names) return asGiven;

  const words = noNumbers.filter((cell) => !looksLikeNumber(textIn(cell)));
  if (areSlips(words, known)) throw numberError({ name, cures }, noNumbers, decimal);
  if (areSlips(noBooleans, known))
    throw strayError({ name, cures }, noBooleans, 'neither true nor false, in a column of those');
  return asGiven;
}
