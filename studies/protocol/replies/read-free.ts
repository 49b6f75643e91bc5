import {
  asText,
  complete,
  spelt,
  stated,
  type FieldValue,
} from '../../../core/replies/read-entry.js';
import { escaped, unanimous } from '../../../core/replies/vocabulary.js';
import type { Entry } from '../protocol.js';
import { marksOf, type Mark } from './wording.js';

/** A reply with more marks than this has run into a loop. */
const MOST_MARKS = 2000;

interface Span {
  start: number;
  end: number;
}

/** The part of a free reply that gives one entry, with its tags or its label. */
interface Stretch extends Span {
  entry: Entry;
  content: Span;
}

function tagged(entry: Entry, tag: string, text: string): Stretch[] {
  const signs = [...text.matchAll(new RegExp(`< ?(/?) ?${escaped(tag)} ?>`, 'gi'))];

  return signs.flatMap((opening, at) => {
    const closing = signs[at + 1];
    // Prose may name a tag before using it. A text's stray tag is kept, as it may open a secret.
    const isClosed = !!closing?.[1];
    if (opening[1] || (closing && !isClosed && entry.field.type !== 'text')) return [];

    const content = {
      start: opening.index + opening[0].length,
      end: closing?.index ?? text.length,
    };
    const end = content.end + (isClosed ? closing[0].length : 0);
    return [{ entry, start: opening.index, end, content }];
  });
}

/** Markdown may wrap a label, with its colon inside or outside. A label that ends in a word has a colon. */
function labelPattern(label: string): RegExp {
  const words = label.replace(/:$/, '');
  const colon = /[:\p{L}\p{N}]$/u.test(label) ? '[*_]{0,2} ?:' : '';
  return new RegExp(`[*_]{0,2}(?<![\\p{L}\\p{N}])${escaped(words)}${colon}[*_]{0,2}`, 'giu');
}

/** A labelled text runs to the next mark, and any other value to the end of its line. */
function stretchesIn(entries: Entry[], marks: Mark[], text: string): Stretch[] | undefined {
  const tags = entries.flatMap((entry, at) =>
    marks[at]?.tag ? tagged(entry, marks[at].tag, text) : [],
  );
  const found = entries.flatMap((entry, at) => {
    const matches = marks[at]?.label ? [...text.matchAll(labelPattern(marks[at].label))] : [];
    return matches.map((match) => ({
      entry,
      start: match.index,
      from: match.index + match[0].length,
    }));
  });
  if (tags.length + found.length > MOST_MARKS) return undefined;

  // "Answer:" inside "First answer:" is no label of its own.
  const labels = found.filter(
    ({ start, from }) => !found.some((other) => other.start < start && other.from >= from),
  );
  const starts = [...tags, ...labels].map(({ start }) => start).sort((a, b) => a - b);

  const labelled = labels.map(({ entry, start, from }) => {
    const rest = text.slice(
      from,
      starts.find((next) => next >= from),
    );
    const end =
      from + (entry.field.type === 'text' ? rest : (/^\s*.*/.exec(rest)?.[0] ?? '')).length;
    return { entry, start, end, content: { start: from, end } };
  });
  return [...tags, ...labelled].sort((a, b) => a.start - b.start);
}

/** A span of the reply without the stretches that begin in it. */
function without(stretches: Stretch[], text: string, { start, end }: Span): string {
  let [kept, from] = ['', start];

  for (const stretch of stretches.filter((it) => it.start >= start && it.start < end)) {
    kept += text.slice(from, stretch.start);
    from = Math.max(from, stretch.end);
  }
  return (kept + text.slice(from, end)).trim();
}

function hasSameAudience({ field: a }: Entry, { field: b }: Entry): boolean {
  return a === b || ('constant' in a.to && a.to.source !== '' && a.to.source === b.to.source);
}

export function readFree(entries: Entry[], text: string, cut: boolean): FieldValue[] | undefined {
  const marks = marksOf(entries);
  const stretches = stretchesIn(entries, marks, text);
  if (!stretches || text === '') return undefined;

  function readSpan(
    entry: Entry,
    span: Span,
    isMarked: boolean,
    others: Stretch[],
  ): FieldValue | undefined {
    const isCut = cut && span.end === text.length;
    // What is meant for other ears must not travel inside this text.
    if (entry.field.type === 'text') {
      return asText(
        entry,
        without(
          others.filter((other) => !hasSameAudience(entry, other.entry)),
          text,
          span,
        ),
        isCut,
      );
    }
    if (isCut) return isMarked ? undefined : stated(entry, text, true);

    const content = without(others, text, span);
    const alone = spelt(entry, content) ?? stated(entry, content, false);
    return alone ?? (isMarked ? stated(entry, `Answer: ${content}`, false) : undefined);
  }

  return complete(
    entries.map((entry, at) => {
      const others = stretches.filter((stretch) => stretch.entry !== entry);
      if (!marks[at]?.tag && !marks[at]?.label)
        return readSpan(entry, { start: 0, end: text.length }, false, others);

      // A tag that is never closed is whole only in a text that was cut.
      const isWhole = ({ end, content }: Stretch): boolean =>
        !marks[at]?.tag || end > content.end || (cut && end === text.length);
      const own = stretches.filter((stretch) => stretch.entry === entry && isWhole(stretch));
      return unanimous(own.map(({ content }) => readSpan(entry, content, true, others)));
    }),
  );
}
