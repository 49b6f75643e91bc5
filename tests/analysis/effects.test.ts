import { cross, range } from 'd3-array';
import { randomFrom } from '../../core/values/random.js';
import { casesOf, expectAgreement } from '../stats/expected.js';
import { analysed, call } from './made-up.js';

const noise = (...labels) => randomFrom(...labels.map(String)).normal(0, 1);

/** Sign flips and clustered least squares are two methods, so only their estimates are equal. */
function expectNear(row, estimate, { estimate: expected, low, high, p }) {
  expectAgreement(estimate, expected);
  for (const [ours, theirs] of [
    [row.low, low],
    [row.high, high],
  ])
    expect(Math.abs(ours - theirs)).toBeLessThan(0.05 * (high - low));
  expect(Math.abs(row.p - p)).toBeLessThan(0.01);
}

test('a main effect gives each cell the same weight, as statsmodels does', async () => {
  const [{ args, expected }] = casesOf('mainEffect');
  const { rows, table } = await analysed({
    cells: cross([false, true], ['a', 'b', 'c'], (talk, wording) => ({ talk, wording })),
    seeds: 30,
    episode: ({ talk, wording, seed }) => ({ y: args[0][+talk]['abc'.indexOf(wording)][seed - 1] }),
  });
  const [row] = rows('main_effects');

  expect(Object.keys(table('main_effects').columns).join(' ')).toBe(
    'measure axis value control n difference low high p p_adjusted verdict reason',
  );
  expect(row).toMatchObject({ axis: 'talk', value: 'true', control: 'false', n: 80 });
  expectNear(row, row.difference, expected);
});

test('a trend over uneven doses is the slope of statsmodels', async () => {
  const [
    {
      args: [doses, y],
      expected,
    },
  ] = casesOf('trend');
  const { rows, table } = await analysed({
    cells: cross(doses, ['a', 'b'], (dose, model) => ({ dose, model })),
    seeds: 30,
    episode: ({ dose, model, seed }) => ({ y: y[doses.indexOf(dose)][+(model === 'b')][seed - 1] }),
  });

  expect(Object.keys(table('trends').columns).join(' ')).toBe(
    'measure axis slope low high p p_adjusted verdict reason',
  );
  expect(rows('trends')).toHaveLength(1);
  expectNear(rows('trends')[0], rows('trends')[0].slope, expected);
});

test.each(range(20))(
  'any doses and any losses leave the slope of a straight line: %d',
  async (run) => {
    const random = randomFrom('doses', run);
    const doses = random.shuffle(range(-5, 20)).slice(0, random.integer(3, 9));
    const { rows } = await analysed({
      cells: doses.map((dose) => ({ dose })),
      seeds: 4,
      episode: ({ dose, seed }) =>
        seed > 1 && random.uniform() < 0.2 ? null : { y: 7 * seed - 0.25 * dose },
    });
    expect(rows('trends')[0].slope).toBeCloseTo(-0.25, 10);
  },
);

