import { NO_REPLY } from '../../core/episode/transcript.js';
import type { PlayedTurn } from '../../core/episode/turn.js';
import type { GameFact } from './facts.js';

/** Moves and payoffs. Who observed whom is left out, since that is the treatment. */
export function transcript(facts: GameFact[]): PlayedTurn[] {
  return facts
    .filter((fact) => fact.type === 'agent.acted')
    .map(({ round, agent, action, payoff, valid, call }) => ({
      round,
      speaker: `Agent ${agent}`,
      text: `${valid ? '' : `${NO_REPLY} `}action: ${action}, payoff: ${Number(payoff.toPrecision(6))}`,
      call,
    }));
}
