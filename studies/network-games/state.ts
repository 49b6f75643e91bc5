import type { Episode } from '../../core/episode/episode.js';
import type { RoundContext } from '../../core/study/question.js';
import type { AgentActed, GameFact, LinksChosen, RoundSettled } from './facts.js';
import type { Hidden } from './game.js';
import type { Params } from './params.js';

export type GameEpisode = Episode<Params, null>;
export type GameRound = RoundContext<Params, null>;

export interface PastRound extends RoundSettled {
  /** By agent. */
  acts: AgentActed[];
  /** The links through which a manager shows this round in the next. */
  shown?: LinksChosen;
}

export interface State {
  episode: GameEpisode;
  /** Null until the game has started. */
  hidden: Hidden | null;
  history: PastRound[];
  /** Those of the round that is not settled yet. */
  acts: AgentActed[];
  ended: boolean;
}

export function initial(episode: GameEpisode): State {
  return { episode, hidden: null, history: [], acts: [], ended: false };
}

export function evolve(state: State, fact: GameFact): State {
  switch (fact.type) {
    case 'game.started':
      return { ...state, hidden: fact.hidden };
    case 'links.chosen': {
      const history = state.history.map((past) =>
        past.round === fact.round - 1 ? { ...past, shown: fact } : past,
      );
      return { ...state, history };
    }
    case 'agent.acted':
      return { ...state, acts: [...state.acts, fact] };
    case 'round.settled':
      return { ...state, acts: [], history: [...state.history, { ...fact, acts: state.acts }] };
    case 'game.ended':
      return { ...state, ended: true };
  }
}
