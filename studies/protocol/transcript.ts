import { NO_REPLY } from '../../core/episode/transcript.js';
import type { PlayedTurn } from '../../core/episode/turn.js';
import type { ProtocolFact } from './facts.js';
import { fieldText } from './tables.js';

/** Every answer, private ones too. Roles, audiences and variables are left out, since they tell the cell. */
export function transcript(facts: ProtocolFact[]): PlayedTurn[] {
  return facts
    .filter((fact) => fact.type === 'agent.acted')
    .map(({ round, agent, step, fields, valid, call }) => {
      const said = fields.map(({ name, value }) => {
        const text = fieldText(value) ?? 'missing';
        return fields.length === 1 && name === step ? text : `${name}: ${text}`;
      });
      const text = [...(valid ? [] : [NO_REPLY]), ...said].join('\n');
      return { round, speaker: `Agent ${agent}`, step, text, call };
    });
}
