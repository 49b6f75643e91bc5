import { z } from 'zod';
import { tablePageSchema } from './cells.js';

export const MAX_SHEET_ROWS = 100_000;

export const sheetSchema = tablePageSchema.extend({
  instructions: z.record(z.string(), z.string()).describe('For each column that people fill in.'),
});

export const filledSheetSchema = z.object({
  by: z
    .string()
    .regex(/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,79}$/u, 'give a name of up to 80 letters and digits'),
  file: z.string().describe('For messages.'),
  rows: z
    .array(z.object({ line: z.number(), values: z.record(z.string(), z.string()) }))
    .max(MAX_SHEET_ROWS),
});
export type FilledSheet = z.infer<typeof filledSheetSchema>;
