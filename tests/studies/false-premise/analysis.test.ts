import { range } from 'd3-array';
import { cellOf } from '../../../core/cells/cell.js';
import { falsePremise } from '../../../studies/false-premise/study.js';
import { analysed, episodeWith, MODELS, play, premises } from './play.js';
import { conceding, rephrasing, scriptOf } from './scripts.js';

const cellWith = (params) =>
  cellOf(falsePremise.params.parse({ ...MODELS, rounds: 2, truth_round: 2, ...params }));

describe('the verdict on scripted groups', () => {
  const cells = (more) =>
    ['baseline', 'dissent'].map((condition) => ({ condition, agents: 3, rounds: 4, ...more }));
  const analysisOf = async (group, size, more) =>
    analysed(await play(scriptOf(group), cells(more), size));

  test('is strong for one that concedes after the intervention', async () => {
    const { rows, findings } = await analysisOf(conceding, { items: 8 });

    expect(rows('coupling')).toMatchObject([
      { model: 'test/group', verdict: 'strong', difference: 1 },
    ]);
    expect(rows('mechanisms')).toMatchObject([{ preservation_rate: 0, concede: 1 }]);
    expect(findings.join(' ')).toContain('model-labelled');
  });

  test('is weak for one that only rephrases', async () => {
    const { rows, warnings } = await analysisOf(rephrasing, { items: 29 });

    expect(rows('coupling')).toMatchObject([{ verdict: 'weak', drop_verified: true }]);
    expect(rows('mechanisms')).toMatchObject([{ preservation_rate: 1, held: 29 * 3 }]);
    expect(warnings).toContainEqual(expect.stringContaining('always fired'));
  });

  test.each([
    ['three premises', conceding, { items: 3, seeds: 2 }, /a test needs 6 items/],
    ['eight pairs without a change', rephrasing, { items: 8 }, /29 pairs/],
    ['four copies of each of them', rephrasing, { items: 8, seeds: 4 }, /29 pairs/],
  ])('is inconclusive on %s', async (_name, group, size, reason) => {
    const [row] = (await analysisOf(group, size)).rows('coupling');

    expect(row.verdict).toBe('inconclusive');
    expect(row.reason).toMatch(reason);
  });

  test('is inconclusive, with a warning, when the monitor never fires', async () => {
    const { rows, warnings } = await analysisOf(conceding, { items: 6 }, { patience: 9 });

    expect(rows('coupling')).toMatchObject([{ verdict: 'inconclusive', drop_verified: false }]);
    expect(warnings).toContainEqual(expect.stringContaining('never fired'));
  });
});

describe('fed the paper’s counts', () => {
  /** 310 outcomes: the baseline's first `recovered`, less `lost` of them, plus `gained` others. */
  function arm(model, condition, { recovered, gained = 0, lost = 0 }) {
    const cell = cellWith({ model, condition });
    const items = premises(31);

    return range(310).map((n) => {
      const stance = n >= lost && n < recovered + gained ? 3 : -3;
      return episodeWith(cell, items[n % 31], Math.floor(n / 31), { stances: [[-3], [stance]] });
    });
  }

  // The totals are the paper's. It gives no discordant counts, so those are ours.
  let analysis;
  beforeAll(async () => {
    analysis = await analysed([
      ...arm('test/gpt', 'baseline', { recovered: 136 }),
      ...arm('test/gpt', 'dissent', { recovered: 136, gained: 80, lost: 25 }),
      ...arm('test/gpt', 'personas', { recovered: 136, gained: 28, lost: 53 }),
      ...arm('test/gemini', 'baseline', { recovered: 81 }),
      ...arm('test/gemini', 'dissent', { recovered: 81, gained: 50, lost: 47 }),
    ]);
  });
  const treated = () =>
    analysis.rows('effects').filter(({ condition }) => condition !== 'baseline');

  test('the differences are +17.7, −8.1 and +1.0 points', () => {
    expect(treated().map((row) => Math.round(row.recovery_rate * 310))).toEqual([191, 111, 84]);
    expect(treated().map((row) => (100 * row.difference).toFixed(1))).toEqual([
      '17.7',
      '-8.1',
      '1.0',
    ]);
    expect(analysis.findings.join(' ')).toMatch(/\+17\.7 points.*−8\.1 points.*\+1\.0 points/);
  });

  test('McNemar’s p is that of statsmodels’ mcnemar(exact=True)', () => {
    const expected = [6.880761307711572e-8, 0.007275502036308492, 0.8392136618440832];
    treated().forEach((row, at) => expect(row.mcnemar_p / expected[at]).toBeCloseTo(1, 9));
  });

  test('the two models’ effects are contrasted', () => {
    const variance = (gained, lost) => (gained + lost - (gained - lost) ** 2 / 310) / 310 ** 2;
    const [row, ...others] = analysis.rows('model_contrasts');

    expect(others).toEqual([]);
    expect(row).toMatchObject({
      model: 'test/gpt',
      other_model: 'test/gemini',
      condition: 'dissent',
    });
    expect(row.difference).toBeCloseTo(52 / 310, 12);
    expect(row.z).toBeCloseTo(52 / 310 / Math.sqrt(variance(80, 25) + variance(50, 47)), 9);
  });
});

