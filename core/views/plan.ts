import { z } from 'zod';
import { requestSchema } from '../calls/call.js';
import { tokensSchema, totalsSchema } from '../calls/spend.js';
import { primarySchema } from '../sweep/primary.js';
import { stopPlanSchema } from '../sweep/stop.js';
import { rowSchema } from '../values/table.js';

const previewSchema = z.object({
  cell: rowSchema.describe("The cell's value on each axis."),
  purpose: z.string(),
  round: z.number(),
  agent: z.number().nullable(),
  attempt: z.number(),
  exact: z
    .boolean()
    .describe('False when it comes after replies, for which made-up ones stand in.'),
  request: requestSchema.options[0],
});
export type Preview = z.infer<typeof previewSchema>;

export const planOptionsSchema = z.object({
  prompts: z.boolean().optional().describe('Also give one prompt of each kind.'),
});
export type PlanOptions = z.infer<typeof planOptionsSchema>;

export const planSchema = z.object({
  name: z.string(),
  study: z.string(),
  axes: z.array(z.string()),
  primary: primarySchema.optional(),
  stop: stopPlanSchema.optional().describe('With it, the counts are those up to the last look.'),
  cells: z.number(),
  items: z.number(),
  seeds: z.number(),
  episodes: z.number(),
  /** At most, before sharing and re-asks, and without those that are `reused`. Tokens and cost are rough. */
  ...totalsSchema.shape,
  models: z.array(
    z.object({
      model: z.string(),
      calls: z.number(),
      ...tokensSchema.shape,
      cost: z.number().nullable(),
    }),
  ),
  reused: z
    .object({
      calls: z.number(),
      episodes: z.number().describe('Those that were looked up.'),
      reasons: z
        .array(z.string())
        .optional()
        .describe('Why episodes first need a call that is new.'),
    })
    .optional()
    .describe('The calls that `reuse` saves; an estimate when not every episode was looked up.'),
  prompts: z.array(previewSchema).optional(),
  first_item: z.record(z.string(), z.unknown()).nullable().describe('As the study understood it.'),
  warnings: z.array(z.string()).describe('One about a place in the sweep opens with that place.'),
});
export type Plan = z.infer<typeof planSchema>;
