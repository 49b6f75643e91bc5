import { z } from 'zod';

/** Why a sweep paused or an episode failed. */
export const causeSchema = z.object({
  code: z.string().describe('The same for every failure of one kind, such as `context_exceeded`.'),
  cause: z.string(),
  cure: z.string(),
  traceback: z.string().optional().describe("Of an error in an episode's Python."),
});
export type Cause = z.infer<typeof causeSchema>;
