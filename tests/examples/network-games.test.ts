import { readFileSync } from 'node:fs';
import { sum } from 'd3-array';
import { parse } from 'yaml';
import { episodeCount, resolveSweep } from '../../core/sweep/design.js';
import { checkStudy } from '../../studies/checks/check-study.js';
import { study } from '../studies/network-games/play.js';

const fileOf = (name) => parse(readFileSync(`examples/${name}.yaml`, 'utf8'));

test.each([
  ['network-games', 1080, 216_000],
  ['quickstart', 48, 1728],
])('%s.yaml has %d episodes and, on an LLM, %d calls', (name, episodes, calls) => {
  const file = fileOf(name);
  const sweep = resolveSweep([study], {
    sweep: { ...file, params: { ...file.params, model: 'gpu/llm' } },
  });
  const perSeed = sweep.cells.flatMap(({ params }) => study.models(params, null));

  expect(episodeCount(sweep)).toBe(episodes);
  expect(sweep.seeds.length * sum(perSeed, (use) => use.calls)).toBe(calls);
});

test("the study passes its checks on the quickstart's cells, with schedules and two models", async () => {
  const { cells } = resolveSweep([study], { sweep: fileOf('quickstart') });
  const small = cells.map(({ params }) => ({ ...params, rounds: 3 }));
  const more = [
    { ...small[1], schedule: 'front' },
    { ...small[1], model: 'script/model' },
  ];
  const script = ({ seed }) => `{"action": ${seed % 8}}`;

  await expect(
    checkStudy(study, { cells: [...small, ...more], seeds: [1, 2], script }),
  ).resolves.toBeUndefined();
});
