import { z } from 'zod';

/** What an experiment was designed to test. */
export const primarySchema = z.strictObject({ measure: z.string(), axis: z.string() });
export type Primary = z.infer<typeof primarySchema>;
