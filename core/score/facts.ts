import { z } from 'zod';
import type { Turn } from '../episode/turn.js';
import type { Item } from '../items/item.js';

const turn = z
  .int()
  .describe("From 1, the turn's place in the transcript. 0 is the whole episode.");

export const facts = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('score.given'),
    scored: z.string().describe('The episode that the judge read.'),
    turn,
    value: z.int().nullable().describe('Yes is 1 and no is 0. Null if no reply could be read.'),
    reason: z.string().nullable(),
    call: z.string().describe("The hash of the judge's request."),
  }),
  z.object({
    type: z.literal('score.labelled'),
    turn,
    task: z.string().describe('A digest of what the person was shown.'),
    labeller: z.string(),
    value: z.int(),
  }),
]);
export type ScoreFact = z.infer<typeof facts>;

/** Its id is that of the episode that is scored. */
export interface Transcript extends Item {
  turns: Turn[];
}
