import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import formats from 'ajv-formats';
import { ROOT } from '../support/murmur.js';

export const SCHEMAS = join(ROOT, 'schemas');

export const published = (path: string) => JSON.parse(readFileSync(join(SCHEMAS, path), 'utf8'));

export const publishedTypes = readdirSync(join(SCHEMAS, 'events')).map((file) =>
  file.replace(/\.json$/, ''),
);

const ajv = formats(new Ajv({ allowUnionTypes: true, allErrors: true, strictTypes: false }));
const validators = new Map();

/** What a published schema finds wrong with a value. */
export function violations(path: string, value: unknown): string[] {
  if (!validators.has(path)) validators.set(path, ajv.compile(published(path)));

  const validate = validators.get(path);
  if (validate(value)) return [];
  return validate.errors.map((error) => `${path}: ${error.instancePath} ${error.message}`);
}

/** Outside forks only an episode in Python has these, and its own tests meet them. */
export const pythonTypes =
  'agent.forgot agent.joined code.noted episode.returned message.told row.logged tool.called'
    .split(' ')
    .map((name) => `murmur.${name}.v1`);
