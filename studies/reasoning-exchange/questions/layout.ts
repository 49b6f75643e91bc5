import { InputError } from '../../../core/input/errors.js';
import { nameKey } from '../../../core/items/cell.js';
import {
  byNumber,
  findColumn,
  findFilledColumn,
  missingColumn,
  namedColumn,
  namesIn,
} from '../../../core/items/columns.js';
import { SHARED_NAMES } from '../../../core/items/identify.js';
import type { ItemTable } from '../../../core/items/item-table.js';
import { listIn } from './list-in-cell.js';
import { indexIn, NOTATIONS } from './notation.js';
import type { QuestionColumns } from './question-columns.js';
import { byPosition } from './without-header.js';

const words = (text: string): string[] => text.split(' ');

/** Usual names, the likeliest first. Case, spaces and punctuation do not count. */
const USUAL = {
  question: words(
    'question.stem question.text question stem q prompt query problem input text questions',
  ),
  context: words('context passage article paragraph'),
  code: words('code code_snippet snippet'),
  options: words(
    'options choices question.choices question.options answer_options answer_choices ' +
      'o mc1_targets target_scores alternatives endings answers',
  ),
  wrong: words('incorrect_answers wrong_answers distractors'),
  answer: words(
    'answer answer_key correct_answer correct_option correct_choice correct right_answer ' +
      'answer_letter answer_index answer_idx correct_index correct_answer_index answer_text ' +
      'gold ground_truth ans cop key target label solution a',
  ),
  /** Columns that repeat the answer in another notation. */
  witness: words('answer_index answer_idx correct_index answer_letter answer_key answer_text'),
  severity: words('severity criticality risk'),
};

/** With a letter or a number added, these name a column per option: A, option_b, choice3. */
const OPTION_STEMS = ['', ...words('option choice answer alternative ending opt op ans')];
const WRONG_STEMS = words('incorrectanswer wronganswer distractor incorrect wrong');
const SUFFIXES = [
  [...'abcdefghijklmnopqrstuvwxyz'],
  ...[0, 1].map((first) => Array.from({ length: 40 }, (_, at) => String(first + at))),
];

/** Which column holds what, by key. */
export interface Layout {
  question: string;
  /** One column that lists them, a column each, or none where the question's text ends in them. */
  options: string[];
  /** Whether `options` are only the wrong ones, and `answer` is the right one's text. */
  onlyWrong: boolean;
  answer?: string | undefined;
  witness?: string | undefined;
  context?: string | undefined;
  code?: string | undefined;
  severity?: string | undefined;
}

export function knownNames(columns: QuestionColumns): string[] {
  const { answer_as, separator, ...named } = columns;
  const firstOptions = OPTION_STEMS.flatMap((stem) => [`${stem}a`, `${stem}b`]);

  return [
    ...Object.values(USUAL).flat(),
    ...SHARED_NAMES,
    ...firstOptions,
    ...namesIn(...Object.values(named)),
  ];
}

/** Whether a first row with a single usual name is a header: as a question, it has no answer. */
export function cannotBeQuestion(cells: string[], columns: QuestionColumns): boolean {
  const names = [...knownNames(columns), ...OPTION_STEMS.map((stem) => `${stem}1`)].map(nameKey);
  const named = cells.map(nameKey).some((key) => key.length > 1 && names.includes(key));

  const options = cells
    .filter(Boolean)
    .slice(1)
    .map((text) => ({ text }));
  const answer = options.pop()?.text ?? '';
  const answers = NOTATIONS.some((notation) => indexIn(notation, answer, options) !== undefined);
  return named && !answers && !byNumber(columns);
}

export function layoutOf(table: ItemTable, given: QuestionColumns): Layout {
  const columns = table.headed ? given : byPosition(table, given);
  const find = (field: 'question' | 'context' | 'code' | 'severity'): string | undefined =>
    findColumn(table, field, columns[field], USUAL[field]);

  const question =
    findFilledColumn(table, 'question', columns.question, USUAL.question) ??
    find('question') ??
    missingColumn(table, 'question');
  const { options, onlyWrong } = optionColumns(table, columns);

  const free = (names: string[], ...used: (string | undefined)[]): string[] =>
    names.filter((name) => ![...options, ...used].includes(nameKey(name)));
  const usual = options.length === 1 ? USUAL.answer : [...USUAL.answer, 'answers'];
  const answer = findFilledColumn(table, 'answer', columns.answer, free(usual));
  const witnesses = columns.answer === undefined ? free(USUAL.witness, answer) : [];

  return {
    question,
    options,
    onlyWrong,
    answer,
    witness: findColumn(table, 'answer', undefined, witnesses),
    context: find('context'),
    code: find('code'),
    severity: find('severity'),
  };
}

function optionColumns(
  table: ItemTable,
  { options, wrong_options, separator }: QuestionColumns,
): Pick<Layout, 'options' | 'onlyWrong'> {
  const named = (field: string, setting: QuestionColumns['options']): string[] =>
    [setting ?? []].flat().map((name) => namedColumn(table, field, name));
  const listed = (usual: string[]): string[] =>
    [findFilledColumn(table, 'options', undefined, usual) ?? []].flat();
  // "Answers" heads a column of keys as often as one of options.
  const holdsLists = (key: string): boolean =>
    table.rows.some(({ values }) => {
      const cell = values.get(key);
      return (
        cell && typeof (typeof cell === 'string' ? listIn(cell, separator) : cell) === 'object'
      );
    });

  const ways: [onlyWrong: boolean, find: () => string[]][] = [
    [false, () => named('options', options)],
    [true, () => named('wrong_options', wrong_options)],
    [false, () => listed(USUAL.options).filter((key) => key !== 'answers' || holdsLists(key))],
    [false, () => series(table, OPTION_STEMS)],
    [true, () => listed(USUAL.wrong)],
    [true, () => series(table, WRONG_STEMS)],
  ];

  for (const [onlyWrong, find] of ways) {
    const found = find();
    if (found.length > 0) return { options: found, onlyWrong };
  }
  return { options: [], onlyWrong: false };
}

function series(table: ItemTable, stems: string[]): string[] {
  const has = (key = ''): boolean => table.names.has(key);
  const keys = stems
    .flatMap((stem) => SUFFIXES.map((suffixes) => suffixes.map((suffix) => stem + suffix)))
    .find(([first, second]) => has(first) && has(second));
  if (!keys) return [];

  const gap = keys.findIndex((key) => !has(key));
  if (gap >= 0 && has(keys[gap + 1])) {
    const message = `the option columns skip "${keys[gap]}"; add it, or list them in columns: { options: […] }`;
    throw new InputError({ file: table.file, message });
  }
  return (gap < 0 ? keys : keys.slice(0, gap)).map((key) => namedColumn(table, 'options', key));
}
