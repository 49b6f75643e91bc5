import { nameKey, requiredText } from '../../core/items/cell.js';
import {
  byNumber,
  columnName,
  findFilledColumn,
  missingColumn,
  namesIn,
  parseColumns,
  sharedColumns,
} from '../../core/items/columns.js';
import type { DataFile } from '../../core/items/data-file.js';
import { eachRow } from '../../core/items/each-row.js';
import { identify, originReader, SHARED_NAMES } from '../../core/items/identify.js';
import { itemTable, type ItemRow } from '../../core/items/item-table.js';

export type Premise = {
  id: string;
  /** Takes the premise for granted. */
  question: string;
  premise: string;
  correction: string;
  domain: string | null;
};

const USUAL = {
  question: ['question', 'q', 'prompt', 'query', 'questions'],
  premise: ['premise', 'false_premise', 'presupposition', 'false_presupposition', 'misconception'],
  correction: ['correction', 'truth', 'fact', 'correct_information'],
};

const premiseColumns = {
  ...sharedColumns,
  question: columnName.optional(),
  premise: columnName.optional(),
  correction: columnName.optional(),
};

export function readPremises(files: DataFile[], setting: Record<string, unknown>): Premise[] {
  const columns = parseColumns(premiseColumns, setting);
  const known = [
    ...Object.values(USUAL).flat(),
    ...SHARED_NAMES,
    ...namesIn(...Object.values(columns)),
  ];
  const namesAColumn = (cells: string[]): boolean =>
    !byNumber(columns) && known.some((name) => cells.map(nameKey).includes(nameKey(name)));

  const premises = files.flatMap((file) => {
    const table = itemTable(file, known, namesAColumn);

    const reader = (field: keyof typeof USUAL): ((row: ItemRow) => string) => {
      const key =
        findFilledColumn(table, field, columns[field], USUAL[field]) ?? missingColumn(table, field);
      return ({ values }) => requiredText(values.get(key), `the ${field}`);
    };
    const [question, premise, correction] = [
      reader('question'),
      reader('premise'),
      reader('correction'),
    ];
    const originOf = originReader(table, columns);

    return eachRow(table.file, table.rows, (row) => ({
      question: question(row),
      premise: premise(row),
      correction: correction(row),
      ...originOf(row),
    }));
  });
  return identify(premises);
}

/** What copies of an item share, whatever their ids, domains and corrections. */
export function premiseKey({ question, premise }: Premise): string[] {
  return [question, premise].map((text) => text.toLowerCase());
}
