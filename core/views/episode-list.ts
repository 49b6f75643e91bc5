import { z } from 'zod';
import { rowSchema } from '../values/table.js';
import { contrastSchema } from './analysis.js';
import { episodePageSchema, listedEpisodeSchema } from './episode.js';

/** Beside these, a list is sorted by `axis.NAME` or `measure.NAME`. */
export const COUNTS = ['seed', 'rounds', 'calls', 'invalid'] as const;

const measureSchema = z.object({
  name: z.string(),
  label: z.string(),
  kind: z.enum(['measure', 'score', 'added']),
});

export const episodeListSchema = z.object({
  total: z.number().describe('The episodes that match, on all pages.'),
  next: episodePageSchema.shape.next,
  measures: z.array(measureSchema).describe('As the report has them, with scores and added ones.'),
  episodes: z.array(
    listedEpisodeSchema.extend({
      values: rowSchema.describe('By measure. Null if it is missing, or the episode unfinished.'),
      found: z.string().optional().describe('What surrounds the text that was searched for.'),
    }),
  ),
});
export type EpisodeList = z.infer<typeof episodeListSchema>;

const sideSchema = z.object({ episode: z.string(), value: z.number() });

export const pairListSchema = z.object({
  contrast: contrastSchema,
  label: z.string().describe("The measure's."),
  total: z.number().describe('The pairs in which both episodes have a value, copies included.'),
  dropped: z.number().describe('Those in which one has none.'),
  difference: z.number().nullable().describe('Their mean, as the report has it.'),
  pairs: z.array(
    z.object({
      labels: rowSchema.describe('The axes that the contrast averages over.'),
      item: z.string().nullable(),
      seed: z.number(),
      treated: sideSchema,
      control: sideSchema,
      difference: z.number(),
    }),
  ),
});
export type PairList = z.infer<typeof pairListSchema>;
