import { z } from 'zod';
import { replySchema, requestSchema } from '../calls/call.js';
import { sceneSchema } from '../episode/scene.js';
import { turnSchema } from '../episode/turn.js';
import { causeSchema } from '../events/cause.js';
import { modelReplied } from '../events/episode-facts.js';
import { ARMS } from '../fork/treatment.js';
import { rowSchema } from '../values/table.js';

const summary = z.object({
  episode: z.string(),
  cell: z.string(),
  labels: rowSchema.describe("The cell's value on each axis."),
  item: z.string().nullable(),
  seed: z.number(),
  status: z.enum(['pending', 'completed', 'failed', 'abandoned']),
  rounds: z.number().describe('Played so far.'),
  failure: causeSchema.nullable(),
});

export const listedEpisodeSchema = summary.extend({
  calls: z.number(),
  invalid: z.number(),
  who: z.array(z.string()).optional().describe('Whom the filter found, where the study says.'),
});

export const episodePageSchema = z.object({
  episodes: z.array(listedEpisodeSchema),
  next: z.string().nullable().describe('Pass it as `after` for the next page.'),
});
export type EpisodePage = z.infer<typeof episodePageSchema>;

/** The branches that one fork made of one parent. */
const familySchema = z.object({
  sweep: z.string().describe('The fork.'),
  parent: z.object({ sweep: z.string(), episode: z.string() }),
  treatment: z.string().nullable().describe('In words. Null in a fork from every round.'),
  branches: z.number().describe('In each arm.'),
  arms: z.array(
    z.object({
      arm: z.enum(ARMS).nullable(),
      round: z.number(),
      episodes: z.array(z.string()).describe('Its first branches.'),
    }),
  ),
});
export type Family = z.infer<typeof familySchema>;

/** What one score's judge made of an episode. */
const scoreViewSchema = z.object({
  name: z.string(),
  ask: z.string(),
  judge: z.string(),
  scale: z.object({ min: z.number(), max: z.number() }).optional(),
  judged: z
    .object({ sweep: z.string(), episode: z.string() })
    .describe("The score's own episode, which has the judge's calls."),
  verdicts: z.array(
    z.object({
      turn: turnSchema
        .extend({ number: z.number(), call: z.string().nullish(), forced: z.boolean() })
        .optional()
        .describe(
          'The turn that was judged, with the start of its text. Absent for the whole episode.',
        ),
      value: z.number().nullable().describe('Yes is 1 and no is 0. Null if it could not be read.'),
      reason: z.string().nullable(),
      call: z.string(),
    }),
  ),
});
export type ScoreView = z.infer<typeof scoreViewSchema>;

export const episodeViewSchema = summary.extend({
  control: z
    .string()
    .nullable()
    .describe('The paired episode without the treatment, if there is one.'),
  origin: familySchema.optional().describe('For a branch, the fork that it is part of.'),
  forks: z.array(familySchema).optional().describe('The forks of this episode, if there are any.'),
  changeable: z.array(z.string()).describe('What a fork may set in round 1.'),
  scores: z
    .array(scoreViewSchema)
    .optional()
    .describe('Those that have a verdict on it, if any has.'),
  scenes: z.array(sceneSchema),
  calls: z.array(modelReplied.omit({ type: true })),
});
export type EpisodeView = z.infer<typeof episodeViewSchema>;

/** One call, exactly as it was sent and answered. */
export const callViewSchema = z.object({
  call: z.string(),
  seed: z.number(),
  request: requestSchema,
  reply: replySchema,
  reused: z.boolean(),
  replica: z.string().nullable(),
  milliseconds: z.number().nullable(),
});
export type CallView = z.infer<typeof callViewSchema>;
