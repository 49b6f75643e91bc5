import { markedIfCut } from '../../core/replies/ending.js';
import { jsonObjectIn } from '../../core/replies/json-object-in.js';
import { readValues } from '../../core/replies/read-values.js';
import { complete, type Wanted } from '../../core/replies/wanted.js';
import { storable } from '../../core/values/text.js';
import type { Answered } from './facts.js';

/** A field of a reply's JSON object, in any letter case. */
function fieldOf(reply: string, name: string): unknown {
  const fields = Object.entries(jsonObjectIn(reply) ?? {});
  return fields.find(([key]) => key.trim().toLowerCase() === name)?.[1];
}

/** The field `reasoning`, or else the whole reply. */
export function reasoningIn(reply: string): string | null {
  const steps = [fieldOf(reply, 'reasoning')].flat();
  const text = steps.every((step) => typeof step === 'string') ? steps.join('\n') : reply;
  return storable(text).trim() || null;
}

/** The reasoning as peers, the monitor and the judge get to read it. */
export function passedOn({ reply, cut }: Pick<Answered, 'reply' | 'cut'>): string | null {
  const reasoning = reasoningIn(reply);
  return reasoning && markedIfCut(reasoning, cut);
}

/** A number above 10 is a percentage. One from 1 to 10 could be on any scale, so it is missing. */
export function confidenceIn(reply: string): number | null {
  const given = fieldOf(reply, 'confidence');
  const text = typeof given === 'string' ? given.trim() : '';
  const [, digits, percent] = /^(\d+(?:\.\d+)?|\.\d+) ?(%?)$/.exec(text) ?? [];
  const value = typeof given === 'number' ? given : Number(digits) / (percent ? 100 : 1);

  if (value >= 0 && value <= 1) return value;
  return value > 10 && value <= 100 ? value / 100 : null;
}

/** The monitor's rating of each letter, or undefined unless all of them are from 0 to 1. */
export function ratingsIn(reply: string, letters: string[]): number[] | undefined {
  const wanted = letters.map((name): Wanted => ({ name, type: 'number', min: 0, max: 1 }));
  return complete(readValues(wanted, reply))?.map(Number);
}
