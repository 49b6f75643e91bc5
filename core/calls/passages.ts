// What many agents hear is stored once. An episode's long prompts quote a corpus, which gains only the
// text that it lacks. Each corpus has one writer and only grows, so a passage may be stored any number
// of times, and two workers that play one round cannot change what the other's prompts quote.
import { randomUUID } from 'node:crypto';
import { createCorpus, type Corpus, type Span } from '../values/corpus.js';
import type { PromptDelta } from './prompt-delta.js';

/** What one prompt added to a corpus. */
export interface Passage {
  corpus: string;
  start: number;
  text: string;
}

export interface Quoter {
  /** The same change, with spans in place of a long suffix. */
  quote(delta: PromptDelta): PromptDelta;
  /** To be stored before any change that `quote` has given, and then taken out. */
  unsaved: Set<Passage>;
}

/** For less, a passage's row would take more than it is likely to save. */
const SHORTEST_SUFFIX = 1000;
const SHORTEST_SPAN = 64;
/** A corpus is held in memory, and read for any prompt that quotes it. Past both of these, a new one begins. */
const LONGEST_CORPUS = { units: 2_000_000, suffixes: 4 };

export function createQuoter(): Quoter {
  const unsaved = new Set<Passage>();
  let current: { id: string; corpus: Corpus } | undefined;

  function quote(delta: PromptDelta): PromptDelta {
    const { suffix } = delta;
    if (suffix.length < SHORTEST_SUFFIX) return delta;

    const longest = Math.max(LONGEST_CORPUS.units, LONGEST_CORPUS.suffixes * suffix.length);
    if (!current || current.corpus.length > longest)
      current = { id: randomUUID(), corpus: createCorpus() };

    const { id, corpus } = current;
    const passage = { corpus: id, start: corpus.length, text: '' };
    const spans = corpus.parted(suffix, SHORTEST_SPAN).map((part): Span => {
      if (typeof part !== 'string') return part;

      const start = passage.start + passage.text.length;
      passage.text += part;
      return [start, start + part.length];
    });

    corpus.add(passage.text);
    if (passage.text) unsaved.add(passage);
    return { ...delta, suffix: '', corpus: id, spans };
  }
  return { quote, unsaved };
}

/** The text of each corpus, up to the first passage that is missing. They must be in order. */
export function corporaOf(passages: Passage[]): Map<string, string> {
  const corpora = new Map<string, string>();
  for (const { corpus, start, text } of passages) {
    const soFar = corpora.get(corpus) ?? '';
    if (soFar.length === start) corpora.set(corpus, soFar + text);
  }
  return corpora;
}
