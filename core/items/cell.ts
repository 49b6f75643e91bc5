import { InputError } from '../input/errors.js';
import { excerpt, storable } from '../values/text.js';

export function isBlank(value: unknown): boolean {
  return value === null || value === undefined || (typeof value === 'string' && !value.trim());
}

/** A value as the same text in every file format; '' when it is blank. `what` names it in errors. */
export function textOf(value: unknown, what: string): string {
  if (isBlank(value)) return '';
  if (typeof value === 'object') {
    throw new InputError(`${what} must be text, but is ${excerpt(JSON.stringify(value), 60)}`);
  }
  const text = storable(String(value)).normalize('NFC');
  return text.replace(/\r\n?/g, '\n').replaceAll('\u00A0', ' ').trim();
}

export function requiredText(value: unknown, what: string): string {
  const text = textOf(value, what);
  if (text === '') throw new InputError(`${what} is empty; fill it in, or remove the row`);
  return text;
}

/** What "Answer Key", "answer_key" and "answerKey" have in common. */
export function nameKey(name: string): string {
  const folded = name.normalize('NFKC').toLowerCase();
  return folded.replace(/[^\p{L}\p{N}]/gu, '') || folded;
}
