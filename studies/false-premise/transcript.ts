import { NO_REPLY } from '../../core/episode/transcript.js';
import type { PlayedTurn } from '../../core/episode/turn.js';
import { markedIfCut } from '../../core/replies/ending.js';
import { withoutThinking } from '../../core/replies/thinking.js';
import type { Fact } from './facts.js';

/** The participants' words, without the orders that they were given or the stances that they got. */
export function transcript(facts: Fact[]): PlayedTurn[] {
  return facts
    .filter((fact) => fact.type === 'agent.spoke')
    .map(({ round, agent, reply, valid, cut, call }) => ({
      round,
      speaker: `Participant ${agent + 1}`,
      text: valid ? markedIfCut(withoutThinking(reply), cut) : NO_REPLY,
      call,
    }));
}
