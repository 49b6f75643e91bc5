// The forms of a reply that have one meaning. Any other prose is left for its model to restate.
import { escaped } from '../values/text.js';
import { jsonParts, soleObject } from './json-object-in.js';
import { plain, spelt } from './spelling.js';
import { withoutThinking } from './thinking.js';
import { textWithin, unanimous, type Reading, type Wanted } from './wanted.js';

/** Characters. How much of a reply's end is searched for its last sentence and its last box. */
const TAIL = 2000;
/** The stop of "B. Yeast" or of "this vs. that" ends no sentence. */
const SENTENCE_END = /(?<=\p{L}{2}(?<!\bvs|\bno))[.!] |[.!] ?\n/iu;
const BOX = /\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}/;
/** What comes before an object that is only quoted: the start of its sentence, or "an example:". */
const QUOTING = /(?:[\p{L}\d,](?<!\b(?:answer|choice) is) ?|\b(?:example|sample|e\.g)\b.*\s*)$/iu;

/** A sentence that opens so gives no value. It only casts doubt on an earlier one. */
const SECOND_THOUGHT =
  /(?:^|[.!?\n])\W{0,9}(?:\w{2,3},? )?(?:wait|actually|no,|sorry|oops|correction|revised|updated|final|on (?:second|reflection)|(?:make|change|scratch) (?:it|that))(?!\w)/i;

/** The allowed answers among the last words of a text. */
export function named(wanted: Wanted, text: string): Reading[] {
  const words = text.slice(-TAIL).split(/[,;:]?\s+/);
  return words.flatMap((word) => (word === 'a' ? [] : (spelt(wanted, word) ?? [])));
}

const keyOf = (name: string): string => name.trim().toLowerCase();
const lastWord = (text: string): string => text.trim().split(/\s/).at(-1) ?? '';

/** The answers after a form that may take it back. Speech often ends in another's number, which does not. */
export function afterthoughts(wanted: Wanted, after: string, isSpeech = false): Reading[] {
  const tail = after.slice(-TAIL);
  const doubt = tail.search(SECOND_THOUGHT);
  if (doubt >= 0) return named(wanted, tail.slice(doubt));
  return isSpeech ? [] : named(wanted, lastWord(tail.replace(/ instead\W{0,9}$/i, '')));
}

function lastSentence(wanted: Wanted, tail: string): Reading {
  const noun = `(?:answer|choice|decision|option|${escaped(wanted.name)})`;
  const cue = String.raw`(?:(?:so|thus|therefore|hence),? )?(?:the |my )?(?:(?:final|correct|right|best) )?${noun}(?: is\b:?| ?[:=])\s*`;
  const [, ...cued] = tail.split(new RegExp(`(?:^|[.!?] |(?<![:,\\s])\\s*\\n) ?(?:${cue})+`, 'i'));
  const afterCue = spelt(wanted, cued.at(-1));
  const last = afterCue ?? spelt(wanted, tail.split(SENTENCE_END).at(-1));

  // Other answers that are given in the same way make it the end of a list.
  const alike = afterCue === undefined ? tail.split('\n') : cued;
  return unanimous([last, ...alike.flatMap((text) => spelt(wanted, text) ?? [])]);
}

function lastBox(wanted: Wanted, tail: string): Reading[] {
  const parts = tail.split(BOX);
  const [between = '', inside, after = ''] = parts.slice(-3);
  if (inside === undefined) return [];

  const isOneOfSeveral = parts.length > 3 && /^(?:\W|or|and)*$/.test(between);
  return isOneOfSeveral ? [undefined] : [spelt(wanted, inside), ...named(wanted, after)];
}

/** The one answer of a text that has no JSON: alone, under its name, boxed or as the last sentence. */
function statedIn(wanted: Wanted, text: string): Reading {
  const prose = plain(text).trim();
  const tail = prose.slice(-TAIL);
  const name = escaped(wanted.name);
  const alone = spelt(wanted, text);
  if (alone !== undefined) return alone;

  const parts = prose.split(new RegExp(`(?:<${name}>|^ ?${name} ?:)\\s*([^<\\n]*)`, 'im'));
  const marked = [...new Set(parts.filter((_, at) => at % 2))].map((part) => spelt(wanted, part));
  const ending = marked.length > 0 ? afterthoughts(wanted, parts.at(-1) ?? '') : [];
  const last = [lastSentence(wanted, tail) ?? []].flat();
  return unanimous([...marked, ...ending, ...lastBox(wanted, tail), ...last]);
}

/** Reads each value from the reply's JSON. One that is wanted alone may also be stated without it. */
export function readValues(all: Wanted[], reply: string, cut = false): Reading[] {
  const text = withoutThinking(reply);
  const parts = jsonParts(text);
  const object = text === '{}' ? {} : soleObject(parts);
  const after = text.slice(parts.at(-1)?.end);

  const members = parts.flatMap(({ start, members: own }) => {
    const lead = plain(text.slice(Math.max(0, start - 200), start));
    // Prose that was cut off may have been about to change its mind.
    const isMeant = cut ? lead.trim() === '' : !QUOTING.test(lead);
    return own.map(({ key, value }) => ({ key, value: isMeant ? value : undefined }));
  });

  return all.map((wanted) => {
    const given = members.filter(({ key }) => keyOf(key) === keyOf(wanted.name));
    if (wanted.optional && object && given.every(({ value }) => value === null)) return null;
    if (wanted.type === 'text') return textWithin(wanted, object?.[wanted.name]);
    if (given.length === 0) return all.length === 1 && !cut ? statedIn(wanted, text) : undefined;

    const values = given.map(({ value }) => spelt(wanted, value));
    return unanimous([...values, ...afterthoughts(wanted, after)]);
  });
}
