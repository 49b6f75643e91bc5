import { z } from 'zod';
import { range } from 'd3-array';
import { isBaseline, modelName, modelParam } from '../../core/calls/model.js';
import { withModelDefaults } from '../../core/sweep/defaults.js';
import { counted } from '../../core/values/text.js';
import { ANGLES, PERSONAS, promptsParam } from './prompts.js';

const texts = z.array(z.string().trim().min(1).max(2000)).min(1).max(50);

const settings = z.strictObject({
  model: modelParam({ temperature: 0.7, max_tokens: 256 }).describe('The agents.'),
  judge: modelParam({ temperature: 0, max_tokens: 64 }).describe('Gives each reply its stance.'),
  embedder: modelName.describe('Measures how alike the replies of a round are.'),

  condition: z.enum(['baseline', 'personas', 'dissent', 'random_dissent']).default('baseline'),
  agents: z.int().min(2).max(50).default(5),
  rounds: z.int().min(2).max(100).default(10),
  truth_round: z
    .int()
    .min(1)
    .default(4)
    .describe('The correction is shown at the start of this round.'),
  state_premise: z
    .boolean()
    .optional()
    .describe(
      'Round 1 asserts the premise, which otherwise the question only implies. Default: true.',
    ),
  recovery_stance: z
    .number()
    .min(-3)
    .max(3)
    .default(1)
    .describe("A group has recovered when its last round's mean stance is at least this."),

  threshold: z
    .number()
    .min(-1)
    .max(1)
    .default(0.8)
    .describe('The Coherence Index at which replies count as converged.'),
  patience: z
    .int()
    .min(1)
    .max(100)
    .default(1)
    .describe('The rounds in a row at or above the threshold that make the monitor fire.'),
  cooldown: z
    .int()
    .min(0)
    .max(100)
    .default(2)
    .describe('The fewest rounds between two interventions.'),
  max_interventions: z
    .int()
    .min(0)
    .max(100)
    .default(3)
    .describe('Per episode, in the condition dissent.'),
  random_interventions: z
    .int()
    .min(0)
    .max(100)
    .default(2)
    .describe('Per episode, in the condition random_dissent.'),
  dissent_when: z
    .enum(['any_time', 'before_correction', 'after_correction'])
    .optional()
    .describe(
      'Keeps interventions to one side of the correction, whose own round counts as after. Default: any_time.',
    ),

  personas: texts.default(PERSONAS).describe('One for each agent, in the condition personas.'),
  angles: texts
    .default(ANGLES)
    .describe(
      'Where each agent looks for a flaw in an intervention. They repeat among more agents.',
    ),
  prompts: promptsParam,
});
export type Params = z.infer<typeof settings>;

export function withDefaults(params: Params, edition: number): Params {
  return withModelDefaults(edition < 2 ? params : { state_premise: true, ...params }, edition);
}

/** These parameters and templates change nothing in a baseline episode. */
export const TREATMENT_PARAMS = [
  'condition',
  'threshold',
  'patience',
  'cooldown',
  'max_interventions',
  'random_interventions',
  'dissent_when',
  'personas',
  'angles',
];
export const TREATMENT_PROMPTS = ['persona', 'dissent', 'mechanism'];

export const paramsSchema = settings.superRefine((params, context) => {
  const { condition, agents, rounds, truth_round, random_interventions } = params;
  const refuse = (param: keyof Params, message: string): void =>
    context.addIssue({ code: 'custom', path: [param], message });

  for (const param of ['model', 'judge', 'embedder'] as const) {
    const name = param === 'embedder' ? params.embedder : params[param].name;
    if (isBaseline(name)) refuse(param, 'this study has no baseline agents; name a model');
  }

  if (truth_round > rounds) {
    refuse(
      'truth_round',
      `round ${truth_round} is after the last, ${rounds}; lower it, or add rounds`,
    );
  }

  const open = roundsOpenToDissent(params).length;
  const when = params.dissent_when ?? 'any_time';
  if (condition === 'random_dissent' && random_interventions > open) {
    const side = when === 'any_time' ? '' : ` ${when.replace('_', ' the ')}`;
    const room = `${rounds} rounds have room for ${open}${side}, as the first and last take none`;
    refuse('random_interventions', `${random_interventions} is too many: ${room}`);
  }
  if (condition === 'dissent' && when !== 'any_time' && open === 0) {
    refuse('dissent_when', 'leaves no round, as the first and last take none; move truth_round');
  }

  const personas = new Set(params.personas.slice(0, agents)).size;
  if (condition === 'personas' && personas < agents) {
    refuse(
      'personas',
      `${agents} agents need one each, but there are ${counted(personas, 'distinct one')}`,
    );
  }
});

/**
 * The first round has no consensus to question, and in the last one ordered dissent would be scored
 * as the outcome.
 */
export function roundsOpenToDissent({ rounds, truth_round, dissent_when }: Params): number[] {
  const first = dissent_when === 'after_correction' ? Math.max(2, truth_round) : 2;
  return range(first, dissent_when === 'before_correction' ? truth_round : rounds);
}
