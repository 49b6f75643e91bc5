import {
  eventDataSchemas,
  jsonSchemaOf,
  type JsonSchema,
} from '../../core/events/event-schemas.js';
import { eventSchema } from '../../core/events/event.js';
import type { Study } from '../../core/study/study.js';

/** By event type, the JSON Schema of the whole event. */
export function cloudEventSchemas(studies: Study[]): Map<string, JsonSchema> {
  const envelope = jsonSchemaOf(eventSchema, { open: true });
  const common = eventDataSchemas([]);
  const published = studies.map((study) => ({
    name: study.name,
    types: eventDataSchemas([study]),
  }));
  const ownersOf = (type: string): string =>
    published.flatMap(({ name, types }) => (types.has(type) ? name : [])).join(' and ');

  /** Of a type that studies share, `data` requires only what all have. This adds what each one has. */
  function byStudy(type: string): JsonSchema {
    const allOf = published.flatMap(({ name, types }): JsonSchema[] => {
      const required = types.get(type)?.required;
      if (!required) return [];

      const then: JsonSchema = { properties: { data: { type: 'object', required } } };
      return [{ if: { properties: { study: { const: name } } }, then }];
    });
    return allOf.length > 1 && !common.has(type) ? { allOf } : {};
  }

  return new Map(
    [...eventDataSchemas(studies)].map(([type, data]) => [
      type,
      {
        $schema: 'http://json-schema.org/draft-07/schema#',
        title: type,
        description: `An event of ${common.has(type) ? 'every study' : ownersOf(type)}.`,
        ...envelope,
        properties: { ...envelope.properties, type: { type: 'string', const: type }, data },
        ...byStudy(type),
      },
    ]),
  );
}
