import { z } from 'zod';

/** Which part of a sweep a report covers. With neither, it is the whole. */
export const earlierSizeSchema = z.object({
  seeds: z.coerce.number().int().min(1).optional().describe('Only this many of the first seeds.'),
  extensions: z.coerce
    .number()
    .int()
    .min(0)
    .optional()
    .describe('Only this many of the extensions. 0 is the sweep as it was first run.'),
});
export type EarlierSize = z.infer<typeof earlierSizeSchema>;
