import { z } from 'zod';
import { MAX_EPISODES } from '../sweep/file.js';

export const measureSheetSchema = z.strictObject({
  file: z.string().describe('For messages.'),
  rows: z
    .array(z.object({ line: z.number(), values: z.record(z.string(), z.unknown()) }))
    .max(MAX_EPISODES)
    .describe('Each has `episode`, and a number, a boolean or null for each measure.'),
});
export type MeasureSheet = z.infer<typeof measureSheetSchema>;

export const measuresAddedSchema = z.object({
  finished: z.number().describe("The sweep's finished episodes."),
  measures: z.array(
    z.object({
      name: z.string(),
      outcome: z.enum(['added', 'replaced', 'unchanged', 'withdrawn']),
      episodes: z.number().describe('Those that have a value.'),
    }),
  ),
});
export type MeasuresAdded = z.infer<typeof measuresAddedSchema>;
