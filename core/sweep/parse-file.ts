import { z } from 'zod';
import { InputError, suggest } from '../input/errors.js';
import { parseInput } from '../input/parse-input.js';
import type { Study } from '../study/study.js';
import { sweepFileSchema, type SweepFile } from './file.js';

export interface ParsedFile extends SweepFile {
  /** What the file has under the key that its study takes. */
  program?: { key: string; value: unknown };
}

/** A file names its study, or else has the key that a study takes for its program. */
export function parseFile(all: Study[], written: unknown): { study: Study; file: ParsedFile } {
  const studies = all.filter(({ internal }) => !internal);
  const keys = studies.flatMap(({ program }) => program ?? []);
  const names = studies.filter(({ program }) => !program).map(({ name }) => name);
  const refuse = (message: string): InputError => new InputError({ path: ['study'], message });

  const taken = Object.fromEntries(keys.map((key) => [key, z.unknown().optional()]));
  const file = parseInput(z.strictObject({ ...sweepFileSchema.shape, ...taken }), written);
  const [program, ...others] = Object.entries(file)
    .filter(([key, value]) => keys.includes(key) && value !== undefined)
    .map(([key, value]) => ({ key, value }));

  const study = studies.find((it) =>
    program ? it.program === program.key : it.name === file.study,
  );
  if (program && (others.length > 0 || study?.name !== (file.study ?? study?.name))) {
    throw refuse(`a sweep has a ${others[0]?.key ?? 'study'} or a ${program.key}; remove one`);
  }
  if (study) return { study, file: { ...file, program } };

  if (file.study !== undefined)
    throw refuse(`"${file.study}" is unknown; ${suggest(file.study, names)}`);
  const orWrite = keys.map((key) => `, or write a ${key}`).join('');
  throw refuse(`is missing; name one of ${names.join(', ')}${orWrite}`);
}
