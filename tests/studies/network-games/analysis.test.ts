import { range } from 'd3-array';
import { randomFrom } from '../../../core/values/random.js';
import { call } from '../../analysis/made-up.js';
import { analysed } from './analysed.js';

const near = (value) => expect.closeTo(value, 9);
const budgets = [0, 10, 40, 90].map((links) => ({ links }));
const named = ['hub', 'regular', 'expander', 'barbell'].map((topology) => ({
  links: 40,
  topology,
}));

/** The seeds differ far more than the cells do. Expected values for it are SciPy's and statsmodels'. */
const WELFARE = [
  [10, 14, 13, 19],
  [22, 21, 27, 25],
  [31, 36, 35, 41],
  [40, 44, 49, 47],
  [55, 52, 58, 61],
  [60, 66, 63, 70],
];

test("the finding rests on the paired test, which sees a trend that the paper's test misses", async () => {
  const { trend, cells, findings } = await analysed(budgets, WELFARE);

  expect(trend.rows).toMatchObject([
    {
      game: 'pgg',
      spearman_r: near(0.156130751597),
      spearman_p: near(0.466285911789),
      cliffs_delta: near(10 / 36),
    },
  ]);
  // The column sums are 218, 233, 245 and 263, and all six seeds rise.
  expect(trend.rows[0]).toMatchObject({
    change: near((0.9 * 45 + 0.3 * 12) / 6),
    p_trend: 2 / 2 ** 6,
  });
  expect(trend.rows[0].p_blocked).toBeLessThan(0.01);
  expect(cells.mainRows.map((at) => cells.rows[at].links)).toEqual([0, 90]);
  expect(cells.rows[0]).toMatchObject({
    n: 6,
    mean: near(218 / 6),
    sem: expect.closeTo(7.8513976),
  });
  expect(findings).toMatch(
    /In pgg, welfare rose with more links .36.3 with 0 links and 43.8 with 90/,
  );
});

test('three games against three separate at p = 0.05, which is said to be the least possible', async () => {
  const games = ['sum_guessing', 'stag_hunt', 'bandit', 'pgg', 'threshold_pgg', 'el_farol'];
  const cells = games.flatMap((game) => budgets.map((cell) => ({ ...cell, game })));
  const welfare = WELFARE.map((row) => games.flatMap((_, n) => (n < 3 ? row : row.toReversed())));
  const { sign_separation, findings } = await analysed(cells, welfare);

  expect(sign_separation.rows).toMatchObject([{ separated: true, mann_whitney_p: near(1 / 20) }]);
  expect(findings).toContain('p cannot be below 0.05');
});

test('sign separation names a game that it leaves out, and warns of uneven seeds', async () => {
  const games = ['stag_hunt', 'bandit', 'pgg', 'el_farol'];
  const cells = games.flatMap((game) => budgets.map((cell) => ({ ...cell, game })));
  const welfare = WELFARE.map((row) => [200, 200, 200, 200, ...row, ...row, ...row]);
  welfare[5][7] = null;
  const { sign_separation, findings } = await analysed(cells, welfare);

  expect(findings).toMatch(/for aligned games .* leaves out stag_hunt/);
  expect(sign_separation.warnings).toContainEqual(expect.stringMatching(/same seeds/));
  expect(findings).toMatch(/in bandit: .* not finished the same seeds/);
});

test('topologies are not ranked by means over different seeds', async () => {
  // The barbell is best in every seed that it finished, but lacks the richest one.
  const welfare = [
    ...range(8).map((seed) => [seed, seed + 1, seed + 2, seed + 9]),
    [900, 900, 900, null],
  ];
  const { findings } = await analysed(named, welfare);

  expect(findings).toMatch(/the topology changed welfare .*do not rank them/);
  expect(findings).not.toContain(' > ');
});

test("the paper's four topologies are tested without the random links beside them", async () => {
  const welfare = WELFARE.map((row) => [...row, 1000]);
  const { topology } = await analysed([...named, { links: 40 }], welfare);

  expect(topology.rows).toMatchObject([
    {
      kruskal_h: near(0.566666666667),
      kruskal_p: near(0.904019039962),
      ranking: 'barbell > expander > regular > hub',
      barbell_difference: near(31 / 6),
      barbell_p: near(0.580522452376),
      barbell_p_blocked: near(2 / 2 ** 6),
    },
  ]);
});

