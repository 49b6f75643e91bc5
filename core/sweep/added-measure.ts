import { z } from 'zod';

/** The table of their values. */
export const ADDED_MEASURES = 'added_measures';

export const addedNameSchema = z
  .string()
  .regex(
    /^\p{L}[\p{L}\p{N}_ .-]{0,62}$/u,
    'start with a letter, and use up to 63 letters, digits, spaces, - . and _',
  );

/** Null is missing. */
export const addedValueSchema = z.union([z.number(), z.boolean()]).nullable();
export type AddedValue = z.infer<typeof addedValueSchema>;

export const measureAddedSchema = z
  .object({
    type: z.literal('measure.added'),
    name: addedNameSchema,
    part: z
      .int()
      .min(0)
      .describe('Many values take several events. Part 0 replaces all earlier ones of this name.'),
    values: z
      .array(z.object({ episode: z.string(), value: addedValueSchema }))
      .describe('Null is missing. With no values, the measure is withdrawn.'),
  })
  .describe('A measure that was worked out elsewhere, after the run.');

export interface AddedMeasure {
  name: string;
  /** By episode. Empty once it is withdrawn. */
  values: Map<string, AddedValue>;
  /** How often other values have taken the place of earlier ones. */
  replaced: number;
}

export function addPart(
  measures: Map<string, AddedMeasure>,
  { name, part, values }: z.infer<typeof measureAddedSchema>,
): void {
  const known = measures.get(name);
  const replaced = known ? known.replaced + Number(values.length > 0) : 0;
  const measure = known && part > 0 ? known : { name, values: new Map(), replaced };

  for (const { episode, value } of values) measure.values.set(episode, value);
  measures.set(name, measure);
}

export function asNumber(value: AddedValue = null): number | null {
  return value === null ? null : Number(value);
}

/** Those that are not withdrawn. */
export function standing(measures: Map<string, AddedMeasure>): AddedMeasure[] {
  return [...measures.values()].filter(({ values }) => values.size > 0);
}
