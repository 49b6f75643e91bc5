import { escaped } from '../../../core/values/text.js';
import type { Entry } from '../protocol.js';
import { marksOf } from './wording.js';

/** A reply with more tags and labels than this, or deeper ones, has run into a loop. */
const MOST = { marks: 2000, depth: 8 };

/** What one tag or label heads. */
export interface Part {
  entry: Entry;
  isTag: boolean;
}

/** A stretch of a free reply, with the parts that it lies in, outermost first. */
export interface Piece {
  text: string;
  within: Part[];
  /** It is the tag or the label of the innermost. */
  isMark?: boolean;
  attributes?: string | undefined;
}

function anyOf(marks: Map<string, Entry>): string {
  const longestFirst = [...marks.keys()].sort((a, b) => b.length - a.length);
  return longestFirst.map(escaped).join('|') || '(?!)';
}

/** Cuts a reply at its tags and labels. Whatever does not nest properly stays in the text. */
export function piecesOf(entries: Entry[], reply: string): Piece[] {
  const [tags, labels] = [new Map<string, Entry>(), new Map<string, Entry>()];
  for (const [entry, { tag, label }] of marksOf(entries)) {
    if (tag) tags.set(tag.toLowerCase(), entry);
    if (label) labels.set(label.replace(/:$/, '').toLowerCase(), entry);
  }

  const tag = String.raw`<\s?(?<slash>/?)\s?(?<tag>${anyOf(tags)})(?<attributes>\s[^<>]{0,200})?>`;
  // Markdown may wrap a label, with its colon inside or outside. One that ends in a word has a colon.
  const label = String.raw`^[ \t#]{0,8}[*_]{0,2}(?<label>${anyOf(labels)})(?:[*_]{0,2} ?:|(?<![\p{L}\p{N}]))[*_]{0,2}`;
  const marks = [...reply.matchAll(new RegExp(`${tag}|${label}`, 'gimu'))];
  if (marks.length > MOST.marks) return [{ text: '', within: [] }];

  const pieces: Piece[] = [{ text: reply.slice(0, marks[0]?.index), within: [] }];
  let within: Part[] = [];

  for (const [at, { 0: text, index, groups = {} }] of marks.entries()) {
    const isTag = groups.tag !== undefined;
    const entry = (isTag ? tags : labels).get((groups.tag ?? groups.label ?? '').toLowerCase());
    const isInTag = within.some((part) => part.isTag);
    const inner = within.at(-1);
    let after = reply.slice(index + text.length, marks[at + 1]?.index);

    if (groups.slash && inner?.isTag && inner.entry === entry) {
      pieces.push({ text, within, isMark: true });
      within = within.slice(0, -1);
    } else if (!entry || groups.slash || (isInTag && !isTag) || within.length === MOST.depth) {
      after = text + after;
    } else {
      // Only a mark that starts a line ends a labelled text.
      const startsLine = !isTag || /\n[ \t]*$/.test(reply.slice(Math.max(0, index - 9), index));
      const outer = startsLine && !isInTag ? [] : within;
      within = [...outer, { entry, isTag }];
      pieces.push({ text, within, isMark: true, attributes: groups.attributes?.trim() });

      // A value that no closing tag follows ends with its line.
      if (entry.type !== 'text' && !(isTag && marks[at + 1]?.groups?.slash)) {
        const [line = ''] = /^\s*.*/.exec(after) ?? [];
        pieces.push({ text: line, within });
        [within, after] = [outer, after.slice(line.length)];
        if (after === '') continue;
      }
    }
    pieces.push({ text: after, within });
  }
  return pieces;
}
