import { z } from 'zod';
import { randomFrom } from '../values/random.js';
import type { ChatRequest } from './call.js';

export const MADE_UP = '(a made-up reply)';

const field = z.object({
  type: z.unknown().optional(),
  enum: z.array(z.unknown()).optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
});
const objectSchema = z.object({ properties: z.record(z.string(), field.catch({})) });

/** A reply that fits a schema. Its choices are drawn from `hash`. */
export function madeUpText(schema: ChatRequest['schema'], hash: string): string {
  const fields = objectSchema.safeParse(schema).data?.properties;
  if (!fields) return MADE_UP;

  const random = randomFrom(hash);
  const valueOf = ({ type, enum: allowed, minimum, maximum }: z.infer<typeof field>): unknown => {
    if (allowed) return random.pick(allowed);
    if (type === 'boolean') return false;
    if (type !== 'integer' && type !== 'number') return MADE_UP;

    const low = minimum ?? Math.min(0, maximum ?? 0);
    const middle = (low + (maximum ?? low + 1)) / 2;
    return type === 'integer' ? Math.round(middle) : middle;
  };
  const entries = Object.entries(fields).map(([name, one]) => [name, valueOf(one)]);
  return JSON.stringify(Object.fromEntries(entries));
}
