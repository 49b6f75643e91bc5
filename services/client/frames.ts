import { fileOf } from '../../adapters/files/read-data/document.js';
import type { Naming } from '../../core/items/column-names.js';
import { typedRows } from '../../core/items/typed-rows.js';
import { isRecord } from '../../core/values/is-record.js';

/** Under this key Python sends a DataFrame that is a setting, since its rows are data. */
const ROWS = '$rows';

/** Puts the rows of each DataFrame in its place. With a `naming`, they are typed as a file's are. */
export function withFrames(
  settings: Record<string, unknown>,
  naming?: Naming,
  path: string[] = [],
): Record<string, unknown> {
  function inValue(value: unknown, place: string[]): unknown {
    if (Array.isArray(value)) return value.map((entry) => inValue(entry, place));
    if (!isRecord(value)) return value;

    const rows = value[ROWS];
    if (!Array.isArray(rows)) return withFrames(value, naming, place);
    if (!naming) return rows;

    const entries = rows.map((row: unknown, at) => ({ line: at + 1, value: row }));
    return typedRows([fileOf(entries, place.join('.'))], {}, naming).map(({ columns }) => columns);
  }

  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [key, inValue(value, [...path, key])]),
  );
}
