import { z } from 'zod';
import { problemSchema } from '../input/errors.js';
import { dataFileSchema } from '../items/data-file.js';
import { primarySchema } from './primary.js';
import { ratingsSchema } from './ratings.js';
import { stopSchema } from './stop.js';

export const MAX_EPISODES = 500_000;
export const MAX_CELLS = 5_000;
export const MAX_ALTERNATIVES = 200;
const MAX_KEYS = 1000;
export const MAX_SEEDS = 100_000;
/** A sweep file with its data, as JSON. */
export const MAX_SUBMISSION_BYTES = 96 * 2 ** 20;

export const sweepName = z
  .string()
  .regex(/^\w[\w-]{0,79}$/, 'use up to 80 letters, digits, - and _, and do not start with -');

export const limitsSchema = z.strictObject({
  calls: z.int().min(0).optional().describe('Replies paid for, re-asks included.'),
  tokens: z.int().min(0).optional().describe('Input and output tokens together.'),
  cost: z.number().min(0).optional().describe('In the currency of the prices in murmur.yaml.'),
  unusable: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe(
      "The share of a model's replies that may be unreadable, cut or refused. Default: 0.9.",
    ),
});
export type Limits = z.infer<typeof limitsSchema>;

export const limitChangesSchema = limitsSchema
  .extend({
    calls: limitsSchema.shape.calls.nullable(),
    tokens: limitsSchema.shape.tokens.nullable(),
    cost: limitsSchema.shape.cost.nullable(),
  })
  .describe('Null lifts a limit, and one that is left out stays.');
export type LimitChanges = z.infer<typeof limitChangesSchema>;

export function changedLimits(limits: Limits, changes: LimitChanges): Limits {
  const kept = Object.entries({ ...limits, ...changes }).filter(([, limit]) => limit !== null);
  return Object.fromEntries(kept);
}

const mapping = z
  .record(z.string(), z.unknown())
  .refine(
    (it) => Object.keys(it).length <= MAX_KEYS,
    `has more than ${MAX_KEYS.toLocaleString('en-US')} keys`,
  );

export const sweepFileSchema = z.strictObject({
  $schema: z.string().optional(),
  name: sweepName.describe("Default: the file's name."),
  study: z.string().optional(),
  seeds: z
    .union([
      z.int().min(1).max(MAX_SEEDS),
      z.array(z.int().min(0).max(2_147_483_647)).min(1).max(MAX_SEEDS),
    ])
    .default(1)
    .describe('A count, for seeds 1 to that number, or a list.'),
  first_seed: z
    .int()
    .min(0)
    .max(2_000_000_000)
    .optional()
    .describe("Where a count of seeds, or of stop's, begins. Default: 1."),
  params: mapping.nullish().describe('Parameters that every cell has.'),
  grid: z
    .union([mapping, z.array(mapping)])
    .nullish()
    .describe(
      'Parameters with a list of values each, or a mapping that names them; or several such mappings, for their union.',
    ),
  items: z.string().optional().describe('A data file or folder, relative to this file.'),
  columns: mapping.nullish().describe('How to read the data file, where it cannot be told.'),
  primary: primarySchema
    .nullish()
    .describe('The one test that the sweep is designed for. All others are then exploratory.'),
  ratings: ratingsSchema.nullish().describe('Rates the models of a game between two sides.'),
  stop: stopSchema
    .nullish()
    .describe('In place of seeds: play up to each look, and end once the primary test is settled.'),
  reuse: z
    .array(sweepName)
    .max(20)
    .default([])
    .describe('Sweeps whose matching replies are copied.'),
  limits: limitsSchema.nullish().describe('The sweep pauses when it reaches one of these.'),
});
export type SweepFile = z.infer<typeof sweepFileSchema>;

const alternatives = z
  .array(z.object({ path: z.array(z.union([z.string(), z.int()])).max(32), value: z.unknown() }))
  .max(MAX_ALTERNATIVES)
  .optional()
  .describe(
    "A `{ file }` value's other reading, as text or as rows, in case the study expects that.",
  );

/** A sweep file's content, with the data that its `items` names. */
export const submissionSchema = z.object({
  sweep: mapping,
  data: z.array(dataFileSchema).optional(),
  alternatives,
  first_edition: z
    .object({ sweep: mapping, alternatives })
    .optional()
    .describe('The keys that a sweep from before 0.3.0 takes in place of those of `sweep`.'),
  slips: z
    .array(problemSchema)
    .max(100)
    .optional()
    .describe('Faults in its files, for which any but such a sweep is refused.'),
});
export type Submission = z.infer<typeof submissionSchema>;
