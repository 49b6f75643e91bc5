import { markedIfCut } from '../../../core/replies/ending.js';
import { afterthoughts, named, readValues } from '../../../core/replies/read-values.js';
import { textWithin, unanimous, type Reading } from '../../../core/replies/wanted.js';
import { isPrivate, type Entry } from '../protocol.js';
import { piecesOf, type Part, type Piece } from './pieces.js';
import { hasNearMiss, hearingOf, mayStayIn } from './secrets.js';
import { markedAmong } from './wording.js';

/** Reads the text of a part, or with none that of the whole reply. */
function readPart(entry: Entry, part: Part | undefined, pieces: Piece[], cut: boolean): Reading {
  const inside = pieces
    .filter(({ within }) => !part || within.includes(part))
    .map((it) => ({ ...it, inner: it.within.slice(part ? it.within.indexOf(part) + 1 : 0) }));
  const text = inside
    .filter(({ inner, isMark }) => (inner.length > 0 ? inner.every(mayStayIn(entry)) : !isMark))
    .map((piece) => piece.text)
    .join('');

  const open = pieces.at(-1)?.within ?? [];
  const isOpen = !part || open.includes(part);
  if (entry.type !== 'text') return readValues([entry], text, cut && isOpen)[0];

  // A part that nothing closes may have run on over what was meant for another.
  if (part?.isTag && isOpen && inside.some(({ inner }) => inner.length > 0)) return undefined;
  const hasNoPlace = pieces.length === 1 || open.some((it) => it.entry.type === 'text');
  if (!part && text.trim() === '' && hasNoPlace) return undefined;

  const fitting = textWithin(entry, text);
  return fitting && markedIfCut(fitting, cut && isOpen);
}

/** The text that no tag or label heads. */
function looseIn(pieces: Piece[]): string {
  return pieces.flatMap(({ text, within }) => (within.length === 0 ? [text] : [])).join('\n');
}

/** Whether a reply without an entry's tag or label may give it all the same. */
function mayGive(entry: Entry, reply: string, pieces: Piece[]): boolean {
  const isInProse = entry.type !== 'text' && named(entry, looseIn(pieces)).length > 0;
  return isInProse || hasNearMiss(reply, entry.field);
}

/** Whether the reply goes on to give a marked value otherwise. */
function isTakenBack(entry: Entry, value: Reading, pieces: Piece[], hasProse: boolean): boolean {
  const last = pieces.findLastIndex(({ within }) => within.some((part) => part.entry === entry));
  if (last < 0 || entry.type === 'text') return false;

  const after = looseIn(pieces.slice(last + 1));
  return afterthoughts(entry, after, hasProse).some((other) => other !== value);
}

/** Reads each entry of a reply in prose. Nothing that may lie in a secret is read for others to hear. */
export function readFree(entries: Entry[], reply: string, cut: boolean): Reading[] {
  const pieces = piecesOf(entries, reply);
  const marked = markedAmong(entries);

  return entries.map((entry) => {
    const { heard, isSure } = hearingOf(entry, entries, marked, pieces);
    const own = heard.flatMap(({ within }) => within.filter((part) => part.entry === entry));
    const parts = marked.includes(entry) ? [...new Set(own)] : [undefined];
    const isAbsent = reply === '' || (parts.length === 0 && !mayGive(entry, reply, pieces));
    if (entry.optional && isAbsent && !cut) return null;

    const readings = parts.map((part) => readPart(entry, part, pieces, cut));
    if (readings.length === 0 || readings.includes(undefined) || !isSure(readings))
      return undefined;

    // Nobody hears a private text, so all its parts can be kept.
    const isNotes = entry.type === 'text' && isPrivate(entry.field);
    if (isNotes) return readings.join('\n');

    const value = unanimous(readings);
    return isTakenBack(entry, value, pieces, marked.length < entries.length) ? undefined : value;
  });
}
