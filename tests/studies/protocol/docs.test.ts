import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { planSweep } from '../../../engine/sweeps/plan.js';
import { builtInStudies } from '../../../studies/index.js';

const page = readFileSync(new URL('../../../docs/protocols.md', import.meta.url), 'utf8');
const [guess, sums, trust] = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) =>
  parse(yaml),
);

const endpoints = new Map([['ollama', { api: 'ollama', prices: {} }]]);
const rows = [{ line: 1, values: { question: 'What is 6 times 7?', answer: 42 } }];

test.each([
  [guess, 5 * 3 * 4],
  [sums, 3 * 3 * (6 + 6 + 4 + 4)],
  // Which of a pair is asked depends on the draw, so both are counted.
  [trust, 12 * 2 * 5 * 8],
])('each protocol of the manual plans without a warning (%#)', async (sweep, calls) => {
  const data = sweep.items && [{ path: sweep.items, group: null, kind: 'records', rows }];
  const plan = await planSweep(
    { studies: builtInStudies(), endpoints, env: {} },
    { sweep: { name: 's', ...sweep }, data },
  );

  expect(plan.calls).toBe(calls);
  expect(plan.warnings).toEqual([]);
});
