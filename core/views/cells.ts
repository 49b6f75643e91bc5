import { z } from 'zod';
import { columnsSchema, rowSchema } from '../values/table.js';

/** A sweep at a glance: its cells, and what can be asked of it. */
export const cellsSchema = z.object({
  axes: z.array(z.string()),
  compared: z
    .array(z.string())
    .describe('The axes that the sweep is meant to compare along: its primary one, if it has one.'),
  headline: z.string().describe('What `mean` is the mean of.'),
  cells: z.array(
    z.object({
      id: z.string(),
      labels: rowSchema.describe('Every parameter, as one value.'),
      episodes: z.number(),
      completed: z.number(),
      failed: z.number(),
      questions: z.number(),
      invalid: z.number(),
      mean: z.number().nullable(),
      coverage: z
        .number()
        .nullable()
        .describe(
          "The share of the headline's values that are not missing, on which `mean` rests.",
        ),
    }),
  ),
  fork: z
    .object({
      treatments: z.array(z.string()).describe('In words, with those of the forks behind it.'),
      changed: z.array(z.string()).describe('The parameters whose labels hold only until then.'),
    })
    .optional()
    .describe('In a fork, what sets its treated cells apart.'),
  baselines: z.array(z.string()).describe('The rule-based agents that play.'),
  filters: z.array(z.string()).describe('By which episodes can be listed.'),
  tables: z.array(z.string()).describe('The metric tables.'),
});
export type Cells = z.infer<typeof cellsSchema>;

export const tablePageSchema = z.object({
  columns: columnsSchema,
  rows: z.array(rowSchema),
  next: z.string().nullable().describe('Pass it as `after` for the next page.'),
});
export type TablePage = z.infer<typeof tablePageSchema>;
