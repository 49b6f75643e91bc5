import { InputError, suggest } from '../input/errors.js';
import { isBlank, nameKey, textOf } from './cell.js';
import { columnSetting, parseColumns } from './columns.js';
import type { DataFile } from './data-file.js';
import type { NumberedRecord } from './header.js';
import { identify } from './identify.js';
import { numberedRecordsOf } from './records.js';

/** A row of the data file. A blank cell is left out, and so is missing. */
export interface DataRow {
  id: string;
  columns: Record<string, unknown>;
}

/** Not `007`, and not an identifier that is too long to be held exactly. */
const PLAIN_NUMBER = /^[+-]?((0|[1-9]\d{0,14})(\.\d+)?|\.\d+)([eE][+-]?\d{1,2})?$/;

/** Where each row was read. It is no part of the row, which stays the same wherever it stands. */
export const origins = new WeakMap<DataRow, { file: string; line: number }>();

/** A grid's cells are text, so a column is numeric if all of its filled cells, in every file, are. */
function numericColumns(records: NumberedRecord[]): (name: string) => boolean {
  const cells = records.flatMap(({ values }) => Object.entries(values));
  const wordy = cells.filter(
    ([, cell]) => !isBlank(cell) && !PLAIN_NUMBER.test(String(cell).trim()),
  );
  const names = new Set(wordy.map(([name]) => name));
  return (name) => !names.has(name);
}

function idOf(file: DataFile, { line, values }: NumberedRecord, setting: unknown): string | null {
  const names = Object.keys(values);
  const column = names.find((name) => nameKey(name) === nameKey(String(setting ?? 'id')));
  if (setting === null || (!column && setting === undefined)) return null;
  if (!column) {
    const message = `there is no column "${setting}" for the id; ${suggest(String(setting), names)}`;
    throw new InputError({ file: file.path, line, message });
  }

  const id = textOf(values[column], 'the id');
  return id ? [file.group, id].filter((part) => part !== null).join('/') : null;
}

export function readRows(files: DataFile[], setting: Record<string, unknown>): DataRow[] {
  const { id } = parseColumns({ id: columnSetting }, setting);
  const records = files.flatMap((file) =>
    numberedRecordsOf(file).map((record) => ({ file, ...record })),
  );
  const isNumeric = numericColumns(records.filter(({ file }) => file.kind === 'grid'));

  const rows = identify(
    records.map(({ file, ...record }) => {
      const filled = Object.entries(record.values).filter(([, cell]) => !isBlank(cell));
      const typed = filled.map(([name, cell]) => {
        if (file.kind === 'records') return [name, cell];
        return [name, isNumeric(name) ? Number(cell) + 0 : textOf(cell, name)];
      });
      return { id: idOf(file, record, id), domain: null, columns: Object.fromEntries(typed) };
    }),
  ).map(({ id, columns }): DataRow => ({ id, columns }));

  for (const [at, { file, line }] of records.entries()) {
    const row = rows[at];
    if (row) origins.set(row, { file: file.path, line });
  }
  return rows;
}
