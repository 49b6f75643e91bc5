import { LRUCache } from 'lru-cache';
import type { MurmurEvent } from '../../core/events/event.js';

type Identity = Pick<MurmurEvent, 'source' | 'subject' | 'seq'>;
type Run = [first: number, last: number];

export interface SeenEvents {
  has(event: Identity): boolean;
  add(event: Identity): void;
}

/**
 * Keeps each subject's unbroken runs of `seq`, usually one, and forgets the least recent subjects
 * beyond `most` runs. The highest `seq` alone would hide the events that a republish fills in.
 */
export function seenEvents(most: number): SeenEvents {
  const runs = new LRUCache<string, Run[]>({
    maxSize: most,
    sizeCalculation: ({ length }) => length,
  });
  const keyOf = ({ source, subject }: Identity): string => `${source} ${subject}`;

  return {
    has: (event) =>
      runs.get(keyOf(event))?.some(([first, last]) => first <= event.seq && event.seq <= last) ??
      false,

    add(event) {
      const { seq } = event;
      const known = runs.get(keyOf(event)) ?? [];
      const touches = ([first, last]: Run): boolean => first - 1 <= seq && seq <= last + 1;

      const ends = [seq, ...known.filter(touches).flat()];
      const apart = known.filter((run) => !touches(run));
      runs.set(keyOf(event), [...apart, [Math.min(...ends), Math.max(...ends)]]);
    },
  };
}