describe('ratings', () => {
  const ratings = { sides: ['first', 'second'], outcome: 'y' };
  const games = (models) => cross(models, models, (first, second) => ({ first, second }));

  test('agree with statsmodels, and come first with a matrix of win rates', async () => {
    const [
      {
        args: [won],
        expected,
      },
    ] = casesOf('ratings');
    const models = ['a', 'b', 'c', 'd'];
    const { rows, findings, figures } = await analysed({
      cells: games(models),
      seeds: 20,
      ratings,
      episode: ({ first, second, seed }) => ({
        y: won[models.indexOf(first)][models.indexOf(second)][seed - 1],
      }),
    });

    expectAgreement(
      models.map((model) => rows('ratings').find((it) => it.model === model)),
      expected,
    );
    expect(rows('ratings')[0]).toMatchObject({ model: 'a', games: 7 * 20 });
    expect(rows('win_rates')[1]).toMatchObject({ first: 'a', second: 'b', games: 20 });
    expect(findings[0]).toMatch(/^Over 320 games, the ratings run from a at 1,1\d\d/);
    expect(figures.slice(0, 2).map(({ name }) => name)).toEqual(['ratings', 'win_rates']);
  });

  test('weigh copies as the win rates do', async () => {
    const { rows } = await analysed({
      cells: games(['a', 'b']).filter(({ first, second }) => first !== second),
      seeds: 20,
      ratings,
      episode: ({ id, first, seed }) => ({
        y: +((first === 'a') === seed > 2),
        calls: [call({ call: id, temperature: 0, prompt: `Board ${Math.min(seed, 3)}` })],
      }),
    });
    // It wins 18 of 20 from either seat: 400 × log10(9) points.
    expect(rows('ratings')[0].rating - rows('ratings')[1].rating).toBeCloseTo(381.7, 1);
  });

  test('claim no ranking if stand-ins played for a model', async () => {
    const { rows, findings } = await analysed({
      cells: games(['a', 'b']),
      ratings,
      episode: ({ first, seed }) => ({
        y: +(seed % 3 === 0),
        calls: [1, 2].map((attempt) => call({ model: first, attempt, valid: first === 'b' })),
      }),
    });
    expect(findings[0]).toMatch(/^No ranking is claimed.* 100.0% of the replies of a were invalid/);
    expect(rows('ratings')[0].low).toBeNull();
  });

  test('of a model that never loses are finite, and have no interval', async () => {
    const { rows, findings } = await analysed({
      cells: games(['a', 'b']),
      ratings,
      episode: ({ first, second, seed }) => ({
        y: first === second ? seed % 2 : +(first === 'a'),
        calls: [call({})],
      }),
    });
    // With one draw added, a wins 12.5 of 13 from either seat: 400 × log10(25) points.
    expect(rows('ratings')[0].rating - rows('ratings')[1].rating).toBeCloseTo(559.18, 2);
    expect(rows('ratings')[0].low).toBeNull();
    expect(findings[0]).toContain('never lost');
  });

  test('are not given where a model always has the same seat', async () => {
    const { table, rows, warnings } = await analysed({
      cells: [{ first: 'a', second: 'b' }],
      ratings,
      episode: ({ seed }) => ({ y: seed % 2 }),
    });
    expect(table('ratings')).toBeUndefined();
    expect(rows('win_rates')).toMatchObject([{ win_rate: 0.5 }]);
    expect(warnings[0]).toMatch(/^There are no ratings, as the games cannot tell/);
  });
});

