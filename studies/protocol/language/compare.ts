import { switchIn } from '../../../core/values/spelling.js';
import { Fault } from './fault.js';
import { doubt, isNoSpeech, spend, spendOnText } from './meter.js';
import { repr } from './print.js';
import {
  asKey,
  asList,
  asString,
  described,
  isNumeral,
  isNumeric,
  isShort,
  present,
  Tuple,
  type Present,
  type Value,
} from './value.js';

function areAlike(a: Value[], b: Value[]): boolean {
  return a instanceof Tuple === b instanceof Tuple;
}

export function equal(left: Value, right: Value): boolean {
  const [a, b] = [present(left), present(right)];
  spend(1);

  if (isNumeric(a) && isNumeric(b)) return Number(a) === Number(b);
  if (typeof a === 'string' && typeof b === 'string') spendOnText(Math.min(a.length, b.length));
  if (a === b) return true;

  if (Array.isArray(a) && Array.isArray(b)) {
    if (!areAlike(a, b) || a.length !== b.length) return false;
    return a.every((entry, at) => equal(entry, b[at] ?? null));
  }
  if (a instanceof Map && b instanceof Map) {
    spend(a.size);
    if (a.size !== b.size) return false;
    return [...a].every(([key, entry]) => b.has(key) && equal(entry, b.get(key) ?? null));
  }

  if (typeof a === 'string') doubtUnlike(a, b);
  else if (typeof b === 'string') doubtUnlike(b, a);
  return false;
}

function doubtUnlike(text: string, other: Present): void {
  const asText = 'or keep a column as text with columns: { text: [NAME] }';

  if (typeof other === 'number' && isNumeral(text)) {
    doubt(
      `compares a number with ${described(text)}, which it never equals; convert with | float, ${asText}`,
    );
  }
  if (typeof other === 'boolean' && isShort(text) && switchIn(text) !== undefined) {
    doubt(
      `compares ${other} with ${described(text)}, which it never equals; make both texts or both booleans, ${asText}`,
    );
  }
}

/** Negative if `left` comes first, as Python orders values. */
export function order(left: Value, right: Value): number {
  const [a, b] = [present(left), present(right)];
  spend(1);

  if (isNumeric(a) && isNumeric(b)) return Number(a) - Number(b);
  if (typeof a === 'string' && typeof b === 'string') {
    // UTF-8 sorts by code point, as Python does and UTF-16 does not.
    const sign = Buffer.compare(Buffer.from(asString(a)), Buffer.from(asString(b)));
    if (isNumeral(a) && isNumeral(b) && sign * (Number(a) - Number(b)) < 0 && isNoSpeech(a))
      doubt(
        `puts ${described(a)} and ${described(b)} in the order of letters; convert with | float`,
      );
    return sign;
  }
  if (Array.isArray(a) && Array.isArray(b) && areAlike(a, b)) {
    const at = a.findIndex((entry, at) => at < b.length && !equal(entry, b[at] ?? null));
    return at < 0 ? a.length - b.length : order(a[at] ?? null, b[at] ?? null);
  }
  throw new Fault(
    `cannot put ${described(a)} and ${described(b)} in order; compare like with like`,
  );
}

/** Pays for the worst case of looking for one text in another. */
export function spendOnSearch(text: string, part: string): void {
  spendOnText(text.length * (1 + part.length / 256));
}

export function contains(whole: Value, part: Value): boolean {
  if (whole instanceof Map) return whole.has(asKey(part));
  if (typeof whole !== 'string') return asList(whole).some((entry) => equal(entry, part));

  const text = asString(part);
  spendOnSearch(whole, text);
  return whole.includes(text);
}

/** The same for equal values, to count or group them by. */
export function identityOf(value: Value): string | number {
  spend(5);
  return isNumeric(value) ? Number(value) : repr(value);
}
