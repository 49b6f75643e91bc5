import { z } from 'zod';

/** One thing that was said or done. It tells nothing of a prompt, a model or the cell. */
export const turnSchema = z.object({
  round: z.int(),
  speaker: z.string(),
  /** What kind of turn it is, where a study has several. */
  step: z.string().optional(),
  text: z.string(),
});
export type Turn = z.infer<typeof turnSchema>;

/** With the hash of the call that gave it, which ties a verdict to its speech. No judge is sent that. */
export type PlayedTurn = Turn & { call?: string | null | undefined };
