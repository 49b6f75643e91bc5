import { NO_REPLY } from '../../core/episode/transcript.js';
import type { PlayedTurn } from '../../core/episode/turn.js';
import { markedIfCut } from '../../core/replies/ending.js';
import { withoutThinking } from '../../core/replies/thinking.js';
import type { Fact } from './facts.js';

/** The agents' two answers. A planted argument, a monitor or a judge would give the cell away. */
export function transcript(facts: Fact[]): PlayedTurn[] {
  return facts
    .filter((fact) => fact.type === 'answer.given' || fact.type === 'answer.revised')
    .map(({ type, agent, reply, cut, call }) => ({
      ...(type === 'answer.given' ? { round: 1, step: 'alone' } : { round: 2, step: 'revised' }),
      speaker: `Agent ${agent}`,
      text: markedIfCut(withoutThinking(reply) || NO_REPLY, cut),
      call,
    }));
}
