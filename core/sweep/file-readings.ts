import type { Path } from '../cells/cell.js';
import type { Submission } from './file.js';
import { replacedAt } from './replaced-at.js';
import { faultsOf, isWithin } from './setting.js';

/** Whether a file's content is of the wrong kind, as opposed to having a flaw in one field. */
function misfits(faults: Path[], path: Path): boolean {
  return faults.some((fault) => isWithin(fault, path) && fault.length <= path.length + 1);
}

/**
 * Resolves a sweep whose `{ file: … }` values may be text or rows. Only the study knows which it
 * expects, so the client sends its guess, and the other reading in `alternatives`.
 */
export function withFittingFiles<T>(
  { sweep, alternatives = [] }: Submission,
  resolve: (sweep: unknown) => T,
): T {
  let chosen: unknown = sweep;

  for (const { path, value } of alternatives) {
    const faults = faultsOf(() => resolve(chosen));
    if (faults.length === 0) break;

    const other = replacedAt(chosen, path, value);
    if (
      misfits(faults, path) &&
      !misfits(
        faultsOf(() => resolve(other)),
        path,
      )
    )
      chosen = other;
  }
  return resolve(chosen);
}
