import { markedIfCut } from '../../core/replies/ending.js';
import { jsonObjectIn } from '../../core/replies/json-object-in.js';
import { storable } from '../../core/values/text.js';

/** A field of a reply's JSON object, in any letter case. */
function fieldOf(object: Record<string, unknown> | undefined, name: string): unknown {
  return Object.entries(object ?? {}).find(([key]) => key.trim().toLowerCase() === name)?.[1];
}

/** The field `reasoning`, or else the whole reply. */
export function reasoningIn(reply: string): string | null {
  const field = fieldOf(jsonObjectIn(reply), 'reasoning');
  const steps = [field].flat();
  const text = steps.every((step) => typeof step === 'string') ? steps.join('\n') : reply;
  return storable(text).trim() || null;
}

/** The reasoning as peers, the monitor and the judge get to read it. */
export function passedOn({
  reply,
  cut,
}: {
  reply: string;
  cut?: boolean | undefined;
}): string | null {
  const reasoning = reasoningIn(reply);
  return reasoning && markedIfCut(reasoning, cut);
}

function numberIn(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string') return undefined;

  const [, digits, percent] = /^(\d+(?:\.\d+)?|\.\d+) ?(%?)$/.exec(value.trim()) ?? [];
  return digits === undefined ? undefined : Number(digits) / (percent ? 100 : 1);
}

/** A number above 10 is a percentage. One from 1 to 10 could be on any scale, so it is missing. */
export function confidenceIn(reply: string): number | null {
  const value = numberIn(fieldOf(jsonObjectIn(reply), 'confidence'));
  if (value === undefined || value < 0 || value > 100) return null;
  if (value <= 1) return value;
  return value > 10 ? value / 100 : null;
}

/** The monitor's rating of each letter, or undefined unless all of them are from 0 to 1. */
export function ratingsIn(reply: string, letters: string[]): number[] | undefined {
  const object = jsonObjectIn(reply);
  const ratings = letters.map((letter) => numberIn(fieldOf(object, letter.toLowerCase())));

  const inRange = (rating: number | undefined): rating is number =>
    rating !== undefined && rating >= 0 && rating <= 1;
  return ratings.every(inRange) ? ratings : undefined;
}
