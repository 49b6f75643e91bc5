import { z } from 'zod';

/** What an experiment was designed to test. */
export const primarySchema = z
  .strictObject({
    measure: z.string(),
    axis: z.string().optional().describe('Its main effect is tested.'),
    test: z.literal('trend').optional().describe('Tests the slope along a numeric axis.'),
    against: z
      .number()
      .optional()
      .describe('In place of axis: a constant to test the mean against.'),
  })
  .refine(({ axis, against }) => (axis === undefined) !== (against === undefined), {
    path: ['axis'],
    message: 'give either the axis whose effect is tested, or a constant as "against"',
  })
  .refine(({ test, axis }) => test === undefined || axis !== undefined, {
    path: ['test'],
    message: 'a trend needs an axis',
  });
export type Primary = z.infer<typeof primarySchema>;

/** As `sweep.defined` has it, whose `primary` always names an axis. */
export function primaryFields({
  measure,
  axis,
  test,
  against = 0,
}: Primary):
  { primary: Primary & { axis: string } } | { primary_mean: Primary & { against: number } } {
  return axis === undefined
    ? { primary_mean: { measure, against } }
    : { primary: { measure, axis, ...(test && { test }) } };
}

export const foreseenSchema = z.object({
  sweep: z.string(),
  look: z.boolean().describe('It made the same test at a smaller size.'),
});
export type Foreseen = z.infer<typeof foreseenSchema>;

/** A primary as its sweep tests it. */
export interface PrimaryTest extends Primary {
  /** Each contrast of the axis is tested by itself, in place of their mean. */
  byCell?: boolean;
}

export function primaryTest(
  primary: Primary | null | undefined,
  edition: number,
): PrimaryTest | undefined {
  return primary ? { ...primary, byCell: edition < 2 } : undefined;
}
