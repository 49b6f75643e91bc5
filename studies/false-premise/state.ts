import type { Episode } from '../../core/episode/episode.js';
import type { Fact, FactOf } from './facts.js';
import type { Params } from './params.js';
import type { Premise } from './read-premises.js';

export type Discussion = Episode<Params, Premise>;

/** It holds no stance, so nothing that the judge says can reach the agents. */
export interface State {
  episode: Discussion;
  /** The valid replies so far, by round and agent. */
  replies: FactOf<'agent.spoke'>[];
  /** One per finished round. */
  coherence: (number | null)[];
  /** The rounds in which dissent was ordered. */
  interventions: number[];
  ended: boolean;
}

export function initial(episode: Discussion): State {
  return { episode, replies: [], coherence: [], interventions: [], ended: false };
}

export function evolve(state: State, fact: Fact): State {
  switch (fact.type) {
    case 'agent.spoke':
      return fact.valid ? { ...state, replies: [...state.replies, fact] } : state;
    case 'coherence.measured':
      return { ...state, coherence: [...state.coherence, fact.coherence] };
    case 'dissent.ordered':
      return { ...state, interventions: [...state.interventions, fact.round] };
    case 'discussion.ended':
      return { ...state, ended: true };
    default:
      return state;
  }
}
