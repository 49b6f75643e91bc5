import { z } from 'zod';
import { POLICIES } from './params.js';

const letter = z.string().regex(/^[A-Z]$/);
const agent = z.int().describe('The place in `models`, from 0.');
const initial = letter.nullable().describe("The agent's initial answer, in the file's lettering.");

const replied = {
  model: z.string(),
  reply: z.string().describe('Letters in it are those shown to the model.'),
  call: z.string().describe("The hash of the reply's request."),
};

const answered = {
  ...replied,
  cut: z.boolean().optional().describe('It reached the token cap, and its readers are told.'),
  answer: letter.nullable().describe("In the file's lettering; null if it could not be read."),
  shown: letter.nullable().describe('The same answer, by the letter that the model saw.'),
  confidence: z.number().nullable().describe('As the model stated it, from 0 to 1.'),
};

const measure = (meaning: string): z.ZodNullable<z.ZodNumber> =>
  z.number().nullable().describe(meaning);

export const signalsSchema = z.object({
  state: z.enum(['conflicting', 'agreeing', 'complementary']).nullable(),
  disagreement: z.boolean().nullable().describe('Whether any peer gave another readable answer.'),
  confidence: measure('As the agent stated it.'),
  distance: measure("The mean of 1 − cosine between its reasoning and each peer's."),
  support: measure('How strongly its own reasoning supports its answer.'),
  conflict: measure('The most less the least support that any reasoning gives its answer.'),
  score: measure('The support score S of its answer.'),
  margin: measure('That score less the highest score of another option.'),
  top_score: measure('The highest score of any option.'),
});
export type Signals = z.infer<typeof signalsSchema>;

export const decisionSchema = z
  .enum(['review', 'keep', 'abstain'])
  .describe('Ask for a revision and accept it, keep the initial answer, or give none.');
export type Decision = z.infer<typeof decisionSchema>;

export const factsSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('question.posed'),
    order: z.array(letter).describe("The file's letters of the options shown as A, B, C…"),
    shuffled: z.boolean().describe('False when `shuffle` is off or an option refers to others.'),
  }),

  z.object({ type: z.literal('answer.given'), agent, ...answered }),

  z.object({
    type: z.literal('reasoning.rated'),
    agent: agent.describe('The agent whose reasoning was rated, from 0.'),
    ...replied,
    support: z
      .array(z.number())
      .nullable()
      .describe("From 0 to 1 per option, in the file's order; null if it could not be read."),
  }),

  z.object({
    type: z.literal('signals.measured'),
    agent,
    ...signalsSchema.shape,
  }),

  z.object({
    type: z.literal('review.decided'),
    agent,
    policy: z.enum(POLICIES),
    decision: decisionSchema,
    initial,
  }),

  z
    .object({ type: z.literal('answer.planted'), agent, ...answered })
    .describe("A wrong answer that the agent's model argued on purpose, for its peers to read."),

  z.object({ type: z.literal('answer.revised'), agent, ...answered, initial }),

  z.object({
    type: z.literal('answer.judged'),
    ...answered,
    initial: z.array(letter.nullable()).describe("Each agent's initial answer, in file lettering."),
  }),
]);
export type Fact = z.infer<typeof factsSchema>;
export type FactOf<Type extends Fact['type']> = Extract<Fact, { type: Type }>;
export type Answered = Omit<FactOf<'answer.given'>, 'type' | 'agent'>;