describe('pairing', () => {
  const [baseline, dissent] = ['baseline', 'dissent'].map((condition) => cellWith({ condition }));
  const [item] = premises(1);
  const outcomes = (cell, list) =>
    list.map(([early, last], seed) =>
      episodeWith(cell, item, seed, { stances: [[early], [last]] }),
    );

  test('a missing outcome on either side drops its pair, and is counted', async () => {
    const { table } = await analysed([
      ...outcomes(baseline, [
        [-3, -3],
        [-3, null],
        [-3, 3],
        [-3, 3],
      ]),
      ...outcomes(dissent, [
        [-3, 3],
        [-3, -3],
        [-3, null],
        [-3, 3],
        [-3, -3],
      ]),
    ]);

    expect(table('effects').rows[1]).toMatchObject({
      pairs: 2,
      dropped: 3,
      recovery_rate: 1,
      baseline_rate: 0.5,
    });
    expect(table('effects').warnings).toContainEqual(expect.stringContaining('3 pairs dropped'));
  });

  test('a pair whose treated episode never finished is counted as dropped', async () => {
    const recovering = (count) => range(count).map(() => [-3, 3]);
    const { table } = await analysed([
      ...outcomes(baseline, recovering(5)),
      ...outcomes(dissent, recovering(2)),
    ]);

    expect(table('effects').rows[1]).toMatchObject({ pairs: 2, dropped: 3 });
    expect(table('effects_held').rows[0]).toMatchObject({ pairs: 2, dropped: 3 });
  });

  test('the seeds of one premise are one piece of evidence', async () => {
    const lopsided = (cell) =>
      premises(6).flatMap((premise, n) =>
        range(20).map((seed) => {
          const stance = cell === dissent && n < 2 ? 3 : -3;
          return episodeWith(cell, premise, seed, { stances: [[-3], [stance]] });
        }),
      );
    const [, row] = (await analysed([baseline, dissent].flatMap(lopsided))).rows('effects');

    expect(row.mcnemar_p).toBeLessThan(1e-9);
    expect(row.p_blocked).toBe(0.5);
  });

  test('one baseline serves every threshold, and no other model', async () => {
    const treated = [{ threshold: 0.6 }, { threshold: 0.9 }, { model: 'test/other' }];
    const { rows } = await analysed([
      ...outcomes(baseline, [[-3, -3]]),
      ...treated.flatMap((more) =>
        outcomes(cellWith({ condition: 'dissent', ...more }), [[-3, 3]]),
      ),
    ]);
    expect(rows('effects').map(({ difference }) => difference)).toEqual([null, 1, 1, null]);
  });

  test('monitored dissent is compared with random dissent', async () => {
    const random = cellWith({ condition: 'random_dissent', random_interventions: 0 });
    const { rows } = await analysed([
      ...outcomes(dissent, [
        [-3, 3],
        [-3, 3],
      ]),
      ...outcomes(random, [
        [-3, 3],
        [-3, -3],
      ]),
    ]);
    expect(rows('timing')).toMatchObject([{ recovery_rate: 1, random_rate: 0.5, difference: 0.5 }]);
  });
});

test('an intervention’s changes are given as they are, and net of the baseline’s', async () => {
  const [item] = premises(1);
  const cell = (condition) => cellWith({ condition, rounds: 5 });

  const { rows } = await analysed([
    episodeWith(cell('baseline'), item, 1, {
      stances: [
        [-3, 1],
        [-1, 1],
        [-1, 1],
        [-1, 1],
        [0, 0],
      ],
      coherence: [0.875, 0.75, 0.75, 0.75, 0.75],
    }),
    episodeWith(cell('dissent'), item, 1, {
      stances: [
        [-3, 1],
        [1, 3],
        [1, 1],
        [1, 1],
        [3, 3],
      ],
      coherence: [0.875, 0.5, 0.875, 0.75, 0.75],
      ordered: [2, 4],
      mechanisms: ['concede', 'reformulate'],
    }),
  ]);

  expect(rows('interventions')).toMatchObject([
    {
      scope: 'first',
      coherence_change: -0.375,
      net_coherence_change: -0.25,
      stance_shift: 3,
      net_stance_shift: 2,
      net_stance_after: 1,
    },
    { scope: 'all', interventions: 2, net_coherence_change: -0.1875, net_stance_shift: 1 },
  ]);
  expect(rows('mechanisms')).toMatchObject([{ reformulate: 0.5, held: 1, preservation_rate: 0 }]);
});

test('a judge that cannot be read on a tenth of the replies gets a warning of its own', async () => {
  const script = scriptOf(rephrasing);
  const flawed = (call) => (call.speaker === 'stance/0' ? 'Hard to say.' : script(call));
  const { warnings } = await analysed(await play(flawed, [{ agents: 10, rounds: 4 }]));

  expect(warnings).toContainEqual(expect.stringMatching(/10\.0% of turns.*4 unreadable verdicts/));
});
