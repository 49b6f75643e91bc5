import { markedIfCut } from '../../../core/replies/ending.js';
import { readChoice } from '../../../core/replies/read-choice.js';
import { readNumber } from '../../../core/replies/read-number.js';
import type { Entry, FieldValue } from '../protocol.js';
import { isWithin } from './entry.js';

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, false: false, no: false }));

/** An entry that is not text, as the studies' readers find it in JSON or in prose. */
export function stated(entry: Entry, text: string, cut: boolean): FieldValue | undefined {
  const { field, choices } = entry;
  const reading = { field: entry.name, cut };
  if (field.type === 'boolean') {
    return BOOLEANS.get(readChoice(text, { ...reading, choices: [...BOOLEANS.keys()] }) ?? '');
  }

  if (choices.some((choice) => typeof choice !== 'number')) {
    const word = readChoice(text, { ...reading, choices: choices.map(String) })?.toLowerCase();
    const [choice, rival] = choices.filter((option) => String(option).toLowerCase() === word);
    return rival === undefined ? choice : undefined;
  }

  const number = readNumber(text, reading);
  if (number === undefined || !isWithin(number, entry)) return undefined;
  if (field.type === 'choice') return choices.includes(number) ? number : undefined;
  return field.type === 'number' || Number.isSafeInteger(number) ? number : undefined;
}

/** A choice that is given letter for letter needs no reader, whatever signs it holds. */
export function spelt({ choices }: Entry, given: unknown): FieldValue | undefined {
  return choices.find((choice) => choice === given);
}

export function asText(entry: Entry, given: unknown, cut = false): string | undefined {
  if (typeof given !== 'string' && typeof given !== 'number') return undefined;
  const text = String(given).trim();
  return isWithin([...text].length, entry) ? markedIfCut(text, cut) : undefined;
}

export function complete(readings: (FieldValue | undefined)[]): FieldValue[] | undefined {
  return readings.every((reading) => reading !== undefined) ? readings : undefined;
}
