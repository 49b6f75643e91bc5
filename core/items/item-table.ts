import { InputError } from '../input/errors.js';
import { isRecord } from '../values/is-record.js';
import { isBlank, nameKey } from './cell.js';
import type { DataFile } from './data-file.js';
import {
  firstWideRow,
  namedHeader,
  recordsBelow,
  type Grid,
  type NumberedRecord,
} from './header.js';

export interface ItemRow {
  line: number;
  /** By `nameKey`. A nested field is there too, as `question.stem` is under `questionstem`. */
  values: Map<string, unknown>;
}

/** A data file of any format as rows with named columns. */
export interface ItemTable {
  file: string;
  group: string | null;
  /** Without a header, the columns are named 1, 2, 3… */
  headed: boolean;
  /** Each column's key, with its name as the file has it. */
  names: Map<string, string>;
  /** Keys that stand for two columns of one row, such as "Answer" and "answer". */
  clashes: Set<string>;
  rows: ItemRow[];
}

/**
 * `known` lists every column name that the study could use; a header has two of them. Failing
 * that, the table's first row is its header if the study knows that it `cannotBeData`.
 */
export function itemTable(
  file: DataFile,
  known: string[],
  cannotBeData: (cells: string[]) => boolean = () => false,
): ItemTable {
  const { headed, records } = recordsIn(file, known, cannotBeData);
  const names = new Map<string, string>();
  const clashes = new Set<string>();

  const rows = records
    .filter(({ values }) => !Object.values(values).every(isBlank))
    .map(({ line, values }) => {
      const keyed = new Map<string, unknown>();

      for (const [name, value] of fieldsOf(values)) {
        const key = nameKey(name);
        if (keyed.has(key)) clashes.add(key);
        if (!names.has(key)) names.set(key, name);
        keyed.set(key, value);
      }
      return { line, values: keyed };
    });

  if (rows.length === 0) {
    throw new InputError({ file: file.path, message: 'there are no rows of data' });
  }
  return { file: file.path, group: file.group, headed, names, clashes, rows };
}

function recordsIn(
  file: DataFile,
  known: string[],
  cannotBeData: (cells: string[]) => boolean,
): { headed: boolean; records: NumberedRecord[] } {
  if (file.kind === 'records') return { headed: true, records: file.rows };

  const first = firstWideRow(file);
  const cells = (file.rows[first]?.cells ?? []).map((cell) => String(cell ?? '').trim());
  const header = namedHeader(file, known) ?? (cannotBeData(cells) ? first : undefined);
  if (header === undefined) return { headed: false, records: numberedColumns(file) };
  return { headed: true, records: recordsBelow(file, header) };
}

function numberedColumns(grid: Grid): NumberedRecord[] {
  return grid.rows.slice(firstWideRow(grid)).map(({ line, cells }) => ({
    line,
    values: Object.fromEntries(cells.map((cell, at) => [at + 1, cell])),
  }));
}

/** Only plain words count as nested names: other keys are data, such as options' texts. */
function fieldsOf(record: Record<string, unknown>, prefix = '', depth = 0): [string, unknown][] {
  return Object.entries(record)
    .filter(([name]) => depth === 0 || /^[a-z]\w*$/i.test(name))
    .flatMap(([name, value]) => [
      [prefix + name, value] satisfies [string, unknown],
      ...(isRecord(value) && depth < 2 ? fieldsOf(value, `${prefix}${name}.`, depth + 1) : []),
    ]);
}
