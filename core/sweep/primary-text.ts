// Apart from the schema, since the dashboard's page may not load zod.
import type { Primary } from './primary.js';

/** `the effect of talk on welfare`. */
export function primaryText({ measure, axis, test, against }: Primary): string {
  if (axis === undefined) return `the mean of ${measure} against ${against}`;
  return test ? `the trend of ${measure} with ${axis}` : `the effect of ${axis} on ${measure}`;
}
