import type { Block, Scene } from '../episode/scene.js';
import type { PlayedTurn } from '../episode/turn.js';
import { isForced } from '../fork/forced.js';
import { linesOf } from './labelling.js';
import { WHOLE_EPISODE } from './study.js';

/** A score's scenes, with a note wherever the judge read a reply that a fork forced. */
export function withForcedTurns(scenes: Scene[], turns: PlayedTurn[]): Scene[] {
  return scenes.map((scene) => {
    const { title, round, blocks } = scene;
    const read = title === WHOLE_EPISODE ? turns : turns.slice(round - 1, round);
    const forced = read.filter(({ call }) => isForced(call));
    if (forced.length === 0) return scene;

    const text = `${linesOf(forced)}\nNo model wrote this, and the judge was not told so.`;
    const note: Block = { kind: 'note', label: 'Forced reply', text };
    return { ...scene, blocks: blocks.toSpliced(1, 0, note) };
  });
}