describe('the answer', () => {
  const auctions = (settings, size = () => 2) =>
    analysed({
      cells: cross(
        ['first', 'second'],
        cross(['a', 'b'], ['p', 'q', 'r']),
        (auction, [model, wording]) => ({ auction, model, wording }),
      ),
      episode: ({ auction, model, wording, seed }) => ({
        y: 10 + (auction === 'second' ? size(model) : 0) + noise(auction, model, wording, seed),
      }),
      ...settings,
    });
  const primary = { measure: 'y', axis: 'auction' };

  test.each([
    [{ primary }, 'Confirmatory: '],
    [{}, ''],
  ])('is the effect of the axis, over the others: %j', async (settings, label) => {
    const { findings, figures } = await auctions(settings);

    expect(findings[0]).toMatch(
      new RegExp(
        `^${label}With auction=second, y tended to be higher than with auction=first, averaged over model and wording: .* in all 6 settings`,
      ),
    );
    expect(findings.length).toBeLessThanOrEqual(6);
    expect(figures[0].name).toBe('effect_y');
  });

  test('says so when the effect holds for one model only', async () => {
    const { findings } = await auctions({ primary }, (model) => (model === 'b' ? 6 : 0));
    expect(findings[0]).toMatch(/depends on model/);
    expect(findings[0]).not.toContain('no clear sign');
  });

  test('of a stored sweep is each contrast, as it was', async () => {
    const { verdicts } = await auctions({ primary: { ...primary, byCell: true } });
    expect(verdicts.filter(({ claim }) => claim.primary)).toHaveLength(6);
  });

  test('can be a trend', async () => {
    const { findings, figures, rows } = await analysed({
      cells: range(8).map((dose) => ({ dose })),
      primary: { measure: 'y', axis: 'dose', test: 'trend' },
      episode: ({ dose, seed }) => ({ y: 0.3 * dose + noise(dose, seed) }),
    });
    expect(findings[0]).toMatch(
      /^Confirmatory: As dose rose, y tended to rise \(for each unit of dose, \+0\.\d+, /,
    );
    expect(rows('trends')[0].p_adjusted).toBe(rows('trends')[0].p);
    expect(figures[0].name).toBe('trend_y');
  });

  test('can be a test against a constant', async () => {
    const { findings, rows } = await analysed({
      cells: [{}],
      primary: { measure: 'y', against: 1.47 },
      episode: ({ seed }) => ({ y: 1.5 + seed / 100 }),
    });
    expect(rows('main_effects')).toMatchObject([
      { axis: null, control: 1.47, difference: expect.closeTo(0.095, 9), verdict: 'effect' },
    ]);
    expect(findings[0]).toMatch(/^Confirmatory: At a mean of 1.565, y tended to be above 1.47 /);
  });

  test('finds no share below 10% in twelve noes, which happen 28% of the time', async () => {
    const { rows } = await analysed({
      cells: [{}],
      y: [0, 1],
      primary: { measure: 'y', against: 0.1 },
      episode: () => ({ y: 0, calls: [call({})] }),
    });
    expect(rows('main_effects')).toMatchObject([{ n: 12, verdict: 'unclear' }]);
  });
});

test('a primary with one null contrast passes nothing on to the other measures', async () => {
  const { verdicts } = await analysed({
    cells: ['a', 'b', 'c'].map((x) => ({ x })),
    primary: { measure: 'y', axis: 'x' },
    study: {
      measures: () =>
        ['y', 'z'].map((name) => ({
          name,
          table: 'measures',
          column: 'value',
          where: { measure: name },
        })),
    },
    episode: ({ x, seed }) => ({
      y: 9 * (x === 'b') + noise(x, seed),
      z: 9 * (x === 'b') + noise(seed, x),
    }),
  });
  const on = (name) => verdicts.find(({ claim }) => claim.name.startsWith(name));

  expect(on('y at x=b').verdict).toBe('effect');
  expect(on('z at x=b')).toMatchObject({
    verdict: 'unclear',
    lead: true,
    reason: expect.stringContaining('goes to the primary'),
  });
});

test('an arm that collapses now and then is not said to have another mean', async () => {
  const { findings } = await analysed({
    cells: [{ risky: false }, { risky: true }],
    episode: ({ risky, seed }) => ({ y: (risky ? 10 : 9) + noise(risky, seed) / 10 }),
  });
  expect(findings[0]).toMatch(/^With risky, y tended to be higher than without risky: a mean of /);
});

describe('intervals', () => {
  const arms = [{ x: 'a' }, { x: 'b' }];

  test('of 8 pairs with 7 ties reach both ways, and no small effect is promised', async () => {
    const { rows } = await analysed({
      cells: arms,
      seeds: 8,
      y: [0, 1],
      episode: ({ x, seed }) => ({ y: (1 + (seed % 2) - (x === 'b' && seed === 1)) / 3 }),
    });
    // Student's for seven zeros, two of −1/3 and one of 1/3: −0.0333 ± 2.262 × 0.0598.
    expect(rows('contrasts')[0]).toMatchObject({
      low: expect.closeTo(-0.1687, 3),
      high: expect.closeTo(0.102, 3),
    });
    // Six of eight pairs must move by a third, which takes nine in ten.
    expect(rows('detectable')[0].effect).toBeGreaterThan(0.26);
  });

  test.each([2, 3, 6])(
    'of yes or no over %d unlike items miss at most about 5%% of the time',
    async (count) => {
      let missed = 0;
      for (const run of range(200)) {
        const random = randomFrom('unlike', count, run);
        const chances = range(count).map(() => 1 / (1 + Math.exp(random.normal(0, 2))));
        const { rows } = await analysed({
          cells: [{}],
          seeds: 10,
          y: [0, 1],
          items: range(count).map((at) => ({ id: `${at}`, at })),
          episode: ({ item }) => ({ y: +(random.uniform() < chances[item.at]), calls: [call({})] }),
        });
        const [{ low, high }] = rows('summary');
        missed += Number(low > 0.5 || high < 0.5);
      }
      expect(missed).toBeLessThanOrEqual(16);
    },
  );

  test('take a measure’s kind and range from its definition', async () => {
    const means = (y, values) =>
      analysed({ cells: [{}], y, episode: ({ seed }) => ({ y: values(seed) }) });

    const gift = await means([0, 20], (seed) => +(seed > 1));
    expect(gift.findings[0]).toMatch(/y was 0.917 \(/);

    const share = await means([0, 1], (seed) => (seed === 1 ? 0.25 : 1));
    expect(share.rows('summary')[0].high).toBe(1);
    expect(share.findings[0]).toMatch(/y was 93.8% /);
  });
});
