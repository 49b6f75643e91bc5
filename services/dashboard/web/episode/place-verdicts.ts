import type { Block, Scene } from '../../../../core/episode/scene.js';
import type { ScoreView } from '../../../../core/views/episode.js';
import { sceneOf } from './scene-order.js';

export type Verdict = ScoreView['verdicts'][number];

export interface Placed {
  score: ScoreView;
  verdict: Verdict;
  scene: Scene | undefined;
  /** The speech or the tool call that was judged, where its call tells which that is. */
  block: Block | undefined;
}

/** Where each verdict on a turn belongs in a replay. */
export function placeVerdicts(scenes: Scene[], score: ScoreView): Placed[] {
  // One reply may call several tools, each of which is a turn.
  const taken = new Set<Block | undefined>();

  return score.verdicts.flatMap((verdict) => {
    if (!verdict.turn) return [];

    const { round, call } = verdict.turn;
    const scene = sceneOf(scenes, round, call);
    const block = scene?.blocks.find(
      (it) => call && 'call' in it && it.call === call && !taken.has(it),
    );
    taken.add(block);
    return { score, verdict, scene, block };
  });
}
