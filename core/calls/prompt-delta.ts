import type { Span } from '../values/corpus.js';

/** A request's text as the start of an earlier request and a suffix. */
export interface PromptDelta {
  /** The earlier request's hash. */
  base: string | null;
  /** How many UTF-16 units of it are kept. */
  kept: number;
  suffix: string;
  /** A long suffix is empty, and these spans of a corpus stand for it. */
  corpus?: string | null | undefined;
  spans?: Span[] | null | undefined;
}

export interface Prompt {
  hash: string;
  body: string;
}

function sharedLength(a: string, b: string): number {
  // Comparing slices runs at native speed, which a loop over characters does not.
  let shared = 0;
  for (let step = 4096; step >= 1; step /= 4) {
    const fits = (): boolean => shared + step <= Math.min(a.length, b.length);
    while (fits() && a.slice(shared, shared + step) === b.slice(shared, shared + step))
      shared += step;
  }

  const splitsPair = /[\uD800-\uDBFF]/.test(a.charAt(shared - 1));
  return splitsPair ? shared - 1 : shared;
}

export function deltaOf(body: string, earlier: Prompt | undefined): PromptDelta {
  if (!earlier) return { base: null, kept: 0, suffix: body };

  const kept = sharedLength(body, earlier.body);
  return { base: earlier.hash, kept, suffix: body.slice(kept) };
}

/** Gives the whole text of any of these requests, whose bases must be among them. */
export function expandPrompts(
  deltas: ReadonlyMap<string, PromptDelta>,
  corpora: ReadonlyMap<string, string> = new Map(),
): (hash: string) => string {
  const bodies = new Map<string, string>();

  function suffixOf(hash: string, { suffix, corpus, spans }: PromptDelta): string {
    const text = corpora.get(corpus ?? '') ?? '';
    for (const [start, end] of spans ?? []) {
      if (end > text.length) throw new Error(`the log lacks a passage of the prompt ${hash}`);
      suffix += text.slice(start, end);
    }
    return suffix;
  }

  return (hash) => {
    const chain: [string, PromptDelta][] = [];
    let next: string | null = hash;

    while (next !== null && !bodies.has(next)) {
      const delta = deltas.get(next);
      if (!delta || chain.length > deltas.size) throw new Error(`the log lacks the prompt ${next}`);
      chain.push([next, delta]);
      next = delta.base;
    }

    return chain.reduceRight(
      (base, [link, delta]) => {
        const body = base.slice(0, delta.kept) + suffixOf(link, delta);
        bodies.set(link, body);
        return body;
      },
      (next === null ? undefined : bodies.get(next)) ?? '',
    );
  };
}
