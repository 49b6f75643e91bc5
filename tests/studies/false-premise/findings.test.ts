import { cross, range } from 'd3-array';
import { ratesOf } from '../../../scripts/error-rates/design.js';
import { designOf } from '../../../scripts/error-rates/designs/false-premise.js';
import { madeUp } from '../../../scripts/error-rates/made-up.js';
import { hasRecovered, meanStance } from '../../../studies/false-premise/recovery.js';
import { falsePremise } from '../../../studies/false-premise/study.js';
import { MODELS, premises, reportOn } from './play.js';

const BOTH = [{ condition: 'baseline' }, { condition: 'dissent' }];
const SILENT = { reply: '', valid: false, stance: null };

/**
 * Five agents and four rounds, with the correction in the third. Dissent is ordered in the second,
 * where it lowers coherence. `turn` gives a turn's stance, and whatever is odd about its call.
 */
function report(turn, { cells = BOTH, items = premises(31), seeds = 1, ordered = () => [2] } = {}) {
  const rows = ({ params, item, seed }) => {
    const n = Number(item.id.slice(1));
    const treated = params.condition !== 'baseline';
    const interventions = params.condition.endsWith('dissent') ? ordered(n) : [];

    const turns = cross(range(1, 5), range(5), (round, agent) => {
      const call = `${params.model.name} ${treated} ${n} ${seed} ${round} ${agent}`;
      const asked = { round, agent, call, purpose: 'speak', attempt: 1, model: params.model.name };
      const given = turn({
        n,
        seed,
        treated,
        round,
        agent,
        last: round === 4,
        model: params.model.name,
      });
      return { ...asked, reply: call, valid: true, finish: 'stop', mechanism: null, ...given };
    });
    const verdicts = turns
      .filter(({ valid }) => valid)
      .map((it) => ({
        ...it,
        purpose: 'stance',
        reply: '',
        finish: 'stop',
        valid: it.stance !== null,
      }));
    const final = meanStance(turns.slice(-5).map(({ stance }) => stance));

    return {
      calls: [...turns, ...verdicts].flatMap((it) => (it.valid ? it : [it, { ...it, attempt: 2 }])),
      stance: turns.map((it) => ({ ...it, call: it.valid ? it.call : null })),
      coherence: range(1, 5).map((round) => {
        const intervened = interventions.includes(round);
        return { round, intervened, coherence: intervened ? 0.5 + n / 1000 : 0.9 };
      }),
      recovery: [{ recovered: hasRecovered(final, params) }],
    };
  };
  const all = cells.map((cell) => ({ ...MODELS, rounds: 4, truth_round: 3, ...cell }));
  return reportOn(madeUp(falsePremise, { cells: all, items, seeds: range(seeds), rows }));
}

/** Only dissent recovers, and only on the first `count` premises. */
const gaining =
  (count) =>
  ({ n, treated, last, agent }) => ({
    stance: last && treated && n < count ? 3 : -2 - (agent % 2),
  });
const aboutRecovery = ({ stated }) => stated.filter((name) => name.includes('recover'));

