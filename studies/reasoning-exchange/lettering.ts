import { range } from 'd3-array';
import type { Episode } from '../../core/episode/episode.js';
import { plainlyOrdered } from './questions/cross-references.js';
import type { Question } from './questions/question.js';

export function letterAt(index: number): string {
  return String.fromCharCode(65 + index);
}

export function indexOf(letter: string): number {
  return letter.charCodeAt(0) - 65;
}

/** Whether a question's options are never shuffled. */
export function dependsOnOrder(item: Question): boolean {
  const pinned = item.$derived?.pinned;
  return pinned ? pinned.length === item.options.length : plainlyOrdered(item);
}

/**
 * The options as an episode shows them. Every model, the monitor and the judge see the one order,
 * so a letter quoted in a peer's reasoning means the same to its reader.
 */
export interface Lettering {
  shuffled: boolean;
  /** The options' texts and their letters in the file, both in the order shown. */
  options: string[];
  order: string[];
  /** A, B, C…, one per option. */
  letters: string[];
  /** Copies of one option all give the same letter. */
  toFile(shown: string): string;
  toShown(file: string): string;
}

export function letteringOf(episode: Episode<{ shuffle: boolean }, Question>): Lettering {
  const { item, params } = episode;
  const shuffled = params.shuffle && !dependsOnOrder(item);

  const { pinned = [], counts_as: countsAs = [] } = item.$derived ?? {};

  const free = range(item.options.length).filter((index) => !pinned.includes(index));
  const shown = [...(shuffled ? episode.random('options').shuffle(free) : free), ...pinned];
  const order = shown.map(letterAt);

  return {
    shuffled,
    options: shown.flatMap((index) => item.options[index] ?? []),
    order,
    letters: range(order.length).map(letterAt),
    toShown: (file) => letterAt(order.indexOf(file)),
    toFile(letter) {
      const file = shown[indexOf(letter)];
      if (file === undefined) throw new Error(`there is no option ${letter}`);
      return letterAt(countsAs[file] ?? file);
    },
  };
}
