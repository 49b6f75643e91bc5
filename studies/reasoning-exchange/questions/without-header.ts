import { mode } from 'd3-array';
import { InputError } from '../../../core/input/errors.js';
import { isBlank } from '../../../core/items/cell.js';
import { missingColumn } from '../../../core/items/columns.js';
import { eachRow } from '../../../core/items/each-row.js';
import type { ItemTable } from '../../../core/items/item-table.js';
import type { QuestionColumns } from './question-columns.js';

/** Fills in the settings for a file without a header: the question, its options, the answer. */
export function byPosition(table: ItemTable, given: QuestionColumns): QuestionColumns {
  const width = mode(table.rows.map(({ values }) => values.size)) ?? 0;

  // With no names to go by, one cell more or less would shift the options unnoticed.
  eachRow(table.file, table.rows, ({ values }) => {
    if (values.size === width) return;
    throw new InputError(
      `this row has ${values.size} cells and most have ${width}; ` +
        'put quotes round a text that holds the separator, and leave unused options empty',
    );
  });

  const claimed = Object.values(given).flat().map(String);
  const free = [...table.names.keys()].filter(
    (key) => !claimed.includes(key) && table.rows.some(({ values }) => !isBlank(values.get(key))),
  );

  const question = given.question ?? free.shift();
  const answer = given.answer ?? free.pop();
  const guessed = given.question === undefined;
  if (question === undefined || (guessed && !holdsQuestions(table, String(question), free))) {
    return missingColumn(table, 'question');
  }

  const options = given.options ?? (given.wrong_options === undefined ? free : undefined);
  return { ...given, question, answer, options };
}

/** False when the first column looks like ids or topics, which would make the question an option. */
function holdsQuestions({ rows }: ItemTable, first: string, others: string[]): boolean {
  const share = (key: string, pattern: RegExp): number =>
    rows.filter(({ values }) => pattern.test(String(values.get(key)).trim())).length / rows.length;

  const asks = (key: string): number => share(key, /[?？:]$/);
  const distinct = new Set(rows.map(({ values }) => values.get(first))).size / rows.length;

  return (
    share(first, /^[\w./-]*$/) < 0.5 &&
    (distinct > 0.5 || asks(first) > 0.5) &&
    others.every((key) => asks(key) <= Math.max(asks(first), 0.25))
  );
}
