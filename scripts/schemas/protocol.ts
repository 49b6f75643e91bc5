import { jsonSchemaOf, type JsonSchema } from '../../core/events/event-schemas.js';
import { protocolSchema } from '../../studies/protocol/parsing/file.js';

/** What protocols add to the schema of sweep files. Expressions are left to `murmur plan`. */
export function protocolParts(): { property: JsonSchema; definitions: object; rule: object } {
  const { definitions, ...protocol } = jsonSchemaOf(protocolSchema);

  return {
    property: {
      description:
        'An experiment of your own, in place of a study; or the path of a YAML file that holds one.',
      anyOf: [{ $ref: '#/definitions/protocol' }, { type: 'string' }],
    },
    definitions: { protocol, ...(typeof definitions === 'object' && definitions) },
    rule: { oneOf: [{ required: ['study'] }, { required: ['protocol'] }] },
  };
}
