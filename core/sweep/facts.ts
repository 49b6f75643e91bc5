import { z } from 'zod';
import { keptSchema } from '../calls/served.js';
import { causeSchema } from '../events/cause.js';
import { parentSchema } from '../fork/parent.js';
import { forkOrderSchema } from '../fork/request.js';
import { cellForkSchema } from '../fork/treatment.js';
import { fileNoteSchema } from '../items/data-file.js';
import { measureAddedSchema } from './added-measure.js';
import { codeNoteSchema } from './code-note.js';
import { limitsSchema } from './file.js';
import { foreseenSchema, primarySchema } from './primary.js';
import { ratingsSchema } from './ratings.js';
import { lookSchema, stopPlanSchema } from './stop.js';

/** The facts of a sweep's own stream. */
export const sweepFacts = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('sweep.defined'),
    study: z.string(),
    version: z.int().describe("The study's version."),
    murmur: z.string().describe("Murmur's version."),
    edition: z
      .int()
      .min(1)
      .optional()
      .describe('The edition of the defaults that the sweep keeps. Without it, the first.'),
    reuse: z.array(z.string()),
    primary: z
      .object({ measure: z.string(), axis: z.string(), test: primarySchema.shape.test })
      .optional()
      .describe('The confirmatory test, if it is of an axis.'),
    primary_mean: z
      .object({ measure: z.string(), against: z.number() })
      .optional()
      .describe('The confirmatory test, if it is of a mean against a constant.'),
    stop: stopPlanSchema.optional().describe('When the primary test is looked at.'),
    foreseen: z
      .array(foreseenSchema)
      .optional()
      .describe('Earlier sweeps that already held some of its results when the primary was named.'),
  }),
  z.object({ type: z.literal('sweep.rated'), ratings: ratingsSchema.nullable() }),
  z.object({
    type: z.literal('sweep.forked'),
    parent: z.string().describe('The sweep that this one is a fork of.'),
    order: z.object(forkOrderSchema.shape).describe('As it was asked for.'),
    branches: z.int().describe('The continuations of each parent in each cell.'),
    kept: keptSchema
      .optional()
      .describe('The `think` and `omit` of endpoints that a parent from before 0.3.0 ran under.'),
  }),
  z.object({ type: z.literal('parent.added'), ...parentSchema.shape }),
  z.object({
    type: z.literal('cell.added'),
    id: z.string(),
    params: z.unknown(),
    fork: cellForkSchema.optional(),
  }),
  z.object({
    type: z.literal('cell.named'),
    id: z.string(),
    names: z
      .array(z.object({ key: z.string(), name: z.string() }))
      .describe("What the grid calls the cell's values. They replace any earlier names."),
  }),
  z.object({ type: z.literal('code.noted'), ...codeNoteSchema.shape }),
  z.object({ type: z.literal('item.added'), item: z.looseObject({ id: z.string() }) }),
  z.object({
    type: z.literal('sweep.extended'),
    seeds: z.array(z.int()).describe('The seeds that were added.'),
    episodes: z.int().describe('How many episodes the sweep now has in all.'),
    files: z.array(fileNoteSchema).optional().describe('The data files that the items are from.'),
  }),
  z
    .object({ type: z.literal('sweep.looked'), ...lookSchema.shape })
    .describe('A planned look at the primary test. `sweep.extended` follows if the sweep goes on.'),
  measureAddedSchema,
  z.object({ type: z.literal('sweep.limited'), limits: limitsSchema }),
  z.object({ type: z.literal('sweep.warned'), warning: z.string() }),
  z.object({ type: z.literal('sweep.paused'), ...causeSchema.shape }),
  z.object({ type: z.literal('sweep.resumed') }).describe('Failed episodes are pending again.'),
  z.object({ type: z.literal('episode.failed'), episode: z.string(), ...causeSchema.shape }),
  z.object({ type: z.literal('episode.abandoned'), episode: z.string() }),
]);
export type SweepFact = z.infer<typeof sweepFacts>;
