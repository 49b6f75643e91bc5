import { z } from 'zod';
import { limitChangesSchema, sweepName } from '../sweep/file.js';
import { seatOrName } from './agents.js';

export const MAX_BRANCHES = 10_000;
const LONGEST_REPLY = 100_000;
const MOST_FORGETTING = 1000;

const forgetting = z.array(seatOrName).max(MOST_FORGETTING);

/** What a fork is to do. Asking for the same again resumes it. */
export const forkOrderSchema = z.strictObject({
  episodes: z
    .array(z.string().max(200))
    .default([])
    .describe('The parents. By default every finished episode.'),
  round: z
    .union([z.int(), z.literal('all')], { error: 'give the number of a round, or "all"' })
    .describe('`all` resamples from each round in turn, and treats nothing.'),
  agent: z.int().optional().describe('Whose reply is forced, or whose model is set, from 0.'),
  agent_name: z.string().max(200).optional().describe('The same by name, where agents have names.'),
  reply: z.string().max(LONGEST_REPLY).optional().describe('As the model would have written it.'),
  step: z.string().max(200).optional().describe("Which of the agent's asks in that round."),
  forget: forgetting.optional().describe('Who loses its memory: seats, names, or `all`.'),
  set: z
    .record(z.string(), z.unknown())
    .optional()
    .describe(
      "Parameters, or a protocol's world variables, to change from that round on. With `agent`, that seat's `model`.",
    ),
  branches: z
    .int()
    .min(1)
    .max(MAX_BRANCHES)
    .optional()
    .describe('Continuations of each parent in each arm. By default enough for ten pairs a cell.'),
});
export type ForkOrder = z.output<typeof forkOrderSchema>;

export const forkRequestSchema = forkOrderSchema.omit({ agent_name: true }).extend({
  agent: seatOrName
    .optional()
    .describe('Whose reply is forced, or whose model is set: a seat from 0, or a name.'),
  forget: z
    .union([seatOrName, forgetting])
    .optional()
    .describe(
      'Who loses its memory as the round starts: a seat, a name, a list of them, or `all`.',
    ),
  name: sweepName.optional().describe("By default the parent's, with a digest of the request."),
  limits: limitChangesSchema
    .optional()
    .describe(
      "The fork pauses when it reaches one. Those that are left out are the parent sweep's, and null lifts one.",
    ),
});
export type ForkRequest = z.input<typeof forkRequestSchema>;
