import { z } from 'zod';
import { RECORDED } from '../calls/call.js';
import { nativeTurnSchema, toolCallSchema } from '../calls/tools.js';

/** The facts that the engine adds to every study's episodes. */
export const episodeStarted = z.object({
  type: z.literal('episode.started'),
  cell: z.string(),
  params: z
    .unknown()
    .describe('Without the prompts and values over 1,000 characters, which `cell.added` has.'),
  item: z.string().nullable(),
  seed: z.int(),
  fork: z
    .object({ parent: z.string(), branch: z.int() })
    .optional()
    .describe("In a fork. The events before its round are copies of the parent episode's."),
});

export const modelReplied = z.object({
  type: z.literal('model.replied'),
  round: z.int(),
  purpose: z.string(),
  agent: z.int().nullable(),
  attempt: z
    .int()
    .describe(
      '2 when the question was put again. After a valid reply, which is prose, it restates that.',
    ),
  model: z.string(),
  call: z.string().describe("The request's hash. Episodes that share a call have the same one."),
  reply: z.string().describe('As the server sent it, with any trace that it left in the text.'),
  thinking: z.string().optional().describe('The reasoning trace, which no agent or judge saw.'),
  forced: z
    .boolean()
    .optional()
    .describe('A fork forced this reply, and no model wrote it. `model` is then `forced` too.'),
  valid: z.boolean(),
  reading: z
    .string()
    .optional()
    .describe('A digest of what the reply was read as, which tells a mended reader from damage.'),
  read: z
    .unknown()
    .optional()
    .describe("What was read from it, before an episode's code checked that."),
  calls: z.array(toolCallSchema).optional().describe('The tools that it calls.'),
  native: nativeTurnSchema.optional(),
  split: z.int().optional().describe('The texts that were too long, and embedded in parts.'),
  finish: z.string(),
  input_tokens: z.int().nullable(),
  output_tokens: z.int().nullable(),
  cached_tokens: z
    .int()
    .optional()
    .describe('The part of `input_tokens` that the server read from its prompt cache.'),
  cache_write_tokens: z.int().optional().describe('The part that it wrote to that cache.'),
  served: z.string().describe("The model's digest, or the name that the server answered under."),
});
export type ModelReplied = z.infer<typeof modelReplied>;

export const episodeCompleted = z.object({ type: z.literal('episode.completed'), rounds: z.int() });

export const engineFacts = z.discriminatedUnion('type', [
  episodeStarted,
  modelReplied,
  episodeCompleted,
]);
export type EngineFact = z.infer<typeof engineFacts>;

const engineTypes = new Set<string>(engineFacts.options.map((fact) => fact.shape.type.value));

export function isEngineFact(fact: { type: string }): fact is EngineFact {
  return engineTypes.has(fact.type);
}

export function isModelReplied(fact: { type: string }): fact is ModelReplied {
  return fact.type === 'model.replied';
}

/** A question is put at most this often; then its answer is recorded as invalid. */
export const ATTEMPTS = 2;

/** Whether a model gave it, and no fork or function. */
export function isPaid({ forced, model }: ModelReplied): boolean {
  return !forced && model !== RECORDED;
}
