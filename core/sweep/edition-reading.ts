import { InputError } from '../input/errors.js';
import { namingFor, type Naming } from '../items/column-names.js';
import { valueAt } from '../values/value-at.js';
import { FIRST_EDITION } from './defaults.js';
import type { Submission } from './file.js';
import type { ParsedFile } from './parse-file.js';

function asksForFirstEdition({ program, params }: ParsedFile): boolean {
  if (!program) return false;
  return (
    (params?.[`${program.key}.edition`] ?? valueAt(program.value, ['edition'])) === FIRST_EDITION
  );
}

/**
 * A submission as a sweep of this edition reads it. Only the client has the files, and only the log knows
 * the edition, so the client sends both readings. Throws an InputError.
 */
export function readingUnder(
  edition: number,
  submission: Submission,
  file: ParsedFile,
): { submission: Submission; naming?: Naming } {
  const { sweep, data = [], slips = [], first_edition: first } = submission;

  if (edition === FIRST_EDITION || asksForFirstEdition(file)) {
    const earlier = first && {
      sweep: { ...sweep, ...first.sweep },
      alternatives: first.alternatives,
    };
    return { submission: { ...submission, ...earlier } };
  }

  const problems = [...slips, ...data.flatMap((read) => read.slips ?? [])];
  if (problems.length > 0) throw new InputError(problems.slice(0, 20));
  return { submission, naming: namingFor(sweep.protocol, [sweep.params, sweep.grid]) };
}
