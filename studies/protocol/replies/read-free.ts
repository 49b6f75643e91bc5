import { markedIfCut } from '../../../core/replies/ending.js';
import { readValues } from '../../../core/replies/read-values.js';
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

/** Reads each entry of a reply in prose. Nothing that may lie in a secret is read for others to hear. */
export function readFree(entries: Entry[], reply: string, cut: boolean): Reading[] {
  const pieces = piecesOf(entries, reply);
  const marked = markedAmong(entries);

  return entries.map((entry) => {
    const { heard, isSure } = hearingOf(entry, entries, marked, pieces);
    const own = heard.flatMap(({ within }) => within.filter((part) => part.entry === entry));
    const parts = marked.includes(entry) ? [...new Set(own)] : [undefined];
    const isAbsent = reply === '' || (parts.length === 0 && !hasNearMiss(reply, entry.field));
    if (entry.optional && isAbsent && !cut) return null;

    const readings = parts.map((part) => readPart(entry, part, pieces, cut));
    if (readings.length === 0 || readings.includes(undefined) || !isSure(readings))
      return undefined;

    // Nobody hears a private text, so all its parts can be kept.
    const isNotes = entry.type === 'text' && isPrivate(entry.field);
    return isNotes ? readings.join('\n') : unanimous(readings);
  });
}
