import { range } from 'd3-array';
import { analysed } from '../studies/network-games/analysed.js';

test('a figure keeps its first 100 panels, and says that there are more', async () => {
  const cells = range(101).map((step) => ({ noise: step / 1000 }));
  const { figures } = await analysed(cells, [range(101)], { rounds: [3, 5] });
  const { spec, warnings } = figures.find(({ name }) => name === 'welfare_by_round');

  expect(spec.data.values.map(({ panel }) => Number(/noise=([\d.]+)/.exec(panel)[1]))).toEqual(
    cells.slice(0, 100).flatMap(({ noise }) => [noise, noise]),
  );
  expect(warnings).toContain('Only the first 100 of 101 panels are drawn.');
});
