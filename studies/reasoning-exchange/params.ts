import { z } from 'zod';
import { isBaseline, modelName, modelParam } from '../../core/calls/model.js';
import { promptsParam } from './prompts.js';
import { routingParam, routingProblems } from './routing-table.js';
import { seatsOf } from './seats.js';

export const POLICIES = [
  'never',
  'always',
  'disagreement',
  'unanimous',
  'low_confidence',
  'support',
  'routing',
] as const;
export type Policy = (typeof POLICIES)[number];

const MOST_MODELS = 8;
const weight = z.number().min(0).max(10);

const settings = z.strictObject({
  models: z
    .array(modelParam({ temperature: 0.7, max_tokens: 512 }), 'give a list of two or more models')
    .min(2, 'an exchange needs two or more models; one model may be named twice')
    .max(MOST_MODELS, `at most ${MOST_MODELS} models can take part`)
    .describe('Those who answer and review. One model may be named twice.'),
  exchange: z
    .enum(['reasoning', 'answer_only', 'self', 'misleading'])
    .default('reasoning')
    .describe("What a model reads of its peers' replies."),
  judge: modelParam({ temperature: 0, max_tokens: 512 })
    .nullable()
    .default(null)
    .describe("Reads each model's last answer, also where a gate abstained, and gives its own."),
  shuffle: z
    .boolean()
    .default(true)
    .describe(
      'Shows the options in one seeded order per episode, since models and question sets favour letters.',
    ),

  embedder: modelName
    .nullable()
    .default(null)
    .describe('Gives the signal distance. It is called only with gate: always.'),
  monitor: modelParam({ temperature: 0, max_tokens: 256 })
    .nullable()
    .default(null)
    .describe(
      'Rates how each reasoning supports each option. It is called only with the gates always and support.',
    ),
  weights: z
    .tuple([weight, weight, weight])
    .default([0.5, 0.5, 0.25])
    .describe(
      "λ₁ and λ₂ weigh the first and second model's support, and λ₃ their conflict. More than two models share λ₁ + λ₂ equally.",
    ),
  agreement_distance: z
    .number()
    .min(0)
    .max(2)
    .default(0.2)
    .describe(
      'Reasonings for one answer are agreeing below this distance, and else complementary. The right value depends on the embedder.',
    ),

  gate: z.enum(POLICIES).default('always').describe('The policy that decides who reviews.'),
  min_confidence: z.number().min(0).max(1).default(0.9).describe('For the gate low_confidence.'),
  min_score: z.number().default(0.2).describe('For the gate support.'),
  routing: routingParam
    .nullable()
    .default(null)
    .describe(
      "For the gate routing: an earlier report's table of that name. In a domain that it lacks, answers are kept.",
    ),

  prompts: promptsParam,
});
export type Params = z.infer<typeof settings>;

export const paramsSchema = settings.superRefine((params, context) => {
  const refuse = (param: keyof Params, message: string): void =>
    context.addIssue({ code: 'custom', path: [param], message });

  for (const param of ['models', 'judge', 'monitor', 'embedder'] as const) {
    const names = [params[param] ?? []].flat().map((m) => (typeof m === 'string' ? m : m.name));
    if (names.some(isBaseline)) refuse(param, 'this study has no baseline agents; name a model');
  }

  if (params.exchange === 'misleading' && params.gate !== 'always') {
    refuse(
      'gate',
      'a gate reads the honest answers, which "misleading" does not show; use "always"',
    );
    return;
  }
  if (params.gate === 'support' && params.monitor === null) {
    refuse('gate', '"support" needs a model that rates the reasoning; set monitor');
  }
  if (params.gate !== 'routing') return;

  if (params.routing === null) {
    refuse('gate', '"routing" needs the table of an earlier report; set routing: { file: PATH }');
    return;
  }
  for (const problem of routingProblems(params.routing, params.exchange, seatsOf(params))) {
    refuse('routing', problem);
  }
});
