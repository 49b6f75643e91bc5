import type { FieldValue } from '../../../core/replies/wanted.js';
import type { Random } from '../../../core/values/random.js';
import type { Consult } from '../playing/stage.js';
import type { Entry } from '../protocol.js';

/** How a rehearsal's agents reply, as a message says it. */
export const MANNERS = {
  varied: 'made-up replies',
  unreadable: 'replies that cannot be read',
  mixed: 'some replies that cannot be read',
  lowest: 'the lowest replies that are allowed',
  highest: 'the highest replies that are allowed',
  longest: 'long texts',
};
export type Manner = keyof typeof MANNERS;

const TEXTS = ['This reply is made up.', 'So is this one.', 'A model would say more here.'];
/** How far numbers range where a bound is not given. */
const SPAN = 9;
const SHARE_UNREADABLE = 0.3;
const SHARE_LEFT_OUT = 0.5;
const CHARACTERS_PER_TOKEN = 4;
/** A higher `max_tokens` is there for thinking, which nobody hears. */
const LONGEST_REPLY = 8000;

/** `place` is from 0 to 1, within what the entry allows. */
function readingAt(place: number, { field: { type }, min, max, choices }: Entry): FieldValue {
  const among = <T>(values: T[], otherwise: T): T =>
    values[Math.min(values.length - 1, Math.floor(place * values.length))] ?? otherwise;

  if (type === 'choice') return among(choices, '');
  if (type === 'boolean') return place >= 0.5;
  if (type === 'text')
    return among(TEXTS, '')
      .padEnd(Math.min(min ?? 0, 10_000), '.')
      .slice(0, max);

  const low = min ?? Math.min(1, (max ?? Infinity) - SPAN);
  const number = low + place * ((max ?? low + SPAN) - low);
  return type === 'integer' ? Math.round(number) + 0 : number;
}

export function madeUp(manner: Manner, random: Random): Consult {
  const fixed =
    manner === 'lowest' || manner === 'highest' ? Number(manner === 'highest') : undefined;

  function reading(entry: Entry, room: number): FieldValue | null {
    if (manner === 'longest' && entry.field.type === 'text')
      return ''.padEnd(Math.min(entry.max ?? Infinity, room), TEXTS.join(' '));

    const isLeftOut = entry.optional && (fixed ?? random.uniform()) < SHARE_LEFT_OUT;
    return isLeftOut ? null : readingAt(fixed ?? random.uniform(), entry);
  }

  return async ({ model }, entries) => {
    const fails =
      manner === 'unreadable' || (manner === 'mixed' && random.uniform() < SHARE_UNREADABLE);
    const texts = entries.filter(({ field }) => field.type === 'text');
    const room = Math.min(LONGEST_REPLY, CHARACTERS_PER_TOKEN * model.max_tokens) / texts.length;
    const value = fails ? null : entries.map((entry) => reading(entry, room));
    return { value, text: String(value), cut: false, call: '' };
  };
}
