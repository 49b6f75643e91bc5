import { range } from 'd3-array';
import { compare } from '../../analysis/compare.js';
import { stated } from '../../analysis/verdicts.js';
import { randomFrom } from '../../core/values/random.js';
import { ratesOf } from '../../scripts/error-rates/design.js';
import { designs } from '../../scripts/error-rates/designs/common.js';
import { pairedTest } from '../../stats/paired-test.js';
import { westfallYoung } from '../../stats/westfall-young.js';
import { casesOf, expectAgreement } from '../stats/expected.js';
import { analysed } from './made-up.js';

const talking = [{ talk: false }, { talk: true }];
const noise = (...labels) => randomFrom(...labels.map(String)).normal(0, 1);

function fromMatrices(...arms) {
  const [first] = arms;
  return analysed({
    cells: talking.slice(0, arms.length),
    seeds: first[0].length,
    items: first.length > 1 ? first.map((_, at) => ({ id: `${at}`, text: `q${at}` })) : undefined,
    episode: ({ talk, item, seed }) => ({ y: arms[Number(talk)][item?.id ?? 0][seed - 1] }),
  });
}

test.each(casesOf('contrasts'))('contrasts agrees with SciPy: %#', async ({ args, expected }) => {
  const [row] = (await fromMatrices(...args)).rows('contrasts');
  expect(row).toMatchObject({ measure: 'y', axis: 'talk', value: true, control: false });
  expectAgreement(row, expected);
});

test.each(casesOf('summary'))('summary agrees with SciPy: %#', async ({ args, expected }) => {
  expectAgreement((await fromMatrices(...args)).rows('summary')[0], expected);
});

test('the correction is the step-down on the largest t, and Holm’s without scores', () => {
  const [joint] = casesOf('westfallYoung');
  const tests = joint.args[0].map((row) => ({
    p: pairedTest(row),
    scores: new Map(row.map((score, seed) => [`${seed}`, score])),
  }));
  expectAgreement(westfallYoung(tests), joint.expected);
  // A test that is stated twice costs no more.
  expectAgreement(westfallYoung([...tests, ...tests]), joint.expected);

  const [holm] = casesOf('holm');
  expectAgreement(westfallYoung(holm.args[0].map((p) => ({ p }))), holm.expected);
});

test('the tables have their columns, beside the other axes, and a clashing axis is renamed', async () => {
  const { table, rows } = await analysed({
    cells: ['b', 'a'].flatMap((model) => [3, 1, 2].map((n) => ({ model, n }))),
    episode: ({ model, n, seed }) => ({ y: n + noise(model, n, seed) }),
  });
  const columns = (name) => Object.keys(table(name).columns).join(' ');

  expect(columns('summary')).toBe('measure model param_n n missing mean low high');
  expect(columns('contrasts')).toBe(
    'measure axis value control model param_n n difference low high p p_adjusted',
  );
  expect(columns('health')).toBe('model purpose questions reasked cut refused invalid');
  expect(
    rows('contrasts').map((row) => `${row.value}-${row.control} ${row.model ?? row.param_n}`),
  ).toEqual(['a-b 3', 'a-b 1', 'a-b 2', '1-3 b', '2-3 b', '1-3 a', '2-3 a']);
});

test('an effect that holds for one model only is said to depend on the model', async () => {
  const { findings, rows } = await analysed({
    cells: ['a', 'b'].flatMap((model) => talking.map((cell) => ({ ...cell, model }))),
    episode: ({ talk, model, seed }) => ({
      y: (talk && model === 'b' ? 10 : 0) + noise(talk, model, seed),
    }),
  });
  const [a, b] = rows('contrasts');

  expect(rows('interactions')[0].difference).toBeCloseTo(b.difference - a.difference, 9);
  expect(findings[0]).toMatch(/^With model=a, mean y showed no clear difference/);
  expect(findings[1]).toMatch(/^With model=b, mean y was higher at talk=true than at talk=false/);
  expect(findings.at(-1)).toMatch(/^The effect of talk=true on y depends on model/);
});

test('with three seeds there is an interval and no claim, however large the effect', async () => {
  const { findings, rows, stated } = await analysed({
    cells: talking,
    seeds: 3,
    episode: ({ talk, seed }) => ({ y: 100 * talk + noise(talk, seed) }),
  });
  expect(stated).toEqual([]);
  expect(rows('contrasts')[0]).toMatchObject({ n: 3, p: 0.25, low: expect.any(Number) });
  expect(findings[0]).toMatch(/^No claim .* a test needs 6 seeds, and this has 3 seeds\.$/);
});

