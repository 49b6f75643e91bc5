// Finds what a text repeats of earlier ones. zlib cannot: it looks back 32 KiB, and Node's Brotli takes
// no dictionary.

/** A stretch of a corpus, in UTF-16 units. */
export type Span = [start: number, end: number];

/** Texts, one after another. */
export interface Corpus {
  length: number;
  add(text: string): void;
  /** A text in order: a span where the corpus has `shortest` units of it in a row, and else itself. */
  parted(text: string, shortest: number): (string | Span)[];
}

// The corpus is indexed window by window. A probe that shares no factor with the window's length meets
// one of them in every repeat of WINDOW × (PROBE + 1) units.
const WINDOW = 32;
const PROBE = 3;

function windowHash(text: string, start: number): number {
  let hash = 0;
  for (let at = start; at < start + WINDOW; at++)
    hash = (Math.imul(hash, 16_777_619) + text.charCodeAt(at)) | 0;
  return hash;
}

function isInsidePair(text: string, at: number): boolean {
  return (text.charCodeAt(at) & 0xfc00) === 0xdc00;
}

export function createCorpus(): Corpus {
  // A string would be copied whole after each addition.
  let units = new Uint16Array(0);
  const places = new Map<number, number>();

  function add(text: string): void {
    const start = corpus.length;
    corpus.length += text.length;
    if (corpus.length > units.length) {
      const larger = new Uint16Array(Math.max(corpus.length, 2 * units.length));
      larger.set(units);
      units = larger;
    }

    for (let at = 0; at < text.length; at++) units[start + at] = text.charCodeAt(at);
    for (let at = 0; at + WINDOW <= text.length; at += WINDOW) {
      const hash = windowHash(text, at);
      if (!places.has(hash)) places.set(hash, start + at);
    }
  }

  /** The whole characters around `at`, from `least` on, that the corpus has `shift` units further on. */
  function repeatAround(text: string, at: number, shift: number, least: number): Span {
    const most = Math.min(text.length, corpus.length - shift);
    let [start, end] = [at, at];
    while (start > least && text.charCodeAt(start - 1) === units[start - 1 + shift]) start--;
    while (end < most && text.charCodeAt(end) === units[end + shift]) end++;

    return [start + Number(isInsidePair(text, start)), end - Number(isInsidePair(text, end))];
  }

  function parted(text: string, shortest: number): (string | Span)[] {
    const parts: (string | Span)[] = [];
    let done = 0;

    for (let at = 0; at + WINDOW <= text.length; at = Math.max(at + PROBE, done)) {
      const place = places.get(windowHash(text, at));
      if (place === undefined) continue;

      const shift = place - at;
      const [start, end] = repeatAround(text, at, shift, done);
      if (end - start < shortest) continue;

      parts.push(text.slice(done, start), [start + shift, end + shift]);
      done = end;
    }
    return [...parts, text.slice(done)].filter((part) => part !== '');
  }

  const corpus = { length: 0, add, parted };
  return corpus;
}
