import { z } from 'zod';

/** How to read a sweep's episodes as games between two sides. */
export const ratingsSchema = z.strictObject({
  sides: z
    .tuple([z.string(), z.string()])
    .describe('The parameters that name the first side and the second.'),
  outcome: z
    .string()
    .describe('A measure that is 1 if the first side won, 0 if it lost, and 0.5 for a draw.'),
});
export type Ratings = z.infer<typeof ratingsSchema>;
