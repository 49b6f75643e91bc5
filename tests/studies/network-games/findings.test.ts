import { range } from 'd3-array';
import { randomFrom } from '../../../core/values/random.js';
import { renderFigure } from '../../../report/render-figure.js';
import { ratesOf } from '../../../scripts/error-rates/design.js';
import { designs, sweepOf } from '../../../scripts/error-rates/designs/network-games.js';
import { call } from '../../analysis/made-up.js';
import { analysed } from './analysed.js';

const noisy = (means, sd, seeds = 12) => {
  const random = randomFrom('findings');
  return range(seeds).map(() => means.map((mean) => random.normal(mean, sd)));
};
const budgets = (model) => [0, 40, 90].map((links) => ({ links, model }));

test("the paper's design finds the paper's effect", async () => {
  const design = { ...designs[0], data: sweepOf(['pgg']) };

  expect((await ratesOf(design, true, 3)).stating).toBeGreaterThanOrEqual(2 / 3);
}, 60_000);

describe('at temperature 0', () => {
  const model = { name: 'test/a', temperature: 0 };
  const cellsOf = (...names) => names.map((topology) => ({ model, links: 40, topology }));
  const calls = () => [call()];

  test('twelve copies of an episode count once, and the report says so', async () => {
    const welfare = Array(12).fill([900, 800, 700]);
    const report = await analysed(cellsOf('hub', 'regular', 'barbell'), welfare, { calls });

    expect(report.stated).toEqual([]);
    expect(report.findings).toMatch(
      /No claim is made about the effect of the topology.* copies of 1/,
    );
    expect(report.topology.rows).toMatchObject([{ n: 3, p_blocked: null, omnibus_p: null }]);
    expect(report.cells.rows[0]).toMatchObject({ n: 12, distinct: 1, mean: 900, sd: null });
  });

  test('a network that differs by seed does not turn the copies beside it into evidence', async () => {
    const welfare = noisy([800], 100).map(([expander]) => [900, 850, expander, 700]);
    const cells = cellsOf('hub', 'regular', 'expander', 'barbell');
    const { findings } = await analysed(cells, welfare, { calls });

    expect(findings).toMatch(/No claim is made about the effect of the topology.* copies of 1/);
    expect(findings).not.toMatch(/the topology changed|the barbell gave/);
  });
});

test("no trend is claimed when half of one cell's actions came from the reminder", async () => {
  const calls = (seed, cell) =>
    range(4).flatMap((agent) => {
      const answer = call({ agent, reply: `${seed}` });
      if (cell < 2 || agent < 2) return [answer];
      return [
        { ...answer, valid: false },
        { ...answer, attempt: 2 },
      ];
    });
  const report = await analysed(budgets('test/a'), noisy([1000, 1000, 600], 20), { calls });

  expect(report.findings).toMatch(/No claim is made about a trend .* re-asked .*50.0% in links=90/);
  expect(report.findings).not.toMatch(/welfare fell|did change welfare/);
  expect(report.trend.rows[0]).toMatchObject({ invalid_share: 0, reasked: 1 / 6 });
  expect(report.trend.warnings).toContainEqual(expect.stringContaining('re-asked'));
});

test('welfare that peaks in the middle is found by the omnibus test', async () => {
  const { findings, trend } = await analysed(budgets(), noisy([990, 1497, 1080], 150));

  expect(findings).toMatch(
    /no clear trend .* But the number of links did change welfare.* with 40 links/,
  );
  expect(trend.rows[0].kruskal_p).toBeLessThan(0.001);
  expect(trend.rows[0].omnibus_p_adjusted).toBeLessThan(0.01);
});

test('a barbell that stands out is named', async () => {
  const cells = ['hub', 'regular', 'barbell'].map((topology) => ({ links: 40, topology }));
  const { findings } = await analysed(cells, noisy([900, 900, 600], 30));

  expect(findings).toMatch(/the topology changed welfare .* > barbell/);
  expect(findings).toContain('the barbell gave less welfare than the other topologies');
});

const mixed = { model: ['baseline/imitator', 'baseline/random'], links: 40 };
test.each([
  ['shuffle_seats', [{ ...mixed, topology: 'hub' }], [mixed]],
  [
    'rotate_options',
    [{ model: 'test/a', game: 'stag_hunt' }],
    [{ model: 'test/a' }, { game: 'stag_hunt' }],
  ],
])('the report asks for %s only where it is off and matters', async (name, matters, harmless) => {
  const warningsOn = async (cells) => (await analysed(cells, [cells.map(() => 1)])).warnings;

  expect(await warningsOn(matters)).toContain(`with ${name}: true`);
  expect(await warningsOn(matters.map((cell) => ({ ...cell, [name]: true })))).not.toContain(name);
  expect(await warningsOn(harmless)).not.toContain(name);
});

describe('a finding about links', () => {
  const GREW = /^[^.]*(\.\d[^.]*)*; prompts also grew with each link[^.]*\./;
  const model = 'test/a';
  const findingsOn = async (cells) => {
    const { findings, warnings } = await analysed(cells, noisy([900, 700, 500], 30));
    expect(warnings).not.toContain('placebo');
    return findings.split('\n');
  };

  test.each([
    ['links', budgets(model), /welfare fell with more links/],
    [
      'topology',
      ['hub', 'regular', 'barbell'].map((topology) => ({ model, links: 40, topology })),
      /the topology changed/,
    ],
    [
      'schedule',
      ['constant', 'front', 'back'].map((schedule) => ({ model, links: 25, schedule })),
      /schedule gave less/,
    ],
  ])('says in its own sentence that prompts grew, for %s', async (axis, cells, own) => {
    const findings = await findingsOn(cells);
    for (const kind of [own, new RegExp(`was lower at ${axis}=`)]) {
      const found = findings.filter((finding) => kind.test(finding));
      expect(found).not.toEqual([]);
      for (const finding of found) expect(finding).toMatch(GREW);
    }
  });

  test.each([
    ['with a placebo', budgets(model).map((cell) => ({ ...cell, placebo: true }))],
    ['of rule-based agents', budgets()],
    [
      'where only the model varies',
      ['a', 'b', 'c'].map((it) => ({ model: `test/${it}`, links: 40 })),
    ],
  ])('does not %s', async (_, cells) => {
    expect((await findingsOn(cells)).join()).toMatch(/^(?!.*prompts also grew).*was lower/);
  });
});

test('panels of one game share a scale, and those of different games do not', async () => {
  const cells = ['pgg', 'el_farol'].flatMap((game) =>
    [5, 10].flatMap((rounds) => [0, 90].map((links) => ({ game, rounds, links }))),
  );
  const { figures } = await analysed(cells, [[100, 200, 800, 900, 1, 2, 8, 9]]);
  const svg = await renderFigure(figures.find(({ name }) => name === 'welfare_by_links'));
  const ticks = [...svg.matchAll(/>(\d+)<\/text>/g)].map(([, text]) => Number(text));

  // Each of these lies within one panel's own values, and is on both panels of its game.
  expect([200, 800, 2, 8].map((value) => ticks.filter((it) => it === value).length)).toEqual([
    2, 2, 2, 2,
  ]);
});
