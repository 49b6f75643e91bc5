import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../../core/input/errors.js';
import { generate, NAMES } from './generate.js';
import { rendered, valueOf } from './language.js';

const PYTHON = process.env.MURMUR_TEST_PYTHON ?? 'python3';
const CASES = Number(process.env.JINJA_CASES ?? 2000);
const SEED = Number(process.env.JINJA_SEED ?? 1);

function ours(compute, source: string) {
  try {
    return { value: compute(source, NAMES) };
  } catch (error) {
    if (error instanceof InputError) return { error: error.message };
    throw error;
  }
}

const cases = {
  expressions: generate('any', CASES, SEED),
  templates: generate('template', CASES, SEED),
};
const script = fileURLToPath(new URL('jinja2_results.py', import.meta.url));
const theirs = JSON.parse(
  execFileSync(PYTHON, [script], {
    input: JSON.stringify({ names: NAMES, ...cases }),
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  }),
);

test.each([
  ['expressions', valueOf],
  ['templates', rendered],
])("generated %s give what Python's Jinja2 gives, or fail where it fails", (kind, compute) => {
  const results = cases[kind].map((source, at) => ({
    source,
    jinja2: theirs[kind][at],
    murmur: ours(compute, source),
  }));
  const differing = results.filter(
    ({ jinja2, murmur }) => JSON.stringify(jinja2.value) !== JSON.stringify(murmur.value),
  );

  expect(differing.slice(0, 10)).toEqual([]);
  expect(results.filter(({ jinja2 }) => 'value' in jinja2).length).toBeGreaterThan(0.8 * CASES);
});
