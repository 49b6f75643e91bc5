import { z } from 'zod';

export const aboutSchema = z.object({
  version: z.string(),
  role: z.enum(['operator', 'reader']),
  studies: z.array(z.string()),
});
export type About = z.infer<typeof aboutSchema>;

export const verificationSchema = z.object({
  episodes: z.number().describe('How many were replayed.'),
  scored: z.number().optional().describe("How many transcripts of the sweep's scores were."),
  problems: z.array(z.object({ episode: z.string(), problem: z.string() })),
  reread: z
    .array(z.object({ episode: z.string(), round: z.number(), difference: z.string() }))
    .optional()
    .describe(
      "Rounds whose replies today's reader would read differently. They stand, and are no damage.",
    ),
  next: z.string().nullable().describe('Pass it as `after` to go on.'),
});
export type Verification = z.infer<typeof verificationSchema>;

export const diagnosisSchema = z.object({
  checks: z.array(
    z.object({ name: z.string(), state: z.enum(['ok', 'unused', 'failed']), detail: z.string() }),
  ),
});
export type Check = z.infer<typeof diagnosisSchema>['checks'][number];

export const servedModelsSchema = z.object({
  endpoints: z.array(
    z.object({
      name: z.string(),
      configured: z.boolean().describe('False for a built-in endpoint that nothing mentions.'),
      models: z.array(z.string()).describe('As a sweep file names them: `endpoint/name`.'),
      problem: z.string().nullable().describe('Why none of its addresses lists any, and the cure.'),
    }),
  ),
});
export type ServedModels = z.infer<typeof servedModelsSchema>;
