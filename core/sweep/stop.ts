import { z } from 'zod';

/** Each costs a little power, and a pause while its slowest episodes end. */
const MOST_LOOKS = 10;

/** As a sweep file has it. */
export const stopSchema = z.strictObject({
  at: z
    .array(z.int().min(1).max(100_000))
    .min(2, 'give at least two looks, such as [10, 20, 40]; for one size, use seeds')
    .max(MOST_LOOKS, `give at most ${MOST_LOOKS} looks`)
    .describe('The numbers of seeds after which the primary test is looked at, rising.'),
});

export const stopPlanSchema = z.object({
  at: z.array(z.int()).describe('The planned looks, in seeds.'),
  levels: z.array(z.number()).describe('For each look, the p at or below which it is passed.'),
});
export type StopPlan = z.infer<typeof stopPlanSchema>;

export const lookSchema = z.object({
  seeds: z.int().describe('The look covers this many of the first seeds.'),
  p: z
    .number()
    .nullable()
    .describe('The largest p of the primary tests, adjusted for each other but not for looks.'),
  decision: z
    .enum(['continue', 'settled', 'unsettled'])
    .describe('The sweep ends unless it is `continue`. Only the last look can be `unsettled`.'),
});
export type Look = z.infer<typeof lookSchema>;

/** A plan, with the looks that have been taken. */
export const stoppingSchema = stopPlanSchema.extend({ looks: z.array(lookSchema) });
export type Stopping = z.infer<typeof stoppingSchema>;
