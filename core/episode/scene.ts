import { z } from 'zod';
import { rowSchema } from '../values/table.js';

/** The hash of the call behind a block, which opens its exact prompt and reply. */
const call = z.string().nullish();
const tone = z.enum(['good', 'bad', 'neutral']);

const blockSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('note'),
    text: z.string(),
    label: z.string().optional(),
    /** It is part of the conversation, so a timeline does not show it as an event. */
    talk: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('figures'), values: rowSchema }),
  z.object({
    kind: z.literal('speech'),
    speaker: z.string(),
    /** What the speaker was asked for, where a round has several steps. */
    step: z.string().optional(),
    /** It holds only free text, so a timeline shows a move of the same round in its place. */
    talk: z.boolean().optional(),
    /** The question that it answers, where that differs from one speech to the next. */
    asked: z.string().optional(),
    text: z.string(),
    tags: z.array(z.object({ text: z.string(), tone })),
    call,
  }),
  z.object({
    kind: z.literal('tool'),
    speaker: z.string(),
    tool: z.string(),
    arguments: z.string(),
    result: z.string(),
    failed: z.boolean(),
    call,
  }),
  z.object({
    kind: z.literal('network'),
    nodes: z.array(
      z.object({
        agent: z.number(),
        action: z.string(),
        /** 0..1, the action's place in its range, for colour. */
        level: z.number(),
        payoff: z.number(),
        valid: z.boolean(),
        /** A fork forced its reply. */
        forced: z.boolean().optional(),
        /** The agents that this one observed. */
        observed: z.array(z.number()),
        call,
      }),
    ),
  }),
]);
export type Block = z.infer<typeof blockSchema>;

/** One step of an episode's replay, which the CLI and the dashboard draw for any study. */
export const sceneSchema = z.object({
  title: z.string(),
  /** The round whose calls belong beside it. */
  round: z.number(),
  blocks: z.array(blockSchema),
});
export type Scene = z.infer<typeof sceneSchema>;
