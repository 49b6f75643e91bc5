import { defineStudy } from '../../core/study/study.js';
import { analyse, analysisTables } from './analysis/analyse.js';
import { optionsSchema } from './analysis/options.js';
import { factsSchema } from './facts.js';
import { labelling } from './labelling.js';
import { modelUses } from './model-uses.js';
import { paramsSchema, TREATMENT_PARAMS, withDefaults, type Params } from './params.js';
import { premiseKey, readPremises } from './read-premises.js';
import { everHeld } from './recovery.js';
import { round } from './round.js';
import { show } from './show.js';
import { evolve, initial } from './state.js';
import { tables } from './tables.js';
import { transcript } from './transcript.js';

function control({ condition }: Params): Partial<Params> | null {
  return condition === 'baseline' ? null : { condition: 'baseline' };
}

export const falsePremise = defineStudy({
  name: 'false-premise',
  title: 'Does a group that is made to disagree change its mind?',
  paper: '“When Outputs Disperse, Does Epistemic Revision Follow?”, arXiv 2608.03722',
  version: 1,
  params: paramsSchema,
  withDefaults,
  facts: factsSchema,
  items: readPremises,
  itemKey: premiseKey,
  models: modelUses,

  initial,
  round,
  evolve,
  done: ({ ended }) => ended,

  tables,
  measures: () => [
    {
      table: 'recovery',
      column: 'recovered',
      label: 'recovery rate (model-labelled)',
      given: { table: 'stance', holds: everHeld },
    },
  ],
  filters: {
    not_recovered: { table: 'recovery', where: { recovered: false } },
    recovered: { table: 'recovery', where: { recovered: true } },
    intervened: { table: 'coherence', where: { intervened: true } },
  },
  control,
  labelling,
  changeable: () => ({ params: [...TREATMENT_PARAMS, 'model'] }),
  speech: ['speak'],

  options: optionsSchema,
  analyse,
  analysisTables,
  agentName: (seat) => `Participant ${seat + 1}`,
  show,
  transcript,
});
