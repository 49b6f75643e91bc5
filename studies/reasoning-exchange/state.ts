import type { Episode } from '../../core/episode/episode.js';
import type { Fact, FactOf } from './facts.js';
import type { Params } from './params.js';
import type { Question } from './questions/question.js';

export type ExchangeEpisode = Episode<Params, Question>;

export interface State {
  episode: ExchangeEpisode;
  /** In seat order. */
  given: FactOf<'answer.given'>[];
  decided: boolean;
  /** Of those agents that the gate sent to review. */
  revised: FactOf<'answer.revised'>[];
  judged: boolean;
}

export function initial(episode: ExchangeEpisode): State {
  return { episode, given: [], decided: false, revised: [], judged: false };
}

export function evolve(state: State, fact: Fact): State {
  switch (fact.type) {
    case 'answer.given':
      return { ...state, given: [...state.given, fact] };
    case 'review.decided':
      return { ...state, decided: true };
    case 'answer.revised':
      return { ...state, revised: [...state.revised, fact] };
    case 'answer.judged':
      return { ...state, judged: true };
    default:
      return state;
  }
}

export function done({ episode, decided, judged }: State): boolean {
  return episode.params.judge === null ? decided : judged;
}
