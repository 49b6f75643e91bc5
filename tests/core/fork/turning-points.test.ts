import { range } from 'd3-array';
import { analyseStudy } from '../../../analysis/analyse-study.js';
import { madeUpFork, parentOf } from '../../../scripts/error-rates/made-up-fork.js';
import { measuredStudy } from '../../../scripts/error-rates/measured-study.js';

test('a share is the fall in the variance, and the largest of several is not stated as tested', async () => {
  // A parent and its two branches end at 0 and ±5 from round 1, and at 0 and ±4 from round 2.
  const parents = range(1, 11).map((seed) => ({
    parent: parentOf({ item: null, seed, rounds: 2, outcome: 0 }),
    outcomeOf: ({ round }, _cell, { number }) => seed * (6 - round) * (-1) ** number,
  }));
  const treatments = [1, 2].map((round) => ({ sweep: 'own', round, resampled: round, arm: null }));

  const data = await madeUpFork(treatments, parents, 2);
  const { tables, findings } = await analyseStudy(measuredStudy('outcome'), data);

  expect(tables.find(({ name }) => name === 'turning_points').rows).toMatchObject([
    { share: expect.closeTo(9 / 25), verdict: 'effect' },
    { share: expect.closeTo(16 / 25), verdict: 'effect' },
  ]);
  expect(findings.join()).toMatch(
    /By estimate, round 2 .* 64.* Round 1 clearly settled some, and the order of the shares is not tested/,
  );
});
