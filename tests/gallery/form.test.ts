import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { planFile } from '../../services/client/run-sweep.js';
import { builtInStudies } from '../../studies/index.js';
import { ROOT } from '../support/murmur.js';
import { fileOf, GALLERY } from './play.js';

const endpoints = new Map([['ollama', { api: 'ollama', prices: {} }]]);
const murmur = { folder: { config: { studies: builtInStudies(), endpoints, env: {} } } };

const NAMES = readdirSync(GALLERY).flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? []);

test.each(NAMES)('%s is short, plans with no warning, and is in the manual', async (name) => {
  const lines = readFileSync(join(GALLERY, `${name}.yaml`), 'utf8').split('\n');
  const file = await fileOf(
    name,
    name === 'conformity' ? {} : { length: name === 'naming-game' ? 30 : 2 },
  );
  const { primary, protocol } = file.submission.sweep;
  const plan = await planFile(murmur, file);

  expect(lines.filter((line) => !/^\s*#/.test(line)).length).toBeLessThanOrEqual(100);
  expect(primary.measure).toBe(Object.keys(protocol.measures)[0]);
  expect(plan.warnings).toEqual([]);
  expect(readFileSync(join(ROOT, 'docs/gallery.md'), 'utf8')).toContain(`murmur init ${name}\``);
});
