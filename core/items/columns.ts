import { z } from 'zod';
import { InputError, suggest } from '../input/errors.js';
import { excerpt } from '../values/text.js';
import { isBlank, nameKey } from './cell.js';
import type { ItemTable } from './item-table.js';

export const columnName = z.union([z.string().min(1), z.int().min(1)], {
  error: 'give a column’s name, or its number from 1 in a file without a header',
});

/** One entry of `columns:`. Null says that no column has this meaning, whatever it is called. */
export const columnSetting = columnName.nullish();
export type ColumnSetting = z.infer<typeof columnSetting>;

/** The columns that any study's items may have. */
export const sharedColumns = { id: columnSetting, domain: columnSetting };

/** Checks a sweep file's `columns:` against a study's settings. */
export function parseColumns<Shape extends z.ZodRawShape>(
  shape: Shape,
  columns: Record<string, unknown>,
): z.infer<z.ZodObject<Shape>> {
  const known = Object.keys(shape);
  const parsed = z.object(shape).safeParse(columns);

  const problems = [
    ...Object.keys(columns)
      .filter((key) => !known.includes(key))
      .map((key) => ({ path: ['columns', key], message: `unknown; ${suggest(key, known)}` })),
    ...(parsed.error?.issues ?? []).map(({ path, message }) => ({
      path: ['columns', String(path[0])],
      message,
    })),
  ];
  if (!parsed.success || problems.length > 0) throw new InputError(problems);
  return parsed.data;
}

/** The names that settings give, which mark a header as usual names do. */
export function namesIn(...settings: (ColumnSetting | ColumnSetting[])[]): string[] {
  return settings.flat().filter((setting) => typeof setting === 'string');
}

/** Whether settings give a column by its number, which says that the file has no header. */
export function byNumber(settings: object): boolean {
  return Object.values(settings)
    .flat()
    .some((setting) => typeof setting === 'number');
}

/** The key of the column that the setting names, else of the first usual name that is there. */
export function findColumn(
  table: ItemTable,
  field: string,
  setting: ColumnSetting,
  usual: string[],
): string | undefined {
  if (setting === null) return undefined;
  if (setting !== undefined) return namedColumn(table, field, setting);

  const name = usual.find((candidate) => table.names.has(nameKey(candidate)));
  return name === undefined ? undefined : namedColumn(table, field, name);
}

/** As `findColumn`, for a field that every row needs: a column that is empty throughout gives way. */
export function findFilledColumn(
  table: ItemTable,
  field: string,
  setting: ColumnSetting,
  usual: string[],
): string | undefined {
  const filled = usual.filter(
    (name) =>
      table.names.has(nameKey(name)) &&
      table.rows.some(({ values }) => !isBlank(values.get(nameKey(name)))),
  );
  return findColumn(table, field, setting, filled);
}

export function namedColumn(table: ItemTable, field: string, name: string | number): string {
  const key = nameKey(String(name));

  if (table.clashes.has(key)) {
    const message = `two columns could be "${name}", as case and punctuation do not count; rename one`;
    throw new InputError({ file: table.file, message });
  }
  if (table.names.has(key)) return key;

  const cure = table.headed ? suggest(String(name), [...table.names.values()]) : describe(table);
  const message = `${table.file} has no column "${name}"; ${cure}`;
  throw new InputError({ path: ['columns', field], message });
}

export function missingColumn(table: ItemTable, field: string): never {
  const empty = table.names.has(field) ? `, since "${table.names.get(field)}" is empty` : '';
  const message =
    `no column gives the ${field}${empty}; ${describe(table)}. ` +
    `Name it in the sweep file, as in columns: { ${field}: ${table.headed ? 'NAME' : 'NAME or NUMBER'} }`;
  throw new InputError({ file: table.file, line: table.rows[0]?.line, message });
}

function describe({ headed, names, rows }: ItemTable): string {
  const listed = (values: unknown[]): string =>
    excerpt(values.map((value) => excerpt(String(value), 30)).join(' | '), 300);

  if (headed) return `the columns are ${listed([...names.values()])}`;
  return `no header was recognised, and the first row is ${listed([...(rows[0]?.values.values() ?? [])])}`;
}
