import { InputError, suggest } from '../input/errors.js';
import { canonical } from '../values/hash.js';
import { switchIn } from '../values/spelling.js';
import { excerpt } from '../values/text.js';
import { valueAt } from '../values/value-at.js';

/** What a sweep shows of one parameter. */
export interface Precedent {
  /** Its named values. */
  names: Map<string, unknown>;
  /** The values to whose kind a change is held. None, where a schema or a rule does that. */
  values: unknown[];
}

const WORD = /^[\p{L}\p{N}_-]+$/u;

const KEPT_KINDS = ['number', 'list', 'mapping'];

function kindOf(value: unknown): string {
  if (typeof value !== 'object') return typeof value;
  return Array.isArray(value) ? 'list' : 'mapping';
}

/** Among named wordings, another single word is a name that was mistyped. */
function isMistypedName(given: unknown, { names }: Precedent): boolean {
  const isWording = (value: unknown): boolean => typeof value === 'string' && !WORD.test(value);
  return WORD.test(String(given)) && names.size > 0 && [...names.values()].every(isWording);
}

/** What `--set` means by a value: the one of that name, or else itself. Throws an InputError at `path`. */
export function meantValue(given: unknown, precedent: Precedent, path: string[]): unknown {
  if (given === null) return given;
  const { names } = precedent;
  const isScalar = typeof given !== 'object';
  const refuse = (fault: string): InputError =>
    new InputError({ path, message: `${excerpt(canonical(given), 60)} ${fault}` });

  if (isScalar && names.has(String(given))) return names.get(String(given));
  if (isScalar && isMistypedName(given, precedent))
    throw refuse(`names none of its values; ${suggest(String(given), [...names.keys()])}`);

  const values = precedent.values.filter((value) => value !== null && value !== undefined);
  const kinds = [...new Set(values.map(kindOf))].join();
  const named = names.size > 0 ? `, or one of ${[...names.keys()].join(', ')}` : '';
  const misfit = (kind: string): InputError =>
    refuse(`is not of the kind that it has in the sweep; give ${kind}${named}`);

  if (KEPT_KINDS.includes(kinds) && kindOf(given) !== kinds) throw misfit(`a ${kinds}`);
  // A model's name may give way to a model with settings.
  if (kinds === 'string' && !isScalar && !valueAt(given, ['name'])) throw misfit('a text');
  if (kinds !== 'boolean') return given;

  const meant = given === 0 || given === 1 ? given === 1 : switchIn(String(given));
  if (meant === undefined || !isScalar) throw misfit('true or false');
  return meant;
}
