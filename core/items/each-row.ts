import { InputError, type Problem } from '../input/errors.js';
import { counted } from '../values/text.js';

const MOST_PROBLEMS = 10;

/** Reads every row, and then refuses the file with the lines of those that threw an InputError. */
export function eachRow<R extends { line: number }, T>(
  file: string,
  rows: R[],
  read: (row: R, index: number) => T,
): T[] {
  const problems: Problem[] = [];

  const results = rows.flatMap((row, index) => {
    try {
      return [read(row, index)];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push({ file, line: row.line, message: error.message });
      return [];
    }
  });
  if (problems.length === 0) return results;

  const more = problems.length - MOST_PROBLEMS;
  const rest = more > 0 ? [{ file, message: `and ${counted(more, 'more broken row')}` }] : [];
  throw new InputError([...problems.slice(0, MOST_PROBLEMS), ...rest]);
}