test('schedules are compared within seeds, against a margin in SDs of the constant cell', async () => {
  const cells = ['constant', 'front'].map((schedule) => ({ links: 25, schedule }));
  const welfare = WELFARE.map((row) => row.slice(0, 2));
  const { schedules } = await analysed(cells, welfare);
  const wider = await analysed(cells, welfare, { options: { margin: 1 } });

  expect(schedules.rows).toMatchObject([
    {
      contrast: 'front − constant',
      difference: near(2.5),
      margin: near(9.615958957206),
      tost_p: near(0.00240797696),
    },
  ]);
  expect(wider.schedules.rows[0].margin).toBeCloseTo(2 * 9.615958957206, 9);
});

test('models are never pooled, and are contrasted in welfare and in what links do', async () => {
  const cells = ['a/a', 'b/b'].flatMap((model) => [0, 90].map((links) => ({ model, links })));
  const { trend, model_welfare, model_gains } = await analysed(cells, WELFARE);

  expect(trend.rows.map(({ model, n }) => [model, n])).toEqual([
    ['a/a', 12],
    ['b/b', 12],
  ]);
  expect(model_welfare.rows[0]).toMatchObject({
    links: 0,
    model: 'b/b',
    reference: 'a/a',
    difference: near(4.5),
  });
  expect(model_gains.rows).toMatchObject([
    { from_links: 0, to_links: 90, difference: near(3 - 2.5) },
  ]);
});

test('a curved effect of links does not pass for an effect of structure', async () => {
  const random = randomFrom('structure');
  const curve = [0, 0, 10, 0];
  const welfare = range(30).map(() => curve.map((level) => random.normal(level, 1)));
  const gap = (_, index) => random.normal(curve[index], 1);
  const [row] = (await analysed(budgets, welfare, { gap })).structure.rows;

  expect(row.partial_r).toBeGreaterThan(0.8);
  expect(Math.abs(row.within_r)).toBeLessThan(0.25);
});

test("a seed's luck does not pass for an effect of structure, but a real effect is found", async () => {
  const random = randomFrom('luck');
  const sweeps = 6;
  const cells = range(sweeps).flatMap((n) =>
    [10, 40].map((links) => ({ links, discount: n / sweeps })),
  );
  const luck = range(8).map(() => range(sweeps).map(() => random.normal(0, 1)));
  const welfare = luck.map((row) => row.flatMap((level) => [level, level]));
  // One seed's networks stand out, but in the first sweep they follow its welfare.
  const gap = (seed, index) => (index < 2 ? welfare[seed][index] : Number(seed === 0));

  const { rows } = (await analysed(cells, welfare, { gap })).structure;
  const [real, ...others] = rows.filter(({ metric }) => metric === 'spectral_gap');

  expect(real.p_seed).toBeLessThan(0.01);
  expect(others.filter(({ p_seed }) => p_seed < 0.05)).toEqual([]);
});

describe('thin data', () => {
  test('one seed gives no p-value', async () => {
    const { trend, cells, findings } = await analysed(budgets, WELFARE.slice(0, 1));

    expect(trend.rows).toMatchObject([{ spearman_p: null, p_blocked: null, jonckheere_p: null }]);
    expect(cells.rows[0].sem).toBeNull();
    expect(findings).toContain('a test needs 6 seeds, and this has 1 seed');
  });

  test('constant welfare gives no statistic', async () => {
    const { topology, findings } = await analysed(named, Array(6).fill([5, 5, 5, 5]));

    expect(topology.rows).toMatchObject([
      { kruskal_p: null, p_blocked: null, ranking: 'hub = regular = expander = barbell' },
    ]);
    expect(findings).toContain('No claim is made about the effect of the topology');
  });

  test('a missing cell and uneven seeds are named beside the result', async () => {
    const welfare = WELFARE.map((row, seed) => [seed > 0 ? row[0] : null, row[1], row[2], null]);
    const { trend, cells } = await analysed(budgets, welfare);

    expect(trend.warnings).toContain('pgg: no episode has finished in 1 of 4 cells.');
    expect(trend.warnings).toContainEqual(expect.stringContaining('not finished the same seeds'));
    expect(cells.rows[3]).toMatchObject({ n: 0, mean: null });
  });

  test('invalid replies are shown beside the result that they concern', async () => {
    const calls = (seed, cell) =>
      range(5).map((agent) =>
        call({ agent, ...(cell + agent === 0 && { attempt: 2, valid: false }) }),
      );
    const welfare = WELFARE.map((row) => [...row, ...row]);
    const { trend, topology } = await analysed([...budgets, ...named], welfare, { calls });

    expect(trend.rows[0].invalid_share).toBe(0.05);
    expect(trend.warnings).toEqual([expect.stringMatching(/invalid .*20.0% in links=0/)]);
    expect(topology.warnings).toEqual([]);
  });

  test('a single cell is still summed up', async () => {
    const { findings } = await analysed([{ links: 40 }], [[10], [20]]);
    expect(findings).toContain('discounted welfare was 15');
  });
});
