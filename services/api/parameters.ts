import { z } from 'zod';
import { storedName } from '../../core/score/score.js';
import { sweepName } from '../../core/sweep/file.js';

/** Ids and cursors that Murmur handed out. */
export const token = z.string().regex(/^[\w-]{1,4000}$/, 'is not one that Murmur gave');

/** What may follow a colon in a route's path. */
const PATH_PARTS = { sweep: storedName, episode: token, call: token, table: z.string() };

export function pathSchema(parts: string[]): z.ZodType {
  const own = Object.entries(PATH_PARTS).filter(([name]) => parts.includes(name));
  return z.object(Object.fromEntries(own));
}

export function pageSize(usual: number, most: number): z.ZodType<number> {
  return z.coerce.number().int().min(1).max(most).default(usual);
}

export const position = z.coerce.number().int().min(0);

export const eventSelection = z.strictObject({
  after: position.default(0).describe('The `position` of the last event that you have.'),
  type: z.string().default('').describe('Event types, separated by commas; by default all.'),
});

/** A value of a query that is written as JSON. */
export function inJson<Value>(schema: z.ZodType<Value>, usual?: string): z.ZodType<Value> {
  return (usual === undefined ? z.string() : z.string().default(usual))
    .transform((text, check): unknown => {
      try {
        return JSON.parse(text);
      } catch {
        check.addIssue('must be JSON');
        return z.NEVER;
      }
    })
    .pipe(schema);
}

export const analysisOptions = inJson(z.record(z.string(), z.unknown()), '{}').describe(
  "The analysis's settings, as a JSON object.",
);

export const numberedPage = { offset: position.default(0), limit: pageSize(100, 1000) };

export const byMeasure = inJson(z.record(z.string(), z.number()), '{}');

export const otherSweeps = z
  .string()
  .default('')
  .transform((text) => text.split(',').filter(Boolean))
  .pipe(z.array(sweepName).max(19))
  .describe('Further sweeps of the same study, separated by commas. `sweep` is then an axis.');