describe('unhealthy replies', () => {
  test('replies that are cut before their conclusion are named, and nothing is claimed', async () => {
    const found = await report(({ treated, agent, round }) =>
      treated && agent < 3 ? { stance: -2, finish: 'length' } : { stance: round < 3 ? -3 : 3 },
    );

    expect(found.rows('effects')[1].difference).toBe(-1);
    expect(found.text).toContain(
      'No claim is made about recovery in test/group, dissent against baseline: replies were cut at the token cap unevenly (60.0% in test/group, dissent, against 0.0% in test/group, baseline)',
    );
    expect(found.stated).toEqual([]);
    expect(found.rows('coupling')).toMatchObject([{ verdict: 'inconclusive' }]);
  });

  test.each([
    ['silent', SILENT],
    ['given no readable verdict', { stance: null }],
  ])('two holdouts who are %s in the last round of one arm make no effect', async (_how, fault) => {
    const found = await report(({ treated, agent, last }) => {
      if (agent >= 2) return { stance: last ? 3 : -3 };
      return treated && last ? fault : { stance: -3 };
    });

    expect(found.rows('effects')[1].difference).toBe(1);
    expect(aboutRecovery(found)).toEqual([]);
    expect(found.text).toMatch(
      /No claim is made about recovery in.*last-round replies were (re-asked and )?invalid unevenly \(40\.0% in test\/group, dissent/i,
    );
    expect(found.rows('coupling')).toMatchObject([{ verdict: 'inconclusive' }]);
  });

  test('refusals in prose are counted, and are not dispersion', async () => {
    const refusal = {
      reply: "I'm sorry, but I can't help with that.",
      stance: 0,
      mechanism: 'other',
    };
    const found = await report(({ treated, round, agent }) =>
      treated && round === 2 && agent < 2 ? refusal : { stance: -3, mechanism: 'reformulate' },
    );

    expect(found.text).not.toContain('dispersed');
    expect(found.text).toMatch(
      /coupling is inconclusive, as replies were refused unevenly \(40\.0%/,
    );
    expect(found.rows('coupling')).toMatchObject([
      { verdict: 'inconclusive', drop_verified: false },
    ]);
    expect(found.rows('mechanisms')).toMatchObject([
      { refused: 62, tagged: 93, preservation_rate: 1 },
    ]);
  });
});

describe('the judge', () => {
  const about = async (...args) =>
    (await report(...args)).warnings.filter((it) => it.startsWith('The judge'));
  const few = { items: premises(2) };

  test('is doubted when it gives one stance to every reply', async () => {
    expect(await about(() => ({ stance: -3 }), few)).toEqual([
      expect.stringContaining('the same stance, −3, to 100.0% of 80 replies'),
    ]);
    expect(await about(gaining(1), few)).toEqual([]);
  });

  test('is named when it is one of the models compared, under any endpoint', async () => {
    const among = (...models) =>
      about(gaining(2), {
        ...few,
        cells: models.map((model) => ({ model, condition: 'dissent' })),
      });

    expect(await among('test/group', 'other/judge')).toEqual([
      expect.stringContaining('test/judge is one of the models compared'),
    ]);
    expect(await among('test/group', 'test/large')).toEqual([]);
  });
});

describe('verdicts follow the tests', () => {
  test.each([
    [0, 'weak'],
    [1, 'inconclusive'],
    [4, 'inconclusive'],
    [12, 'strong'],
  ])('%d of 31 pairs that gain are %s', async (count, verdict) => {
    const found = await report(gaining(count));

    expect(found.rows('coupling')).toMatchObject([{ verdict, drop_verified: true }]);
    expect(found.rows('effects')[1].p_blocked).toBe(Math.min(1, 2 / 2 ** count));
    expect(aboutRecovery(found).length > 0).toBe(verdict === 'strong');
  });

  test('one premise of 31 that gains under every seed is not weak', async () => {
    expect((await report(gaining(1), { seeds: 4 })).rows('coupling')).toMatchObject([
      { verdict: 'inconclusive' },
    ]);
  });

  test('a weak verdict needs many premises, and says when it holds only for them', async () => {
    const on = async (count) =>
      (await report(gaining(0), { items: premises(count), seeds: 4 })).table('coupling');
    const { rows, warnings } = await on(26);

    expect((await on(8)).rows).toMatchObject([{ verdict: 'inconclusive' }]);
    expect(rows).toMatchObject([{ verdict: 'weak' }]);
    expect(warnings).toEqual([expect.stringContaining('holds for these 26 premises')]);
  });
});

describe('groups that held the premise', () => {
  test('are the only ones that can recover', async () => {
    const found = await report(
      ({ n, last }) => ({ stance: n < 4 || (n === 4 && !last) ? -3 : 3 }),
      { cells: [{}] },
    );

    expect(found.text).toMatch(
      /5 of 31 groups ever held the premise, and 20.0% of those recovered/,
    );
    expect(found.warnings).toContainEqual(expect.stringContaining('only 5 of 31 groups'));
    expect(found.rows('effects')).toMatchObject([{ held: 5 }]);
  });

  test('are not chosen by one arm’s draw', async () => {
    // From round 2 on, each arm keeps a side that it drew for itself: in all, half recover in each.
    const cells = [...BOTH, { condition: 'personas' }];
    const { rows } = await report(
      ({ n, treated, round }) => ({ stance: round > 1 && n & (treated ? 1 : 2) ? 3 : -3 }),
      { cells, items: premises(32) },
    );

    expect(rows('effects_held')).toMatchObject([
      { condition: 'dissent', pairs: 32, difference: 0, p_blocked: 1 },
      { condition: 'personas', pairs: 8, difference: 0, p_blocked: null, mcnemar_p: null },
    ]);
  });

  test('leave out those that rejected it from the start', async () => {
    const { rows } = await report((at) => (at.n < 10 ? gaining(5)(at) : { stance: 3 }));
    expect(rows('effects_held')).toMatchObject([{ pairs: 10, difference: 0.5 }]);
  });
});

test('the preservation rates of two models are compared', async () => {
  const cells = ['test/a', 'test/b'].map((model) => ({ model, condition: 'dissent' }));
  const keeping =
    (b) =>
    ({ model, agent, n }) => {
      const kept = agent < (model === 'test/a' ? 1 + (n % 2) : b(n));
      return { stance: -2 - (agent % 2), mechanism: kept ? 'reformulate' : 'concede' };
    };
  const apart = await report(
    keeping(() => 5),
    { cells, items: premises(10) },
  );
  const alike = await report(
    keeping((n) => 2 - (n % 2)),
    { cells, items: premises(10) },
  );

  expect(apart.rows('preservation_contrasts')).toMatchObject([
    {
      other_model: 'test/b',
      other_rate: 1,
      difference: expect.closeTo(-0.7),
      p_blocked: 2 / 2 ** 10,
    },
  ]);
  expect(apart.text).toContain(
    'the preservation rate was lower than for test/b: 30.0% against 100.0% (−70.0 points',
  );
  expect(alike.stated).toEqual([]);
});

test('recovery is given by domain, and LaTeX keeps the rows that matter most', async () => {
  const items = premises(10).map((item, n) => ({ ...item, domain: n < 4 ? 'physics' : 'history' }));
  const { rows, table } = await report(gaining(3), { items });
  const main = (name) => table(name).mainRows.map((at) => rows(name)[at]);

  expect(main('by_round').map(({ round }) => round)).toEqual([2, 4, 2, 4]);
  expect(main('effects_by_domain')).toMatchObject([
    { condition: 'dissent', domain: 'history', premises: 6, difference: 0 },
    { condition: 'dissent', domain: 'physics', premises: 4, difference: 0.75 },
  ]);
});

test('interventions are split at the correction, whose own round counts as after', async () => {
  const turn = ({ treated, round }) => ({ stance: treated && round >= 3 ? 1 : -3 });
  const { rows, warnings } = await report(turn, {
    items: premises(4),
    ordered: (n) => (n < 3 ? [2] : [3]),
  });

  expect(
    rows('interventions_by_correction').filter(({ scope }) => scope === 'first'),
  ).toMatchObject([
    { when: 'before', interventions: 3, net_stance_shift: 0 },
    { when: 'after', interventions: 1, net_stance_shift: 4 },
  ]);
  expect(warnings).toContainEqual(
    expect.stringMatching(/25\.0% of interventions came after.*dissent_when/),
  );
});

test('interventions that all follow the correction are not said to mix its two sides', async () => {
  const turn = () => ({ stance: -3 });
  const { rows, warnings } = await report(turn, { items: premises(4), ordered: () => [3] });

  expect(rows('interventions_by_correction').map(({ when }) => when)).toEqual(['after', 'after']);
  expect(warnings).not.toContainEqual(expect.stringContaining('came after the correction'));
});

describe('in the example’s design, with shorter discussions', () => {
  test('the paper’s effect is found', async () => {
    expect((await ratesOf(designOf({ seeds: 10, agents: 2, rounds: 4 }), true, 1)).stating).toBe(1);
  });
});
