import type { Study } from '../../core/study/study.js';
import { asyncApi } from './async-api.js';
import { cloudEventSchemas } from './cloud-events.js';
import { breakingChanges, fieldsOf, type Fields } from './released.js';
import { sweepFileJsonSchema } from './sweep-file.js';

/** The text of every file in schemas/, by path. Refuses to break what was released. */
export function schemaFiles(studies: Study[], released: Fields): Record<string, string> {
  const events = cloudEventSchemas(studies);
  const fields = fieldsOf(events);

  const broken = breakingChanges(released, fields);
  if (broken.length > 0) {
    const cure = 'Consumers rely on schemas/released.json. Keep these, and add a field or a type:';
    throw new Error([cure, ...broken].join('\n  '));
  }

  const documents = {
    ...Object.fromEntries([...events].map(([type, schema]) => [`events/${type}.json`, schema])),
    'asyncapi.json': asyncApi([...events.keys()]),
    'released.json': fields,
    'sweep.schema.json': sweepFileJsonSchema(studies),
  };
  return Object.fromEntries(
    Object.entries(documents).map(([path, value]) => [path, `${JSON.stringify(value, null, 2)}\n`]),
  );
}
