import { greatest } from 'd3-array';
import { InputError } from '../../../core/input/errors.js';
import { eachRow } from '../../../core/items/each-row.js';
import { excerpt } from '../../../core/values/text.js';
import { indexIn, NOTATION_WORDS, NOTATIONS, type Notation } from './notation.js';
import { LETTERS, type Option } from './options.js';

export interface KeyedRow {
  line: number;
  options: Option[];
  /** The answer as written. */
  key: string;
  /** The same answer from a second column, such as `answer_index`; '' if there is none. */
  witness: string;
}

/** One notation applied to a whole file. */
export interface KeyReading {
  notation: Notation;
  answers: (number | undefined)[];
}

function readingsOf(
  rows: KeyedRow[],
  column: 'key' | 'witness',
  of: readonly Notation[],
): KeyReading[] {
  return of.map((notation) => ({
    notation,
    answers: rows.map((row) => indexIn(notation, row[column], row.options)),
  }));
}

function fitting({ answers }: KeyReading): number {
  return answers.filter((answer) => answer !== undefined).length;
}

/** The notations that make sense of every row. If none does, names the rows that break the best. */
export function possibleReadings(file: string, rows: KeyedRow[], given?: Notation): KeyReading[] {
  const readings = readingsOf(rows, 'key', given ? [given] : NOTATIONS);
  const whole = readings.filter((reading) => fitting(reading) === rows.length);
  const best = greatest(readings, fitting);

  eachRow(file, rows, ({ key, options }, at) => {
    if (!best || best.answers[at] !== undefined) return;

    const fault = `the answer "${excerpt(key, 60)}" is not one of the ${options.length} options`;
    if (given) throw new InputError(`${fault}, as ${NOTATION_WORDS[given]} (columns.answer_as)`);
    if (fitting(best) === 0) throw new InputError(`${fault}, by letter, index or text`);
    throw new InputError(`${fault}; other rows give ${NOTATION_WORDS[best.notation]}`);
  });

  // Labels that the file itself puts on the options leave nothing to infer.
  const labelled = rows.every(({ options }) => options.every(({ label }) => label !== undefined));
  const byLabel = whole.filter(({ notation }) => labelled && notation === 'letter');
  return confirmed(file, rows, byLabel.length > 0 ? byLabel : whole);
}

/** The readings that a second answer column bears out. */
function confirmed(file: string, rows: KeyedRow[], readings: KeyReading[]): KeyReading[] {
  if (rows.every(({ witness }) => witness === '')) return readings;

  const pairs = readingsOf(rows, 'witness', NOTATIONS).flatMap((second) =>
    readings.map((reading) => ({
      reading,
      against: rows.filter(
        ({ witness }, at) => witness !== '' && reading.answers[at] !== second.answers[at],
      ),
    })),
  );

  eachRow(file, greatest(pairs, ({ against }) => -against.length)?.against ?? [], (row) => {
    throw new InputError(
      `the two answer columns disagree ("${excerpt(row.key, 40)}", "${excerpt(row.witness, 40)}"); ` +
        'correct one, or choose with columns: { answer: NAME }',
    );
  });
  return readings.filter((reading) =>
    pairs.some((pair) => pair.reading === reading && pair.against.length === 0),
  );
}

/** The first row on which the readings differ, or -1. */
export function firstDoubt([first, ...others]: KeyReading[]): number {
  return (first?.answers ?? []).findIndex((answer, at) =>
    others.some(({ answers }) => answers[at] !== answer),
  );
}

export function refuseDoubt(file: string, rows: KeyedRow[], readings: KeyReading[]): never {
  const at = firstDoubt(readings);
  const meanings = readings.map(
    ({ notation, answers }) => `option ${LETTERS[answers[at] ?? 0]} as ${NOTATION_WORDS[notation]}`,
  );
  const settings = readings.map(({ notation }) => `columns: { answer_as: ${notation} }`);

  throw new InputError({
    file,
    line: rows[at]?.line,
    message:
      `the file does not show how its answers are written: "${excerpt(rows[at]?.key ?? '', 40)}" ` +
      `is ${meanings.join(', or ')}. Decide in the sweep file with ${settings.join(' or ')}`,
  });
}
