import { z } from 'zod';
import { stopSchema } from '../sweep/stop.js';

/** What `murmur power` asks. */
export const powerQuerySchema = z.strictObject({
  effect: z.coerce
    .number()
    .refine((effect) => effect !== 0, 'must not be 0; give the smallest effect worth finding')
    .optional()
    .describe("The smallest effect worth finding, in the measure's units. Its sign is ignored."),
  measure: z.string().optional().describe('Default: the primary measure, or the headline.'),
  axis: z.string().optional().describe('Default: the primary axis, or the only one.'),
  power: z.coerce
    .number()
    .min(0.5, 'must be from 0.5 to 0.99, such as 0.8')
    .max(0.99, 'must be from 0.5 to 0.99, such as 0.8')
    .default(0.8),
});
export type PowerQuery = z.infer<typeof powerQuerySchema>;

const maybe = z.number().nullable();

/** `low` and `high` are at the ends of the 90% interval of the pilot's noise. */
export const powerSchema = z.object({
  sweep: z.string(),
  measure: z.string(),
  axis: z.string().nullable().describe('Null for a test against a constant.'),
  contrast: z.string().describe('The noisiest of `contrasts`, which the figures are for.'),
  primary: z.boolean().describe("It is the pilot's primary test."),
  tests: z.number().describe('How many tests the report corrects it among.'),
  binary: z.boolean().describe('The measure is a share.'),
  power: z.number(),
  effect: maybe,
  pilot: z.object({
    seeds: z.number(),
    items: z.number(),
    pairs: z.number(),
    sd: z.number().describe("Of a seed's difference, or of an item's mean difference."),
  }),
  detectable: z
    .object({ effect: maybe, low: maybe, high: maybe })
    .describe("The smallest effect that the pilot's size finds with this power; null if none."),
  seeds: maybe.describe(
    'Of a new sweep with the same items. Null if no number is known to be enough.',
  ),
  seeds_low: maybe,
  seeds_high: maybe,
  seeds_as_primary: maybe.describe('In a new sweep that names this test as its primary.'),
  seeds_if_extended: maybe.describe(
    'In all, if they are added to the pilot, which is one more look.',
  ),
  items: maybe.describe('Of a new sweep with as many seeds: the other way to that power.'),
  episodes: maybe.describe('Of the whole sweep with `seeds`, or with `items` if that is null.'),
  calls: maybe,
  tokens: maybe,
  cost: maybe,
  seconds: maybe.describe("At the pilot's pace."),
  stop: stopSchema.nullable().describe('Looks for a new sweep with this test as its primary.'),
  contrasts: z.array(
    z.object({ name: z.string(), sd: z.number(), seeds: maybe, detectable: maybe }),
  ),
  curve: z
    .array(
      z.object({
        seeds: z.number(),
        items: z.number(),
        effect: z.number(),
        power: z.number(),
        low: z.number(),
        high: z.number(),
      }),
    )
    .describe('Over seeds, or over items if `seeds` is null, or over effects if none was given.'),
  summary: z.array(z.string()).describe('All this in sentences.'),
  warnings: z.array(z.string()),
});
export type Power = z.infer<typeof powerSchema>;
