import { z } from 'zod';
import { randomFrom, type Random } from '../values/random.js';
import type { ChatRequest } from './call.js';

export const MADE_UP = '(a made-up reply)';

const number = z.number().optional();
const partSchema = z
  .object({
    type: z.unknown().optional(),
    enum: z.array(z.unknown()).optional(),
    anyOf: z.array(z.unknown()).optional(),
    properties: z.record(z.string(), z.unknown()).optional(),
    items: z.unknown().optional(),
    prefixItems: z.array(z.unknown()).optional(),
    minimum: number,
    maximum: number,
    exclusiveMinimum: number,
    minItems: number,
    minLength: number,
    maxLength: number,
  })
  .catch({});

function madeUp(schema: unknown, random: Random): unknown {
  const part = partSchema.parse(schema);
  const { type, exclusiveMinimum, minimum = exclusiveMinimum, maximum, properties } = part;
  const inner = (entry: unknown): unknown => madeUp(entry, random);

  if (part.enum) return random.pick(part.enum);
  if (part.anyOf) return inner(part.anyOf[0]);
  if (part.prefixItems) return part.prefixItems.map(inner);
  if (type === 'array') return Array.from({ length: part.minItems ?? 1 }, () => inner(part.items));
  if (properties || type === 'object')
    return Object.fromEntries(
      Object.entries(properties ?? {}).map(([name, it]) => [name, inner(it)]),
    );
  if (type === 'boolean') return false;
  if (type !== 'integer' && type !== 'number')
    return MADE_UP.padEnd(part.minLength ?? 0, '.').slice(0, part.maxLength);

  const low = minimum ?? Math.min(0, maximum ?? 0);
  const middle = (low + (maximum ?? low + 1)) / 2;
  return type === 'integer' ? Math.round(middle) : middle;
}

/** A reply that fits a schema. Its choices are drawn from `hash`. */
export function madeUpText(schema: ChatRequest['schema'], hash: string): string {
  return schema?.properties ? JSON.stringify(madeUp(schema, randomFrom(hash))) : MADE_UP;
}
