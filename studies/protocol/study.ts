import { seatModel } from '../../core/fork/seats.js';
import { readRows, type DataRow } from '../../core/items/read-rows.js';
import { defineStudy } from '../../core/study/study.js';
import { checkDesign } from './checks/check-design.js';
import { mostCalls } from './checks/most-calls.js';
import { withDefaults } from './defaults.js';
import { facts } from './facts.js';
import { describedMeasures } from './measures.js';
import { paramsSchema } from './params.js';
import { agentsIn, changeable } from './playing/forked.js';
import { playRound } from './playing/round.js';
import type { Consult } from './playing/stage.js';
import { show } from './show.js';
import { evolve, initial } from './state.js';
import { tables } from './tables.js';
import { transcript } from './transcript.js';
import { variables } from './variables.js';

/** An experiment that its sweep file defines. docs/protocols.md describes the language. */
export const protocolStudy = defineStudy({
  name: 'protocol',
  title: 'An experiment defined by a protocol',
  version: 1,
  params: paramsSchema,
  program: 'protocol',
  withDefaults,
  openParams: true,
  facts,
  items: readRows,
  optionalItems: true,
  showItem: ({ id, columns }: DataRow) => ({ id, ...columns }),
  models: (params, item, seeds) => mostCalls(params, item, seeds).uses,
  check: checkDesign,
  changeable,
  agentsIn,

  initial,
  async round(state, context) {
    const consult: Consult = (question, _, role) => {
      const seated = seatModel(context.episode, context.round, {
        seat: question.agent,
        name: role,
      });
      return context.ask({ ...question, model: seated ?? question.model });
    };
    return (await playRound(state, context, consult)).facts;
  },
  evolve,
  done: ({ done }) => done,

  tables,
  inOrderOfPlay: ['turns', 'calls'],
  logTables: { variables },
  measures: (params) => describedMeasures(params).measures,
  records: (params) => describedMeasures(params).records,
  texts: [{ table: 'turns', column: 'value' }],
  show,
  transcript,
});
