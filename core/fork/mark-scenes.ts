import type { Episode } from '../episode/episode.js';
import type { Block, Scene } from '../episode/scene.js';
import { isForced } from './forced.js';
import { treatmentsIn } from './lineage.js';
import { treatmentText, type Treatment } from './treatment.js';

function marked(block: Block): Block {
  if (block.kind === 'speech' && isForced(block.call)) {
    return { ...block, tags: [{ text: 'forced reply', tone: 'bad' }, ...block.tags] };
  }
  if (block.kind !== 'network') return block;

  const nodes = block.nodes.map((node) => (isForced(node.call) ? { ...node, forced: true } : node));
  return { ...block, nodes };
}

function noteOn(treatment: Treatment, parent: string | undefined): Block {
  const { sweep, resampled } = treatment;
  const origin = parent === undefined ? `sweep ${sweep}` : `episode ${parent} of ${sweep}`;
  const text = `Forked from ${origin}: ${treatmentText(treatment)}. Sampling starts anew in round ${resampled}.`;
  return { kind: 'note', label: 'Fork', text };
}

/** Any study's scenes, with a note where a fork begins and a mark on each forced reply. */
export function withForkMarks(scenes: Scene[], episode: Episode): Scene[] {
  const { fork } = episode;
  if (!fork) return scenes;

  return scenes.map((scene, at) => {
    const opensRound = scenes[at - 1]?.round !== scene.round;
    const notes = (opensRound ? treatmentsIn(episode, scene.round) : []).map((treatment) =>
      noteOn(treatment, treatment === fork.treatments.at(-1) ? fork.parent : undefined),
    );
    return { ...scene, blocks: [...notes, ...scene.blocks.map(marked)] };
  });
}