test('4 gains in 31 pairs are no finding, and their interval holds 0', async () => {
  const { rows, stated } = await analysed({
    cells: talking,
    seeds: 31,
    episode: ({ talk, seed }) => ({ y: Number(seed <= 9 + 4 * talk) }),
  });
  expect(rows('contrasts')[0].p).toBe(2 / 2 ** 4);
  expect(rows('contrasts')[0].low).toBeLessThan(0);
  expect(stated).toEqual([]);
});

describe('with a primary', () => {
  const withEffects = (first, second) =>
    analysed({
      cells: talking,
      primary: { measure: 'm0', axis: 'talk' },
      study: {
        measures: () =>
          range(8).map((at) => ({
            name: `m${at}`,
            table: 'measures',
            column: 'value',
            where: { measure: `m${at}` },
          })),
      },
      episode: ({ talk, seed }) =>
        Object.fromEntries(
          range(8).map((at) => [
            `m${at}`,
            talk * ([first, second][at] ?? 0) + noise(at, talk, seed),
          ]),
        ),
    });

  test('it is not corrected for the rest, which is labelled exploratory', async () => {
    const { findings, rows } = await withEffects(2, 10);
    expect(rows('contrasts')[0].p_adjusted).toBe(rows('contrasts')[0].p);
    expect(findings[0]).toMatch(/^Confirmatory: Mean m0 was higher/);
    expect(findings.slice(1).filter((it) => it.startsWith('Exploratory: '))).toHaveLength(7);
  });

  test('when it finds nothing, another effect is only a lead', async () => {
    const { findings, stated } = await withEffects(0, 10);
    expect(stated).toEqual([]);
    expect(findings[1]).toMatch(/m1 was higher .* a lead to test, not a finding/);
  });
});

test('a study’s own claims are corrected with the common ones, and it keeps its table names', async () => {
  async function analyse(data, options, unitOf) {
    const arms = data.cells.map(({ id }) => ({ name: id, observations: [] }));
    for await (const episode of data.episodes()) {
      const unit = unitOf(episode);
      arms[Number(episode.cell.params.talk)].observations.push({
        unit,
        value: unit.measures.get('y'),
      });
    }
    const claim = compare('talk', arms[1], arms[0]);
    const mine = {
      name: 'mine',
      title: '',
      caption: '',
      warnings: [],
      columns: { mine: 'text' },
      rows: [],
    };
    return {
      claims: [claim, ...range(200).map(() => ({ name: 'other', p: 0.9 }))],
      write: (verdictOf) => ({
        findings: [stated(verdictOf(claim), { found: 'It helped', notFound: 'It is unclear' })],
        tables: [mine],
      }),
    };
  }
  const sweep = { cells: talking, episode: ({ talk, seed }) => ({ y: talk * (1 + noise(seed)) }) };
  const [alone, together] = [
    await analysed(sweep),
    await analysed({ ...sweep, study: { analyse } }),
  ];

  expect(alone.stated).toHaveLength(1);
  expect(together.stated).toEqual([]);
  expect(together.findings[0]).toMatch(/^It is unclear \(adjusted p = /);
  expect(together.table('mine').columns).toEqual({ mine: 'text' });
  expect(together.rows('summary')).toHaveLength(2);
});

test("a study's own table cannot take the name of a common one", async () => {
  const shown = { title: '', caption: '', warnings: [] };
  const analyse = async () => ({ tables: [{ ...shown, name: 'summary', columns: {}, rows: [] }] });
  const sweep = { cells: talking, episode: () => ({ y: 1 }), study: { analyse } };

  await expect(analysed(sweep)).rejects.toThrow(
    'already has a table summary; give this one another',
  );
});

test('figures that would share a name are numbered', async () => {
  const measures = () => ['y', 'Y'].map((name) => ({ name, table: 'measures', column: 'value' }));
  const sweep = { cells: talking, episode: ({ seed }) => ({ y: seed }), study: { measures } };

  expect((await analysed(sweep)).figures.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['summary_y', 'summary_y_2']),
  );
});

