import { z } from 'zod';
import type { Study } from '../study/study.js';
import { sweepFacts } from '../sweep/facts.js';
import { engineFacts } from './episode-facts.js';
import { eventType } from './event.js';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What a zod schema accepts, in draft 7: the one that AsyncAPI and YAML editors read. */
export function jsonSchemaOf(schema: z.ZodType, { open = false } = {}): JsonSchema {
  const { $schema, ...converted } = z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.format === 'date-time') delete jsonSchema.pattern;
      if (open && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return converted;
}

/** The members of a union, however it is nested; any other schema alone. */
export function variantsOf(schema: JsonSchema): JsonSchema[] {
  return (schema.oneOf ?? schema.anyOf)?.flatMap(variantsOf) ?? [schema];
}

/** By event type, the JSON Schema of its `data`. Objects stay open, as later releases may add fields. */
export function eventDataSchemas(studies: Study[]): Map<string, JsonSchema> {
  const unions: z.ZodType[] = [sweepFacts, engineFacts, ...studies.map(({ facts }) => facts)];
  const variants = unions.flatMap((union) => variantsOf(jsonSchemaOf(union, { open: true })));

  const typed = variants.flatMap(
    ({ properties: { type, ...properties } = {}, required = [], ...rest }) => {
      if (typeof type !== 'object' || Array.isArray(type)) return [];

      const data = { ...rest, properties, required: required.filter((name) => name !== 'type') };
      return (type.enum ?? [type.const]).map((name) => [eventType(String(name)), data] as const);
    },
  );

  const schemas = new Map<string, JsonSchema>();
  for (const [type, data] of typed) schemas.set(type, shared(schemas.get(type), data));
  return schemas;
}

/** The schema of a type that two studies publish: a field is required only if both have it. */
function shared(first: JsonSchema | undefined, second: JsonSchema): JsonSchema {
  if (!first) return second;

  const properties = { ...first.properties };
  for (const [name, field] of Object.entries(second.properties ?? {})) {
    const known = properties[name] ?? field;
    if (typeof known !== 'object' || typeof field !== 'object') continue;

    const description = [...new Set([known.description, field.description])]
      .filter(Boolean)
      .join(' ');
    properties[name] = { ...known, ...(description && { description }) };
  }
  return {
    ...first,
    properties,
    required: first.required?.filter((name) => second.required?.includes(name)) ?? [],
  };
}
