import { z } from 'zod';
import { jsonObjectIn } from '../../core/replies/json-object-in.js';
import type { Wanted } from '../../core/replies/read-entry.js';
import { readJson } from '../../core/replies/read-json.js';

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

function wanted(
  name: string,
  { type, enum: choices, minimum, maximum }: z.infer<typeof scalar>,
): Wanted {
  const own = type === 'string' || !type ? 'text' : type;
  return {
    field: { type: choices ? 'choice' : own },
    name,
    min: minimum,
    max: maximum,
    choices: choices ?? [],
  };
}

/** An object of plain fields is read as a protocol's reply is, and any other as JSON. Python checks the rest. */
export function readTyped(
  schema: Record<string, unknown>,
  text: string,
  cut: boolean,
): Record<string, unknown> | undefined {
  const fields = flat.safeParse(schema).data?.properties;
  if (!fields) return jsonObjectIn(text);

  const entries = Object.entries(fields).map(([name, part]) => wanted(name, part));
  const values = readJson(entries, text, cut);
  return values && Object.fromEntries(entries.map(({ name }, at) => [name, values[at]]));
}
