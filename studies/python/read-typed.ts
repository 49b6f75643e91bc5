import { z } from 'zod';
import { jsonObjectIn } from '../../core/replies/json-object-in.js';
import { readValues } from '../../core/replies/read-values.js';
import { complete, type Wanted } from '../../core/replies/wanted.js';

const bound = z.number().optional();
const scalar = z
  .object({
    type: z.enum(['string', 'integer', 'number', 'boolean']).optional(),
    enum: z.array(z.union([z.string(), z.number(), z.boolean()])).optional(),
    minimum: bound,
    maximum: bound,
  })
  .refine((part) => part.type ?? part.enum);
const flat = z.object({ properties: z.record(z.string(), scalar) });

/** An object of plain fields is read as a protocol's reply is, and any other as JSON. Python checks the rest. */
export function readTyped(schema: object, text: string, cut: boolean): object | undefined {
  const fields = flat.safeParse(schema).data?.properties;
  if (!fields) return jsonObjectIn(text);

  const entries = Object.entries(fields).map(([name, part]): Wanted => {
    const { type = 'string', enum: choices, minimum: min, maximum: max } = part;
    if (choices) return { name, type: 'choice', choices };
    return { name, type: type === 'string' ? 'text' : type, min, max };
  });
  const values = complete(readValues(entries, text, cut));
  return values && Object.fromEntries(entries.map(({ name }, at) => [name, values[at]]));
}
