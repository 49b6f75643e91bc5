import { InputError } from '../../../core/input/errors.js';
import { isBlank, requiredText } from '../../../core/items/cell.js';
import { missingColumn, parseColumns } from '../../../core/items/columns.js';
import type { DataFile } from '../../../core/items/data-file.js';
import { eachRow } from '../../../core/items/each-row.js';
import { identify, optionalText, originReader, type Origin } from '../../../core/items/identify.js';
import { itemTable, type ItemRow, type ItemTable } from '../../../core/items/item-table.js';
import { counted } from '../../../core/values/text.js';
import {
  firstDoubt,
  possibleReadings,
  refuseDoubt,
  type KeyedRow,
  type KeyReading,
} from './answer-key.js';
import { withDerived } from './derive.js';
import { cannotBeQuestion, knownNames, layoutOf, type Layout } from './layout.js';
import { indexIn, NOTATIONS } from './notation.js';
import { optionsInQuestion } from './options-in-question.js';
import { LETTERS, optionsIn, type Option } from './options.js';
import { questionColumns, type QuestionColumns } from './question-columns.js';
import type { Question } from './question.js';

/** With this many rows, right answers that all come first are no accident. */
const TELLING_ROWS = 10;

interface QuestionFile {
  file: string;
  /** Equal for files with the same columns. */
  form: string;
  rows: (KeyedRow & Origin & Pick<Question, 'question' | 'severity'>)[];
  readings: KeyReading[];
  /** Whether the layout itself puts the right answer first. */
  keyFirst: boolean;
}

/** Multiple-choice questions from files in any usual layout. Refuses where it would have to guess. */
export function readQuestions(files: DataFile[], setting: Record<string, unknown>): Question[] {
  const columns = parseColumns(questionColumns, setting);
  const read = files
    .map((file) =>
      itemTable(file, knownNames(columns), (cells) => cannotBeQuestion(cells, columns)),
    )
    .map((table) => readFile(table, columns));
  const settled = read.filter(({ readings }) => readings.length === 1);

  const questions = read.flatMap((file) => {
    const answers = answersOf(file, settled);

    return file.rows.map(({ id, question, options, domain, severity }, at) => {
      const answer = answers[at];
      if (answer === undefined) throw new Error('a reading that was kept leaves out a row');
      return { id, question, options: options.map(({ text }) => text), answer, domain, severity };
    });
  });

  const keyFirst = read.flatMap((file) => file.rows.map(() => file.keyFirst));
  return identify(questions).map((item, at) => withDerived(item, keyFirst[at] === true));
}

/** A file too short to show its notation takes the one that all its like in the folder show. */
function answersOf(file: QuestionFile, settled: QuestionFile[]): KeyReading['answers'] {
  const [first] = file.readings;
  if (first && firstDoubt(file.readings) < 0) return first.answers;

  const shown = new Set(
    settled.filter(({ form }) => form === file.form).map(({ readings }) => readings[0]?.notation),
  );
  const shared = file.readings.find(({ notation }) => shown.size === 1 && shown.has(notation));
  return shared?.answers ?? refuseDoubt(file.file, file.rows, file.readings);
}

function readFile(table: ItemTable, columns: QuestionColumns): QuestionFile {
  const layout = layoutOf(table, columns);
  const originOf = originReader(table, columns);
  const { answer, witness, onlyWrong } = layout;

  const listsOptions = (row: ItemRow): boolean =>
    optionsInQuestion(String(cell(row, layout.question))) !== undefined;
  if (layout.options.length === 0 && !table.rows.some(listsOptions))
    missingColumn(table, 'options');

  const listed = eachRow(table.file, table.rows, (row) => {
    const { question, cells } = partsOf(row, layout);
    const options = checkedOptions(optionsIn(cells, columns.separator), row, layout);
    return { ...row, question: withContext(question, row, layout), options };
  });

  const marked = listed.some(({ options }) => options.some(({ right }) => right));
  // BIG-bench's `target` may explain the answer that its `target_scores` mark.
  const isOtherText =
    columns.answer === undefined &&
    !listed.every((row) => namesOption(cell(row, answer), row.options));
  const byMark = onlyWrong || (marked && (answer === undefined || isOtherText));
  if (!byMark && answer === undefined) missingColumn(table, 'answer');

  const rows = eachRow(table.file, listed, (row) => ({
    ...originOf(row),
    line: row.line,
    question: row.question,
    options: row.options,
    severity: optionalText(row, layout.severity, 'the severity'),
    key: byMark ? markedIndex(row.options) : keyIn(cell(row, answer)),
    witness: byMark
      ? (row.options.find(({ text }) => !onlyWrong && text === cell(row, answer))?.text ?? '')
      : (optionalText(row, witness, 'the second answer') ?? markedText(row.options)),
  }));

  return {
    file: table.file,
    form: JSON.stringify([layout.question, layout.options, answer]),
    rows,
    readings: possibleReadings(table.file, rows, byMark ? 'from_0' : columns.answer_as),
    keyFirst:
      onlyWrong || (rows.length >= TELLING_ROWS && rows.every(({ options }) => options[0]?.right)),
  };
}

function cell(row: ItemRow, column: string | undefined): unknown {
  return column === undefined ? undefined : row.values.get(column);
}

/** Some sets write every answer as a list, of one entry. */
function keyIn(answer: unknown): string {
  return requiredText(
    Array.isArray(answer) && answer.length === 1 ? answer[0] : answer,
    'the answer',
  );
}

function namesOption(answer: unknown, options: Option[]): boolean {
  const [key, another] = [answer].flat();
  if (isBlank(key) || typeof key === 'object' || another !== undefined) return false;
  return NOTATIONS.some((notation) => indexIn(notation, keyIn(key), options) !== undefined);
}

/** A row's question, and the cells that hold its options. */
function partsOf(row: ItemRow, layout: Layout): { question: string; cells: unknown[] } {
  const question = requiredText(cell(row, layout.question), 'the question');
  if (layout.options.length > 0) {
    return { question, cells: layout.options.map((column) => cell(row, column)) };
  }

  const parts = optionsInQuestion(question);
  if (parts)
    return { question: requiredText(parts.question, 'the question'), cells: parts.options };
  throw new InputError('the question does not end in its options, each on one line: (A) …, (B) …');
}

/** The question with the passage that it is about, and the code that it refers to. */
function withContext(question: string, row: ItemRow, layout: Layout): string {
  const code = optionalText(row, layout.code, 'the code');
  // Trimming took the first line's indent, which means something in Python.
  const [, indent = ''] = /^(?:\s*\n)?([ \t]*)/.exec(String(cell(row, layout.code))) ?? [];

  return [
    optionalText(row, layout.context, 'the context'),
    question,
    code && `\`\`\`\n${indent}${code}\n\`\`\``,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function checkedOptions(options: Option[], row: ItemRow, layout: Layout): Option[] {
  if (layout.onlyWrong) {
    const right = cell(row, layout.answer);
    if (isBlank(right)) throw new InputError('the right answer is missing');
    options.unshift({ text: requiredText(right, 'the right answer'), right: true });
  }

  if (options.length >= 2 && options.length <= LETTERS.length) return options;
  throw new InputError(`${counted(options.length, 'option')}; a question needs 2 to 26`);
}

function markedText(options: Option[]): string {
  return options.find(({ right }) => right)?.text ?? '';
}

function markedIndex(options: Option[]): string {
  const right = options.filter((option) => option.right).length;
  if (right === 1) return String(options.findIndex((option) => option.right));
  throw new InputError(`${counted(right, 'option is', 'options are')} marked right; mark one`);
}
