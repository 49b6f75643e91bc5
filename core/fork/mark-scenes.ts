import type { Episode } from '../episode/episode.js';
import type { Block, Scene } from '../episode/scene.js';
import type { Describe } from './describe.js';
import { isForced } from './forced.js';
import { treatmentsIn, type Lineage } from './lineage.js';
import { samplingText, treatmentText, type Treatment } from './treatment.js';

function marked(block: Block): Block {
  if (block.kind === 'speech' && isForced(block.call)) {
    return { ...block, tags: [{ text: 'forced reply', tone: 'bad' }, ...block.tags] };
  }
  if (block.kind !== 'network') return block;

  const nodes = block.nodes.map((node) => (isForced(node.call) ? { ...node, forced: true } : node));
  return { ...block, nodes };
}

function noteOn(
  treatment: Treatment,
  { treatments, parent, preceding }: Lineage,
  describe: Describe,
): Block {
  const { sweep } = treatment;
  const origin =
    treatment === treatments.at(-1) ? `episode ${parent} of ${sweep}` : `sweep ${sweep}`;
  const sampling = samplingText(treatment, preceding?.[treatments.indexOf(treatment)]);
  const text = `Forked from ${origin}: ${describe(treatment)}. ${sampling}.`;
  return { kind: 'note', label: 'Fork', text };
}

/** Any study's scenes, with a note where a fork begins and a mark on each forced reply. */
export function withForkMarks(
  scenes: Scene[],
  episode: Episode,
  describe: Describe = treatmentText,
): Scene[] {
  const { fork } = episode;
  if (!fork) return scenes;

  return scenes.map((scene, at) => {
    const opensRound = scenes[at - 1]?.round !== scene.round;
    const notes = (opensRound ? treatmentsIn(episode, scene.round) : []).map((treatment) =>
      noteOn(treatment, fork, describe),
    );
    return { ...scene, blocks: [...notes, ...scene.blocks.map(marked)] };
  });
}
