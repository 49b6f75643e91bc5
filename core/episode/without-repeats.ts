import { createCorpus } from '../values/corpus.js';
import { excerpt } from '../values/text.js';
import type { Block, Scene } from './scene.js';

/** A shorter question or note reads better whole. */
const SHORTEST_TEXT = 1000;
const SHORTEST_REPEAT = 200;
const OPENING = 40;
const POINTER = '[as before: ';

/** The same scenes, in which a long question or note only points to what was shown before. */
export function withoutRepeats(scenes: Scene[]): Scene[] {
  const corpus = createCorpus();

  function abridged(text: string): string {
    if (text.length < SHORTEST_TEXT) return text;

    let at = 0;
    const parts = corpus.parted(text, SHORTEST_REPEAT).map((part) => {
      const start = at;
      at += typeof part === 'string' ? part.length : part[1] - part[0];
      if (typeof part === 'string') return part;

      const opening = text.slice(start, start + SHORTEST_REPEAT).replaceAll(POINTER, '');
      const characters = [...excerpt(opening)].slice(0, OPENING);
      return `${POINTER}${characters.join('')}…]`;
    });
    return parts.join('');
  }

  function shown(text: string): string {
    // The second pass finds the pointers that an earlier listener's question has too.
    const brief = abridged(abridged(text));
    corpus.add(brief);
    return brief;
  }

  function blockOf(block: Block): Block {
    if (block.kind === 'note') return { ...block, text: shown(block.text) };
    if (block.kind !== 'speech') return block;

    const asked = block.asked && shown(block.asked);
    corpus.add(block.text);
    return asked ? { ...block, asked } : block;
  }
  return scenes.map((scene) => ({ ...scene, blocks: scene.blocks.map(blockOf) }));
}
