import { InputError } from '../input/errors.js';
import { isRecord } from '../values/is-record.js';
import { excerpt } from '../values/text.js';

const MAX_DEPTH = 32;

/** A copy of `params` with one value set. A dotted key reaches inside: `model.temperature`. */
export function withParam(
  params: Record<string, unknown>,
  key: string,
  value: unknown,
): Record<string, unknown> {
  const [head = '', ...rest] = key.split('.');
  if (rest.length >= MAX_DEPTH)
    throw new InputError(`the key ${excerpt(key, 40)} has more than ${MAX_DEPTH} dotted parts`);
  if (rest.length === 0) return { ...params, [head]: value };

  const inside = (current: unknown): unknown => {
    if (Array.isArray(current)) return current.map(inside);
    // A bare model name is short for `{ name }`.
    const fields = typeof current === 'string' ? { name: current } : current;
    return withParam(isRecord(fields) ? fields : {}, rest.join('.'), value);
  };
  return { ...params, [head]: inside(params[head]) };
}
