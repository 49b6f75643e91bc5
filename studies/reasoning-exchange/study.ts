import { groups } from 'd3-array';
import { defineStudy } from '../../core/study/study.js';
import type { Filter } from '../../core/study/view.js';
import { canonical } from '../../core/values/hash.js';
import { analyse } from './analysis/analyse.js';
import { optionsSchema } from './analysis/options.js';
import { TABLES } from './analysis/tables.js';
import { factsSchema } from './facts.js';
import { letterAt } from './lettering.js';
import { modelUses } from './model-uses.js';
import { paramsSchema, type Params } from './params.js';
import { templateOf } from './prompts.js';
import { questionKey, questionWarnings } from './questions/question-warnings.js';
import { readQuestions } from './questions/read-questions.js';
import { REVIEW_ROUND, round } from './round.js';
import { show } from './show.js';
import { done, evolve, initial } from './state.js';
import { tables } from './tables.js';
import { transcript } from './transcript.js';

/** A live gate is set against the exchange that it gates, and that against a second look alone. */
function control({ gate, exchange }: Params): Partial<Params> | null {
  if (gate !== 'always') return { gate: 'always' };
  return exchange === 'self' ? null : { exchange: 'self' };
}

/** Without a second look alone, its gain would pass for the peer's. */
function controlsFor(cells: Params[]): Params[] {
  const keyOf = ({ models, shuffle, prompts }: Params): string =>
    canonical([models, shuffle, prompts.initial, prompts.reminder, templateOf(prompts, 'self')]);
  const ungated = cells.filter(({ gate }) => gate === 'always');

  return groups(ungated, keyOf).flatMap(([, alike]) =>
    alike.some(({ exchange }) => exchange === 'self')
      ? []
      : alike.slice(0, 1).map((params): Params => ({ ...params, exchange: 'self' })),
  );
}

/** A judge's row compares its answer with an agent's first one. */
function changed(transition: 'broken' | 'fixed'): Filter {
  return {
    table: 'transitions',
    where: { transition },
    who: ({ stage, agent, model }) =>
      stage === 'judge' ? `the judge, against agent ${agent}` : `agent ${agent} (${model})`,
  };
}

export const reasoningExchange = defineStudy({
  name: 'reasoning-exchange',
  title: "Who is helped, and who is harmed, by reading another model's reasoning",
  paper:
    '“Preventing Error Propagation in Multi-Agent AI through Runtime Monitoring”, arXiv 2606.29026',
  version: 1,
  params: paramsSchema,
  facts: factsSchema,
  items: readQuestions,
  itemKey: questionKey,
  itemWarnings: questionWarnings,
  showItem: ({ options, answer, $derived, ...question }) => ({
    ...question,
    options: Object.fromEntries(options.map((option, at) => [letterAt(at), option])),
    answer: `${letterAt(answer)} (${options[answer]})`,
  }),
  models: modelUses,

  initial,
  round,
  evolve,
  done,

  tables,
  measures: () => [{ table: 'decisions', column: 'correct', label: 'accuracy after review' }],
  filters: {
    broken: changed('broken'),
    broken_agent: { ...changed('broken'), unless: { stage: 'judge' } },
    fixed: changed('fixed'),
    fixed_agent: { ...changed('fixed'), unless: { stage: 'judge' } },
  },
  control,
  controlsFor,
  changeable: (_, at) => ({
    params: at <= REVIEW_ROUND ? ['exchange', 'gate', 'min_confidence', 'min_score'] : [],
  }),
  speech: ['initial', 'revised'],

  options: optionsSchema,
  analyse,
  analysisTables: Object.keys(TABLES),
  show,
  transcript,
});
