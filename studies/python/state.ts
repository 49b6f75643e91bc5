import { groups } from 'd3-array';
import type { ModelReplied } from '../../core/events/episode-facts.js';
import { entriesOf, extended, type Chain } from '../../core/values/chain.js';
import type { PythonFact } from './facts.js';

/** All that is needed to play the code again. The episode's own state is in a host, if anywhere. */
export interface State {
  past: Chain<PythonFact | ModelReplied>;
  /** Under which a host keeps it after the last round. */
  trail: string | undefined;
  done: boolean;
}

export function initial(): State {
  return { past: undefined, trail: undefined, done: false };
}

export function evolve(state: State, fact: PythonFact | ModelReplied): State {
  return {
    past: extended(state.past, fact),
    trail: fact.type === 'round.ended' ? fact.trail : state.trail,
    done: state.done || fact.type === 'episode.returned',
  };
}

export interface PastRound {
  round: number;
  replies: ModelReplied[];
  facts: PythonFact[];
}

export function pastRounds({ past }: State): PastRound[] {
  return groups(entriesOf(past), ({ round }) => round).map(([round, all]) => ({
    round,
    replies: all.filter((fact) => fact.type === 'model.replied'),
    facts: all.filter((fact) => fact.type !== 'model.replied'),
  }));
}
