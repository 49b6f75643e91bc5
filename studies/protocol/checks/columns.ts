import { InputError, suggest, type Problem } from '../../../core/input/errors.js';
import type { DataRow } from '../../../core/items/read-rows.js';
import { mayBeFalse, switchIn } from '../../../core/values/spelling.js';
import { isNumeral, isShort } from '../language/value.js';
import type { Program } from '../params.js';
import { referencesIn } from './references.js';

export interface ColumnUse {
  /** One row of each kind: rows are alike if the same columns are filled with the same types. */
  examples: DataRow[];
  warnings: Problem[];
}

/** Texts that look like a number or a switch are kinds of their own, so that a doubt about one is met. */
function kindOf(cell: unknown): string {
  if (!isShort(cell)) return typeof cell;
  if (isNumeral(cell)) return Number(cell) === 0 ? 'zero' : 'numeral';
  if (switchIn(cell) === false || mayBeFalse(cell)) return 'no';
  return /\d/.test(cell) ? 'digits' : 'string';
}

/** Refuses a column that no row has. One that some rows lack is for the rehearsal to try. */
export function checkColumns({ protocol, roles }: Program, rows: DataRow[]): ColumnUse {
  const columns = new Set(['id', ...rows.flatMap((row) => Object.keys(row.columns))]);
  const used = new Set<string>();
  let readsItem = false;

  for (const reference of protocol.formulas.flatMap((formula) => referencesIn(formula, roles))) {
    const { path } = reference;

    if ('name' in reference) {
      if (reference.name !== 'item' || reference.isLocal) continue;
      if (rows.length === 0) {
        throw new InputError({
          path,
          message:
            'reads "item", but the sweep has no items; name a data file, as in items: questions.csv',
        });
      }
      readsItem = true;
    } else if (reference.owner === 'item') {
      used.add(reference.key);
      if (columns.has(reference.key) || rows.length === 0) continue;
      throw new InputError({
        path,
        message: `no row of the data has "${reference.key}"; ${suggest(reference.key, [...columns])}`,
      });
    }
  }

  const kinds = new Map<string, DataRow>();
  for (const row of rows) {
    const kind = [...used]
      .map((column) => (Object.hasOwn(row.columns, column) ? kindOf(row.columns[column]) : ''))
      .join();
    if (!kinds.has(kind)) kinds.set(kind, row);
  }
  const idle = {
    path: ['items'],
    message:
      'the protocol never reads "item", so each row only repeats the episodes; use a column, as in {{ item.question }}',
  };
  return { examples: [...kinds.values()], warnings: rows.length > 0 && !readsItem ? [idle] : [] };
}