test('an empty analyse, or one of plain sentences, gets the common analysis', async () => {
  const nothing = { findings: [], warnings: [], tables: [], figures: [] };
  for (const findings of [[], ['Mine.']]) {
    const report = await analysed({
      cells: talking,
      study: { analyse: async () => ({ ...nothing, findings }) },
      episode: ({ talk, seed }) => ({ y: 9 * talk + noise(talk, seed) }),
    });
    expect(report.findings).toEqual([...findings, expect.stringMatching(/^Mean y was higher/)]);
    expect(report.figures.map(({ name }) => name)).toEqual(['summary_y', 'contrasts_y']);
  }
});

test('most reports find a real effect', async () => {
  expect((await ratesOf(designs[0], true, 8)).stating).toBeGreaterThan(0.5);
});

test('a record is drawn by round, in panels that share a scale', async () => {
  const { figures } = await analysed({
    cells: ['a', 'b'].flatMap((model) => talking.map((cell) => ({ ...cell, model }))),
    seeds: 3,
    study: { records: () => [{ table: 'records', column: 'gift' }] },
    episode: ({ talk, seed }) => ({
      y: seed,
      tables: {
        records: [1, 2].map((round) => ({
          round,
          gift: seed === 3 && round === 2 ? null : 10 * round + seed + talk,
        })),
      },
    }),
  });
  const { spec } = figures.find(({ name }) => name === 'rounds_gift');

  expect(spec.data.values.slice(0, 2)).toMatchObject([
    { x: 1, series: 'talk=false', panel: 'model=a', value: 12 },
    { x: 2, series: 'talk=false', panel: 'model=a', value: 21.5 },
  ]);
  expect(spec.resolve.scale).toEqual({});
});

test('a record of yes or no gets Wilson’s band, which stays within 0 and 1', async () => {
  const { figures } = await analysed({
    cells: [{}],
    seeds: 4,
    study: { records: () => [{ table: 'records', column: 'agreed' }] },
    episode: ({ seed }) => ({
      y: seed,
      tables: { records: [{ round: 1, agreed: +(seed === 1) }] },
    }),
  });

  // SciPy: binomtest(1, 4).proportion_ci(method="wilson")
  expect(figures.find(({ name }) => name === 'rounds_agreed').spec.data.values).toMatchObject([
    { value: 0.25, low: expect.closeTo(0.04559, 4), high: expect.closeTo(0.69936, 4) },
  ]);
});

test.each([
  [0, []],
  [1, ['rounds_y', 'summary_y', 'contrasts_y']],
])('a measure is drawn as a percentage only if it is ever yes: %d', async (most, expected) => {
  const { figures } = await analysed({
    cells: talking,
    study: { records: () => [{ table: 'records', column: 'y' }] },
    episode({ talk, seed }) {
      const y = talk ? most * (seed % 2) : 0;
      return { y, tables: { records: [{ round: 1, y }] } };
    },
  });
  const percentages = figures.filter(({ spec }) => JSON.stringify(spec).includes('%"'));

  expect(figures).toHaveLength(3);
  expect(percentages.map(({ name }) => name).sort()).toEqual(expected.toSorted());
});

test('nothing is claimed across an axis that changes what is measured', async () => {
  const { rows, stated, findings } = await analysed({
    cells: [{ game: 'pgg' }, { game: 'bandit' }],
    study: { incomparable: ['game'] },
    episode: ({ game, seed }) => ({ y: 100 * game.length + seed }),
  });
  expect(rows('contrasts')).toMatchObject([{ difference: 300, p_adjusted: null }]);
  expect(stated).toEqual([]);
  expect(findings[0]).toMatch(/^On average over game=pgg, y was 307 /);
});

test.each([
  [31, { high: 1 }],
  // Student's for 30 zeros, two ones and a minus one: 0.0303 + 2.037 × 0.0530.
  [1, { high: expect.closeTo(0.138, 2) }],
])(
  'when %d of 31 items change under every seed, the interval stays in range and wide',
  async (changed, ends) => {
    const { rows } = await analysed({
      cells: talking,
      seeds: 5,
      items: range(31).map((at) => ({ id: `${at}`, at })),
      episode: ({ talk, item }) => ({ y: Number(talk && item.at < changed) }),
    });
    expect(rows('contrasts')[0]).toMatchObject(ends);
  },
);
