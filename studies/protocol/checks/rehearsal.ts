import type { Cell } from '../../../core/cells/cell.js';
import { episodeOf } from '../../../core/episode/episode.js';
import type { Row } from '../items.js';
import type { Meter } from '../language/meter.js';
import type { Params } from '../params.js';
import { playRound } from '../playing/round.js';
import { initial } from '../state.js';
import { refuseGrowth } from './growth.js';
import { madeUp, type Manner } from './made-up.js';

const STEPS_PER_ROUND = 100;

export interface Trial {
  cell: Cell<Params>;
  item: Row | null;
  seed: number;
  manner: Manner;
}

export interface Watcher {
  notice: Meter['notice'];
  acted(role: string, step: string): void;
  /** Counts the work, and lets other work of the process run. */
  spent(steps: number): Promise<void>;
}

/**
 * Plays an episode on made-up replies, for as long as `allowance` lasts. Returns the round after
 * which it had to stop, if it did. Throws a Refusal.
 */
export async function rehearseEpisode(
  { cell, item, seed, manner }: Trial,
  allowance: number,
  watcher: Watcher,
): Promise<number | undefined> {
  const episode = episodeOf(cell, item, seed);
  const consult = madeUp(manner, episode.random('rehearsal', manner, cell.id));
  const changes = { params: [], variables: {} };
  let state = initial(episode);
  let [steps, half] = [0, { round: 0, state }];

  for (let round = 1; ; round++) {
    const meter = { steps: STEPS_PER_ROUND, notice: watcher.notice };
    const played = await playRound(state, { round, episode, changes }, consult, meter).finally(() =>
      watcher.spent(meter.steps),
    );
    for (const fact of played.facts) {
      if (fact.type === 'agent.acted') watcher.acted(fact.role, fact.step);
    }

    state = played.state;
    steps += meter.steps;
    if (state.done) return undefined;
    if (round === 1 || steps <= allowance / 2) half = { round, state };
    if (steps <= allowance) continue;

    if (round > half.round) refuseGrowth(half, { round, state });
    return round;
  }
}
