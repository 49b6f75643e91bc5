import { InputError, suggest } from '../input/errors.js';
import { canonical } from '../values/hash.js';
import { isBlank, nameKey, textOf } from './cell.js';
import type { Naming } from './column-names.js';
import { columnSetting, parseColumns } from './columns.js';
import type { DataFile } from './data-file.js';
import { identify } from './identify.js';
import { numberedRecordsOf } from './records.js';
import { typedRows, typingColumns, type TypedRow, type Typing } from './typed-rows.js';

/** A row of the data file. A blank cell is left out, and so is missing. */
export interface DataRow {
  id: string;
  columns: Record<string, unknown>;
}

/** Where each row was read. It is no part of the row, which stays the same wherever it stands. */
export const origins = new WeakMap<DataRow, { file: string; line: number }>();

const FIRST_EDITION_NUMBER = /^[+-]?((0|[1-9]\d{0,14})(\.\d+)?|\.\d+)([eE][+-]?\d{1,2})?$/;

/** The first edition has numbers in a grid's columns that hold nothing else, and no other typing. */
function firstEditionRows(files: DataFile[]): TypedRow[] {
  const records = files.flatMap((file) =>
    numberedRecordsOf(file).map((record) => ({ file, ...record })),
  );
  const wordy = new Set(
    records
      .flatMap(({ file, values }) => (file.kind === 'grid' ? Object.entries(values) : []))
      .filter(([, cell]) => !isBlank(cell) && !FIRST_EDITION_NUMBER.test(String(cell).trim()))
      .map(([name]) => name),
  );

  return records.map((record) => {
    const filled = Object.entries(record.values).filter(([, cell]) => !isBlank(cell));
    const typed = filled.map(([name, cell]) => {
      if (record.file.kind === 'records') return [name, cell];
      return [name, wordy.has(name) ? textOf(cell, name) : Number(cell) + 0];
    });
    return { ...record, columns: Object.fromEntries(typed) };
  });
}

function idOf({ file, line, values }: TypedRow, setting: unknown): string | null {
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

/** A row's values, whatever the case and the order of their names. */
function essenceOf({ columns }: TypedRow): string[] {
  return Object.entries(columns)
    .map(([name, value]) => canonical([nameKey(name), value]))
    .sort();
}

/** Without a `naming`, the files are read as in the first edition. */
export function readRows(
  files: DataFile[],
  setting: Record<string, unknown>,
  naming?: Naming,
): DataRow[] {
  const given: Typing = naming
    ? parseColumns({ id: columnSetting, ...typingColumns }, setting)
    : parseColumns({ id: columnSetting }, setting);
  const rows = naming ? typedRows(files, given, naming) : firstEditionRows(files);

  const ids = identify(
    rows.map((row) => {
      const id = idOf(row, given.id);
      // pandas writes whole numbers as 7.0 once their column has a gap.
      if (naming)
        return {
          id: id?.replace(/(?<=^\d+)\.0$/, '') ?? null,
          domain: null,
          columns: essenceOf(row),
        };
      return { id, domain: null, columns: row.columns };
    }),
  );

  return rows.map(({ file, line, columns }, at) => {
    const row = { id: ids[at]?.id ?? '', columns };
    origins.set(row, { file: file.path, line });
    return row;
  });
}
