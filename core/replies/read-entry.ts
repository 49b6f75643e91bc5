import { markedIfCut } from './ending.js';
import { readChoice } from './read-choice.js';
import { readNumber } from './read-number.js';

export type FieldValue = string | number | boolean;

/** One value that a reply must give. */
export interface Wanted {
  field: { type: 'text' | 'integer' | 'number' | 'boolean' | 'choice' };
  /** Its name in the JSON object. */
  name: string;
  min: number | undefined;
  max: number | undefined;
  choices: FieldValue[];
}

export function isWithin(size: number, { min = -Infinity, max = Infinity }: Wanted): boolean {
  return size >= min && size <= max;
}

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, false: false, no: false }));

/** An entry that is not text, as the studies' readers find it in JSON or in prose. */
export function stated(entry: Wanted, text: string, cut: boolean): FieldValue | undefined {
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
export function spelt({ choices }: Wanted, given: unknown): FieldValue | undefined {
  return choices.find((choice) => choice === given);
}

export function asText(entry: Wanted, given: unknown, cut = false): string | undefined {
  if (typeof given !== 'string' && typeof given !== 'number') return undefined;
  const text = String(given).trim();
  return isWithin([...text].length, entry) ? markedIfCut(text, cut) : undefined;
}

export function complete(readings: (FieldValue | undefined)[]): FieldValue[] | undefined {
  return readings.every((reading) => reading !== undefined) ? readings : undefined;
}
