import { InputError } from '../../../core/input/errors.js';
import { isBlank, nameKey, textOf } from '../../../core/items/cell.js';
import { isRecord } from '../../../core/values/is-record.js';
import { listIn } from './list-in-cell.js';

export interface Option {
  text: string;
  /** The file's own letter or number for it. */
  label?: string | undefined;
  /** Set where the file marks options instead of naming the answer. */
  right?: boolean | undefined;
}

export const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';

const LABEL = /^([a-z]|\d{1,2})$/i;
const FLAG = /^(?:(1|1\.0|true)|0|0\.0|false)$/i;
const LETTERED = /^\(?([a-z])[.):]\s*(\S.*)$/is;

/** A row's options, from a cell each or from one cell that holds them all. */
export function optionsIn(cells: unknown[], separator: string | undefined): Option[] {
  const [only] = cells;
  if (cells.length > 1) return fromList(cells.map((cell) => cell ?? ''));
  if (isBlank(only)) throw new InputError('there are no options; add them, or remove the row');

  const all = typeof only === 'string' ? listIn(only, separator) : only;
  if (Array.isArray(all)) return fromList(all);
  if (isRecord(all)) return fromRecord(all);

  throw new InputError(
    'the options are not a list; if one character parts them, set columns: { separator: "|" }',
  );
}

function fromList(list: unknown[]): Option[] {
  // Tables pad short questions with empty cells. A null may be the word, left unquoted.
  const used = list.slice(0, list.findLastIndex((entry) => entry === null || !isBlank(entry)) + 1);

  const options = used.map((entry, at) => {
    const what = `option ${LETTERS[at] ?? at + 1}`;
    const option = isRecord(entry) ? described(entry, what) : { text: textOf(entry, what) };
    if (option.text !== '') return option;
    throw new InputError(`${what} is empty; fill it in (the word null needs quotes)`);
  });
  return inLabelOrder(withoutLetters(options));
}

function field(record: Record<string, unknown>, ...names: string[]): unknown {
  const entries = Object.entries(record);
  return names.flatMap((name) => entries.filter(([key]) => nameKey(key) === name))[0]?.[1];
}

function flagOf(value: unknown): boolean | undefined {
  const flag = FLAG.exec(String(value).trim());
  return flag ? flag[1] !== undefined : undefined;
}

function described(entry: Record<string, unknown>, what: string): Option {
  const text = field(entry, 'text', 'option', 'choice', 'content', 'answer', 'value');
  return {
    // With no text field the entry is, most often, an unquoted "this: that" in YAML.
    text: textOf(text === undefined ? entry : text, what),
    label: textOf(field(entry, 'label', 'key', 'letter', 'id'), `${what}'s label`) || undefined,
    right: flagOf(field(entry, 'correct', 'iscorrect', 'right')),
  };
}

function fromRecord(record: Record<string, unknown>): Option[] {
  const texts = field(record, 'text', 'choices');
  const marks = field(record, 'label', 'labels');

  if (Array.isArray(texts) && Array.isArray(marks) && texts.length === marks.length) {
    // Hugging Face has both { text, label: [A, B] } and { choices, labels: [1, 0] }.
    const mark = field(record, 'text') === undefined ? 'correct' : 'label';
    return fromList(texts.map((text, at) => ({ text, [mark]: marks[at] })));
  }

  const entries = Object.entries(record).filter(([, value]) => value !== null && value !== '');
  const labelled = entries.every(([key]) => LABEL.test(key));
  const flagged = entries.every(([, value]) => flagOf(value) !== undefined);
  const lettered = entries.every(([key]) => LETTERS.indexOf(key.toUpperCase()) >= 0);

  if (flagged && !lettered) return fromList(entries.map(([text, correct]) => ({ text, correct })));
  if (labelled) return fromList(entries.map(([label, text]) => ({ label, text })));

  throw new InputError('the options must be a list, letters with texts, or texts with 0 and 1');
}

/** "A) Paris", "B) Rome": the letters would contradict the ones that a shuffled prompt gives. */
function withoutLetters(options: Option[]): Option[] {
  const parts = options.map(({ text }) => LETTERED.exec(text));
  if (!parts.every((part, at) => part?.[1]?.toUpperCase() === LETTERS[at])) return options;

  return options.map((option, at) => ({ ...option, text: parts[at]?.[2] ?? option.text }));
}

function inLabelOrder(options: Option[]): Option[] {
  if (!options.every(({ label = '' }) => LABEL.test(label))) return options;

  const rank = ({ label = '' }: Option): number => parseInt(label, 36);
  return options.toSorted((a, b) => rank(a) - rank(b));
}
