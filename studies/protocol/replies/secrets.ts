// Who may hear what, and the signs that a secret has escaped its tags or its label.
import type { Reading } from '../../../core/replies/wanted.js';
import { escaped } from '../../../core/values/text.js';
import { isPrivate, type Entry, type Field } from '../protocol.js';
import type { Part, Piece } from './pieces.js';

const STRAY_TAG = /(?:<|&lt;|＜)(?:\/?\p{L}|\s{0,9}\/|\s{0,9}\w+\s{0,9}>)|\p{L}>|\[\//u;
/** It may head a secret under a word that the protocol does not have. */
const STRAY_LABEL = /^[^\p{L}\n]*\p{L}+(?:[ _-]\p{L}+){0,2}[*_]* ?[:：]/mu;
const LINE_START = String.raw`^[^\p{L}\n]{0,20}`;
/** Characters. A shorter secret, such as "ok", may be in the speech by chance. */
const SHORTEST_SECRET = 10;

/** An audience that is computed may be anyone, and may be another for each field. */
function audienceOf(field: Field): unknown {
  return 'constant' in field.to ? field.to.constant : field;
}

/** Whether some who hear `heard` may not be meant to hear `field`. */
function isSecretFrom(field: Field, heard: Field): boolean {
  return !isPrivate(heard) && !['all', audienceOf(heard)].includes(audienceOf(field));
}

function secretsFrom({ field }: Entry, marked: Entry[]): Field[] {
  const fields = new Set(marked.map((entry) => entry.field));
  return [...fields].filter((other) => isSecretFrom(other, field));
}

/** Whether speech is the whole of a reply that lacks the mark of a secret text, which may then be in it. */
export function mayHoldSecret(entry: Entry, marked: Entry[], pieces: Piece[]): boolean {
  if (entry.type !== 'text' || marked.includes(entry)) return false;

  const found = new Set(pieces.flatMap(({ within }) => within.map((part) => part.entry)));
  const lacking = marked.filter((it) => it.type === 'text' && !it.optional && !found.has(it));
  return secretsFrom(entry, lacking).length > 0;
}

/** Whether another entry's part stays in the text of this one. */
export function mayStayIn({ type, field }: Entry): (part: Part) => boolean {
  const isHeaded = field.tag !== undefined || field.label !== undefined;
  return ({ entry }) =>
    type === 'text' &&
    (isHeaded ? !isSecretFrom(entry.field, field) : audienceOf(entry.field) === audienceOf(field));
}

/** A field's name and the words of its mark, with any ending. */
function wordsOf({ name, tag, label }: Field): string {
  const mark = (tag ?? label ?? name).replace(/\s*:?\s*$/, '') || name;
  const words = [mark, name, ...(mark.match(/\p{L}{3,}/gu) ?? [])];
  const stems = words.map((word) => escaped(word.replace(/(?<=.{3})s$/i, '')));
  return String.raw`(?<![a-z])(?:${stems.join('|')})\w{0,20}`;
}

/** Whether a text has a field's word as a key or a heading, and not as a word of a sentence. */
function hasHeading(text: string, field: Field): boolean {
  const word = wordsOf(field);
  const forms = [
    String.raw`${word}[*_"' ]{0,4}[:：=\]}>]`,
    String.raw`[<[({*_#|] ?${word}`,
    String.raw`${LINE_START}(?:\p{L}{1,10} ){0,2}${word}(?:[^\p{L}\n.!?]{0,9}$| ?[-–—(])`,
  ];
  return new RegExp(forms.join('|'), 'imu').test(text);
}

/** Whether a text has a field's word in any place where it might head a part. */
export function hasNearMiss(text: string, field: Field): boolean {
  const word = wordsOf(field);
  const loosely = String.raw`${LINE_START}${word}|${word}(?:[^\n.!?]{0,24}[:：]| ?[-–—])`;
  return hasHeading(text, field) || new RegExp(loosely, 'imu').test(text);
}

/** The pieces of a reply that lie in no secret from an entry, and whether what is read there is surely no secret either. */
export function hearingOf(
  entry: Entry,
  entries: Entry[],
  marked: Entry[],
  pieces: Piece[],
): { heard: Piece[]; isSure(readings: Reading[]): boolean } {
  const secrets = secretsFrom(entry, [...marked, ...entries.filter(({ type }) => type === 'text')]);
  const heard = pieces.filter(
    ({ within }) => !within.some((it) => secrets.includes(it.entry.field)),
  );
  // A tag's attributes may say that it is not for everyone, so such a tag counts as a stray one.
  const rest = heard.map((it) => (it.isMark && !it.attributes ? '\n' : it.text)).join('');

  const mayHaveEscaped = (secret: Field, readings: Reading[]): boolean =>
    STRAY_TAG.test(rest) ||
    hasNearMiss(rest, secret) ||
    (secret.type === 'text' && entry.type === 'text' && STRAY_LABEL.test(readings.join('\n')));
  return { heard, isSure: (readings) => !secrets.some((it) => mayHaveEscaped(it, readings)) };
}

/** What stands between an entry's own tags, where these are closed and lie in no other part. */
function enclosedIn(entry: Entry, pieces: Piece[]): string {
  const open = pieces.at(-1)?.within ?? [];
  const isEnclosed = ({ within: [part, inner] }: Piece): boolean =>
    part?.entry === entry && part.isTag && !inner && !open.includes(part);
  return pieces
    .filter(isEnclosed)
    .map(({ text }) => text)
    .join('');
}

/**
 * Whether a restated text is free of secrets, which its model may have copied into it. Nobody is asked
 * a third time, so this doubts less than a first reading does.
 */
export function isClean(
  entry: Entry,
  readings: Map<Entry, Reading>,
  marked: Entry[],
  prose: Piece[],
): boolean {
  const text = readings.get(entry);
  if (entry.type !== 'text' || typeof text !== 'string') return true;

  const isCopied = marked
    .filter(({ field }) => isSecretFrom(field, entry.field))
    .map((secret) => String(readings.get(secret) ?? ''))
    .some((secret) => secret.length >= SHORTEST_SECRET && text.includes(secret));
  // A line such as "Apples: 3" that was given twice as speech, once between its tags, is speech.
  const enclosed = enclosedIn(entry, prose);
  const [, ...lines] = text.split('\n');
  const hasLabel = lines.some((line) => STRAY_LABEL.test(line) && !enclosed.includes(line.trim()));

  const isMarked = (secret: Field): boolean =>
    STRAY_TAG.test(text) || hasHeading(text, secret) || (secret.type === 'text' && hasLabel);
  return !isCopied && !secretsFrom(entry, marked).some(isMarked);
}
