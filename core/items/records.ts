import { InputError } from '../input/errors.js';
import { isBlank } from './cell.js';
import type { DataFile } from './data-file.js';
import {
  firstWideRow,
  headsNumberedRows,
  namedHeader,
  recordsBelow,
  type NumberedRecord,
} from './header.js';

/** A plain table's rows by column name. From CSV, TSV and xlsx the values are text. */
export function recordsOf(file: DataFile, expected: string[] = []): Record<string, unknown>[] {
  return numberedRecordsOf(file, expected).map(({ values }) => values);
}

/** As `recordsOf`, with each row's line. `expected` column names help to find the header. */
export function numberedRecordsOf(file: DataFile, expected: string[] = []): NumberedRecord[] {
  if (file.kind === 'records') return file.rows;

  const at = namedHeader(file, expected) ?? (headsNumberedRows(file) ? 0 : firstWideRow(file));
  const header = file.rows[at];

  if (header?.cells.every((cell) => isBlank(cell) || !Number.isNaN(Number(cell)))) {
    const message = 'this row holds numbers; add a header above it that names the columns';
    throw new InputError({ file: file.path, line: header.line, message });
  }
  return recordsBelow(file, at);
}
