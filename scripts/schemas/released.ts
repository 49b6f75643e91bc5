import { variantsOf, type JsonSchema } from '../../core/events/event-schemas.js';

/** By event type and then by path, such as `data.observed[]`, the JSON types that a field has. */
export type Fields = Record<string, Record<string, string>>;

function* fieldsIn(schema: unknown, path: string, optional = false): Generator<[string, string]> {
  if (typeof schema !== 'object' || schema === null) return;

  const variants = variantsOf({ ...schema });
  const types = new Set(variants.flatMap(({ type }) => type ?? 'any'));
  if (path) yield [path, [...[...types].sort(), ...(optional ? ['absent'] : [])].join(' or ')];

  for (const { properties = {}, required = [], items, additionalProperties } of variants) {
    for (const [name, field] of Object.entries(properties)) {
      yield* fieldsIn(field, path ? `${path}.${name}` : name, !required.includes(name));
    }
    for (const item of [items].flat()) yield* fieldsIn(item, `${path}[]`);
    yield* fieldsIn(additionalProperties, `${path}.*`);
  }
}

export function fieldsOf(schemas: Map<string, JsonSchema>): Fields {
  return Object.fromEntries(
    [...schemas].map(([type, schema]) => [type, Object.fromEntries(fieldsIn(schema, ''))]),
  );
}

/** What would break a consumer that was written for the released fields. */
export function breakingChanges(released: Fields, current: Fields): string[] {
  return Object.entries(released).flatMap(([type, fields]) => {
    const now = current[type];
    if (!now) return [`${type} is gone`];

    return Object.entries(fields)
      .filter(([path, was]) => now[path] !== was)
      .map(([path, was]) => `${type}: ${path} was ${was}, and is ${now[path] ?? 'gone'}`);
  });
}
