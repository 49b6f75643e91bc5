import { jsonSchemaOf, variantsOf, type JsonSchema } from '../../core/events/event-schemas.js';
import type { Study } from '../../core/study/study.js';
import { sweepFileSchema } from '../../core/sweep/file.js';
import { protocolParts } from './protocol.js';

/** Plugins add to these parameters' choices, so an editor offers ours and accepts others. */
const EXTENSIBLE = ['game'];

const fromFile: JsonSchema = {
  type: 'object',
  description:
    'The text or the rows of a file, or with `directed` its edges, relative to this file.',
  properties: {
    file: { type: 'string' },
    directed: { type: 'boolean' },
    first: { type: 'integer' },
    columns: { type: 'object' },
  },
  required: ['file'],
  additionalProperties: false,
};

const isSchema = (value: unknown): value is JsonSchema =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The mappings that a dotted key reaches into: the value itself, or each entry of a list. */
function mappingsIn(schema: JsonSchema): JsonSchema[] {
  return variantsOf(schema).flatMap((variant) => {
    if (isSchema(variant.items)) return mappingsIn(variant.items);
    return variant.type === 'object' ? [variant] : [];
  });
}

/** The keys inside a value, dotted ones too. `*` stands for any name. */
function* keysIn(schema: JsonSchema, prefix = ''): Generator<[string, JsonSchema]> {
  for (const { properties, additionalProperties } of mappingsIn(schema)) {
    for (const [name, value] of Object.entries({ ...properties, '*': additionalProperties })) {
      if (!isSchema(value)) continue;
      yield [prefix + name, value];
      yield* keysIn(value, `${prefix}${name}.`);
    }
  }
}

function asWritten(key: string, schema: JsonSchema): JsonSchema {
  // A dotted key elsewhere in the file may supply a field that this mapping lacks.
  const forms: JsonSchema[] = variantsOf(schema).map(({ required, ...form }) => form);
  if (forms.some((form) => form.type === 'array' || (form.type === 'string' && !form.enum)))
    forms.push(fromFile);
  if (EXTENSIBLE.includes(key)) forms.push({ type: 'string' });

  if (forms.length === 1) return { ...forms[0] };
  return { description: schema.description, default: schema.default, anyOf: forms };
}

/** No key is required, since `params`, `grid` and the command line may each supply it. */
function mappingOf(entries: [string, JsonSchema][]): object {
  const wild = entries.filter(([key]) => key.includes('*'));
  const patternOf = (key: string): string =>
    `^${key.replaceAll('.', '\\.').replaceAll('*', '[^.]+')}$`;

  return {
    type: ['object', 'null'],
    properties: Object.fromEntries(entries.filter((entry) => !wild.includes(entry))),
    patternProperties: Object.fromEntries(wild.map(([key, value]) => [patternOf(key), value])),
    additionalProperties: false,
  };
}

function partsOf({ name, params }: Study): { definitions: object; rule: object } {
  const keys = [...new Map(keysIn(jsonSchemaOf(params)))];
  const ref = (part: string): JsonSchema => ({ $ref: `#/definitions/${name}.${part}` });
  const value = (key: string): JsonSchema => ref(`params.${key.replaceAll('*', 'any')}`);

  const axis = (key: string): JsonSchema => ({
    if: { type: 'array' },
    then: { type: 'array', minItems: 1, items: value(key) },
    else: { anyOf: [value(key), { type: 'object', additionalProperties: value(key) }] },
  });

  return {
    definitions: Object.fromEntries([
      [`${name}.params`, mappingOf(keys.map(([key]) => [key, value(key)]))],
      [`${name}.grid`, mappingOf(keys.map(([key]) => [key, axis(key)]))],
      ...keys.map(([key, schema]) => [
        `${name}.params.${key.replaceAll('*', 'any')}`,
        asWritten(key, schema),
      ]),
    ]),
    rule: {
      if: { properties: { study: { const: name } }, required: ['study'] },
      then: {
        properties: {
          params: ref('params'),
          grid: {
            if: { type: 'array' },
            then: { type: 'array', items: ref('grid') },
            else: ref('grid'),
          },
        },
      },
    },
  };
}

/** Sweep files, for editors. Rules that span several parameters are left to `murmur plan`. */
export function sweepFileJsonSchema(all: Study[]): object {
  const studies = all.filter(({ program, internal }) => !program && !internal);
  const protocol = protocolParts();
  const file = jsonSchemaOf(sweepFileSchema.partial({ name: true }));
  const parts = studies.map(partsOf);
  const study = {
    description: "A built-in study, or a plugin's.",
    anyOf: [{ enum: studies.map(({ name }) => name) }, { type: 'string' }],
  };
  const python = {
    type: 'string',
    description: 'FILE.py:FUNCTION, in place of a study or a protocol.',
  };

  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'A Murmur sweep file',
    ...file,
    properties: { ...file.properties, study, protocol: protocol.property, python },
    allOf: [...parts, protocol].map(({ rule }) => rule),
    definitions: Object.assign({}, ...[...parts, protocol].map(({ definitions }) => definitions)),
  };
}
