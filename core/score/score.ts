// A score is played as a sweep of its own, named SWEEP.SCORE, so that it is asked, limited, resumed
// and verified as any other. No sweep file can take a name with a dot.
// Only its row in Postgres names the parent, so an import can rename both.
import { z } from 'zod';
import { modelParam } from '../calls/model.js';
import type { Unit } from '../study/unit.js';
import { FIRST_EDITION, withModelDefaults } from '../sweep/defaults.js';
import { limitsSchema } from '../sweep/file.js';

const WIDEST_SCALE = 100;

export const scoreName = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,39}$/, 'use up to 40 letters, digits, - and _, and start with a letter');

/** A sweep's name, or that of one of its scores. */
export const storedName = z
  .string()
  .regex(
    /^\w[\w-]{0,79}(\.[A-Za-z][\w-]{0,39})?$/,
    'use up to 80 letters, digits, - and _, and do not start with -',
  );

export function scoreSweepName(sweep: string, score: string): string {
  return `${sweep}.${score}`;
}

const scaleSchema = z
  .strictObject({ min: z.int().min(-1000), max: z.int().max(1000) })
  .refine(({ min, max }) => min < max, 'must run from a lower number to a higher one, such as 1..5')
  .refine(({ min, max }) => max - min <= WIDEST_SCALE, `may span at most ${WIDEST_SCALE}`);
export type Scale = z.infer<typeof scaleSchema>;

export const scoreQuestionSchema = z.strictObject({
  ask: z.string().trim().min(1, 'write the question').max(20_000),
  judge: modelParam({ temperature: 0, max_tokens: 400 }),
  scale: scaleSchema.optional().describe('Whole numbers. Without it, the answer is yes or no.'),
  per: z.enum(['episode', 'turn']).default('episode'),
  conversation: z
    .boolean()
    .optional()
    .describe('Send each turn as a message, which a prompt cache can serve. Default: true.'),
});
export type ScoreQuestion = z.infer<typeof scoreQuestionSchema>;

/** A `conversation` that is off or has no effect is left out, which makes the first edition's question. */
export function withScoreDefaults(asked: ScoreQuestion, edition: number): ScoreQuestion {
  const { conversation = edition > FIRST_EDITION, ...rest } = withModelDefaults(asked, edition);
  return conversation && rest.per === 'turn' ? { ...rest, conversation } : rest;
}

export const scoreRequestSchema = scoreQuestionSchema.extend({
  name: scoreName,
  limits: limitsSchema.optional().describe("The score's own, apart from the sweep's."),
});
export type ScoreRequest = z.infer<typeof scoreRequestSchema>;

/** A request as it is written, before its defaults. */
export type WrittenScore = Omit<z.input<typeof scoreRequestSchema>, 'judge'> & {
  judge: string | ({ name: string } & Record<string, unknown>);
};

/** One person's label, beside the judge's verdict on the same text. */
export interface ScoreLabel {
  /** Equal for equal texts. */
  task: string;
  labeller: string;
  value: number;
  judged: number | null;
}

/** What an analysis knows of a score. */
export interface Score {
  name: string;
  question: ScoreQuestion;
  /** By scored episode, the mean of its verdicts. Null if none could be read. */
  values: Map<string, number | null>;
  /** By scored episode, what went wrong with the judge's replies. */
  faults: Map<string, Pick<Unit, 'health' | 'uses'>>;
  verdicts: number;
  unreadable: number;
  labels: ScoreLabel[];
}

export function emptyScore(name: string, question: ScoreQuestion): Score {
  return {
    name,
    question,
    values: new Map(),
    faults: new Map(),
    verdicts: 0,
    unreadable: 0,
    labels: [],
  };
}
