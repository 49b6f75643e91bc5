import { group, sum } from 'd3-array';
import { z } from 'zod';
import { InputError, suggest, type Problem } from '../input/errors.js';
import { isBlank, nameKey } from './cell.js';
import type { Naming } from './column-names.js';
import { asText, columnType, type Cell, type Cures } from './column-type.js';
import type { DataFile } from './data-file.js';
import type { NumberedRecord } from './header.js';
import { numberedRecordsOf } from './records.js';

/** What `columns:` may say about the types of a file's values. */
export const typingColumns = {
  text: z
    .union([z.string(), z.array(z.string())], { error: 'list the columns that hold text' })
    .optional(),
  decimal: z.enum(['.', ','], { error: `write '.' or ',' in quotes` }).optional(),
};
export type Typing = z.infer<z.ZodObject<typeof typingColumns>> & { id?: unknown };

/** A record as it was written, with what its cells mean. A missing value is left out. */
export interface TypedRow extends NumberedRecord {
  file: DataFile;
  columns: Record<string, unknown>;
}

const MOST_PROBLEMS = 10;
const TOTAL = /^(grand )?(totals?|sum)\W*$/i;

/** `{"1": …, "2": …}` and what pandas writes by default hold many rows, in a way that would be a guess. */
function refuseKeyedRows([file, ...others]: DataFile[]): void {
  const [record] = file?.kind === 'records' && file.lone && others.length === 0 ? file.rows : [];
  const entries = Object.entries(record?.values ?? {});
  if (entries.length < 2) return;

  const stems = new Set(entries.map(([key]) => /^(\D*)\d+$/.exec(key)?.[1]));
  const isNumbered = stems.size === 1 && !stems.has(undefined);
  if (!isNumbered && entries.some(([, value]) => typeof value !== 'object')) return;

  throw new InputError({
    file: file?.path,
    line: record?.line,
    message:
      'this is one mapping, whose entries look like rows or columns; write a list of records, ' +
      'as in [{"id": 1, "text": "…"}, …], or put it in [ ] if it is one record',
  });
}

function refuseTotal(rows: TypedRow[]): void {
  const [last, above] = [rows.at(-1), rows.slice(0, -1)];
  const isLabelled = ({ values }: TypedRow): boolean =>
    Object.values(values).some((cell) => TOTAL.test(String(cell)));
  // A word that other rows have too is a value, as in a column of operations.
  if (!last || !isLabelled(last) || above.some(isLabelled)) return;

  const addsUp = ([name, value]: [string, unknown]): boolean =>
    typeof value === 'number' &&
    value !== 0 &&
    Math.abs(value - sum(above, ({ columns }) => Number(columns[name]))) < 0.01;
  if (!Object.entries(last.columns).some(addsUp)) return;

  const message = 'this row is the total of those above it; remove it';
  throw new InputError({ file: last.file.path, line: last.line, message });
}

function cellsOf(file: DataFile, naming: Naming): (Cell & { name: string; row: TypedRow })[] {
  const records = numberedRecordsOf(file);
  const written = [...new Set(records.flatMap(({ values }) => Object.keys(values)))];
  const names = new Map(naming(written).map((name, at) => [written[at], name]));

  return records.flatMap(({ line, values }, at) => {
    const row = { file, line, values, columns: {} };
    const typed = (file.kind === 'records' && file.typed?.[at]) || values;

    return Object.entries(typed)
      .filter(([, value]) => !isBlank(value))
      .map(([key, value]) => {
        const name = names.get(key) ?? key;
        return { file, line, name, row, value, written: values[key] };
      });
  });
}

/**
 * The rows of data files, wherever a sweep takes any. A column has one type in all of the files.
 * Throws an InputError that names each stray cell.
 */
export function typedRows(
  files: DataFile[],
  typing: Typing,
  naming: Naming,
  cures?: Cures,
): TypedRow[] {
  refuseKeyedRows(files);
  const cells = files.flatMap((file) => cellsOf(file, naming));
  const columns = group(cells, ({ name }) => name);

  const names = [...columns.keys()];
  const texts = [typing.text ?? []].flat();
  const problems: Problem[] = texts
    .filter((name) => !names.map(nameKey).includes(nameKey(name)))
    .map((name) => ({
      file: files[0]?.path,
      message: `there is no column "${name}" to keep as text; ${suggest(name, names)}`,
    }));

  for (const [name, own] of columns) {
    const key = nameKey(name);
    try {
      const holds = { decimal: typing.decimal, names: key === nameKey(String(typing.id ?? 'id')) };
      const valueOf = texts.map(nameKey).includes(key)
        ? asText
        : columnType(name, own, holds, cures);
      for (const cell of own) cell.value = valueOf(cell);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(...error.problems);
    }
  }
  if (problems.length > 0) throw new InputError(problems.slice(0, MOST_PROBLEMS));

  const rows = [...group(cells, ({ row }) => row)].map(([row, own]) => {
    const known = own.filter(({ value }) => value !== undefined);
    return { ...row, columns: Object.fromEntries(known.map(({ name, value }) => [name, value])) };
  });
  for (const own of group(rows, ({ file }) => file).values()) refuseTotal(own);
  return rows;
}
