import type { CodeNote } from '../sweep/code-note.js';
import type { Row } from '../values/table.js';
import type { Study } from './study.js';

/** The study as it is in one sweep. Only one that plays a user's code differs between them. */
export function fitted(study: Study, notes: CodeNote[], names: Row[] = []): Study {
  return { ...study, ...study.code?.fit(notes, names) };
}
