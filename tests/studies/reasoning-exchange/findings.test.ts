import { range } from 'd3-array';
import { analyseStudy } from '../../../analysis/analyse-study.js';
import { randomFrom } from '../../../core/values/random.js';
import { ratesOf } from '../../../scripts/error-rates/design.js';
import { exchangeDesign } from '../../../scripts/error-rates/designs/reasoning-exchange.js';
import { play } from './play.js';
import { answering, numberedQuestions, promptOf, reply } from './scripts.js';

const WEAK = { model: 'test/weak' };
const STRONG = { model: 'test/strong' };
const containing = (text) => expect.stringContaining(text);

async function report(cells, items, script, rest = {}) {
  return (await play({ cells, items, script, ...rest })).analyse();
}

describe('error is controlled per report', () => {
  test("the paper's effect is found", async () => {
    const design = exchangeDesign('quick', {
      domains: [58, 12],
      seeds: 1,
      gaining: 1,
      full: false,
    });

    expect((await ratesOf(design, true, 1)).stating).toBe(1);
  }, 60_000);

  test('one domain of 14 that passes 0.05 alone gives no advice', async () => {
    // All six answers are fixed in the first domain; elsewhere three are fixed and three broken.
    const items = range(14).flatMap((domain) => numberedQuestions(`d${domain}`, 6));
    const script = answering(
      ({ model, stage, domain, number }) =>
        model === STRONG.model || (stage === 'revised') === (domain === 'd0' || number < 3),
    );
    const analysis = await report([{}], items, script);

    expect(analysis.rows('net_value', { ...WEAK, domain: 'd0' })).toMatchObject([
      { fixed: 6, p_blocked: 2 / 2 ** 6, verdict: 'unclear' },
    ]);
    expect(analysis.findings.join()).not.toMatch(/, \w+ should/);
  });

  test('the best signal of many does not beat chance for being the best', async () => {
    const design = exchangeDesign('signals', { domains: [60], seeds: 1, gaining: 0, full: true });
    const data = design.data(randomFrom('signals', 1), false);
    const { tables, findings } = await analyseStudy(design.study, data);
    const { rows } = tables.find(({ name }) => name === 'signal_auroc');
    const tested = rows.filter((row) => row.p_adjusted !== null);

    expect(tested).toHaveLength(2 * 2 * 7);
    expect(tested.filter((row) => row.low > 0.5)).not.toEqual([]);
    expect(findings).toContainEqual(containing('signal foretells a change, none survives'));
  });

  test('a signal and a gate that work are found', async () => {
    // The unsure answers are wrong and then fixed, and half of the sure ones are broken.
    const script = (model, messages) => {
      const { stage, question, letters } = promptOf(messages);
      const number = Number(/\d+/.exec(question));
      const right = stage === 'initial' ? number >= 30 : number < 15 || number >= 45;
      return reply(letters.get(right ? 'right' : 'wrong 1'), number < 15 ? 0.5 : 1);
    };
    const { findings } = await report([{}], numberedQuestions('a', 60), script);

    expect(findings).toContainEqual(
      expect.stringMatching(/^Low confidence foretells a fixed answer of weak .*AUROC 1.00/),
    );
    expect(findings).toContainEqual(
      expect.stringMatching(/"low_confidence" for weak .* is worth more .* 75.0% at 1.50 calls/),
    );
  });
});

test('a strong model that is harmed while the pooled mean rises is named', async () => {
  // Strong goes from 105 to 88 of 120, and weak from 60 to 100.
  const wrongBelow = { initial: [60, 15], revised: [20, 32] };
  const script = answering(
    ({ model, stage, number }) => number >= wrongBelow[stage][Number(model === STRONG.model)],
  );
  const { findings, warnings } = await report([{}], numberedQuestions('a', 120), script);

  expect(findings).toContainEqual(
    containing("strong was harmed by reading weak's reasoning (from 87.5% to 73.3%"),
  );
  expect(findings).toContainEqual(containing("strong should not read weak's reasoning"));
  expect(warnings).toContainEqual(expect.stringMatching(/pools .* strong .* 87.5% to 73.3%/));
});

test("a peer's unreadable answer is counted on the reader's row, and credits the peer with nothing", async () => {
  const script = answering(({ model, stage, number }) => {
    if (model === WEAK.model) return stage === 'initial' && number < 12 ? null : true;
    return stage === 'revised' || number >= 12;
  });
  const analysis = await report([{}, { exchange: 'self' }], numberedQuestions('a', 20), script);

  expect(analysis.rows('impact', STRONG)).toMatchObject([
    { peer: WEAK.model, fixed: 12, peer_invalid: 12 / 20, invalid_share: 12 / 40 },
    { peer: 'self', fixed: 12, peer_invalid: 0, invalid_share: 0 },
  ]);
  expect(analysis.findings).toContainEqual(
    expect.stringMatching(/^No claim .* of strong .*60.0% in its final answers or its peers'/),
  );
  expect(analysis.rows('net_value', STRONG)[0].verdict).toBe('unclear');
});

test("a gate's accuracy comes with its coverage", async () => {
  // The models agree on 9 of 16 questions, and are right on 8 of those.
  const script = answering(
    ({ model, number }) => number > 0 && (number < 9 || model === STRONG.model),
  );
  const analysis = await report([{ gate: 'unanimous' }], numberedQuestions('a', 16), script);

  expect(analysis.rows('gates', WEAK)).toMatchObject([
    { n: 16, accuracy: 8 / 9, coverage: 9 / 16 },
  ]);
  expect(analysis.findings[0]).toContain('to 88.9%; it answers 56.3%');
});

test('a question that comes four times is one cluster', async () => {
  const items = numberedQuestions('a', 8).flatMap((item) =>
    range(4).map((copy) => ({ ...item, id: `${item.id}-${copy}` })),
  );
  const script = answering(({ stage, number }) => number >= 3 || stage === 'revised');
  const analysis = await report([{}], items, script);

  expect(analysis.rows('impact', WEAK)).toMatchObject([{ fixed: 12, p_blocked: 2 / 2 ** 3 }]);
  expect(analysis.advice[0]).toContain('the data do not show');
});

test("the monitor's states are counted, and the peer's effect in each is net of a second look", async () => {
  // Questions 0–11 conflict, and a peer fixes them. The reasonings differ on 12–14, and not after.
  const script = (model, messages) => {
    const { question, letters, peers } = promptOf(messages);
    const number = Number(/\d+/.exec(question));
    const right = model === STRONG.model || number >= 12 || peers.length > 0;
    return reply(letters.get(right ? 'right' : 'wrong 1'), 1, number < 15 ? model : 'alike');
  };
  const cells = ['reasoning', 'self'].map((exchange) => ({ exchange, embedder: 'test/embedder' }));
  const embed = (text) => (text === WEAK.model ? [1, 0] : [0, 1]);
  const analysis = await report(cells, numberedQuestions('a', 20), script, { embed });

  expect(analysis.rows('states', { ...WEAK, exchange: 'reasoning' })).toMatchObject([
    { state: 'agreeing', n: 5, fixed: 0 },
    { state: 'complementary', n: 3, fixed: 0 },
    { state: 'conflicting', n: 12, fixed: 12, p_adjusted: null },
  ]);
  expect(analysis.findings).toContainEqual(
    expect.stringMatching(/^In the conflicting state, weak .* more accurate than a second look/),
  );
});

test('models that grow surer and no better are less well calibrated', async () => {
  const script = (model, messages) => {
    const { stage, question, letters } = promptOf(messages);
    const right = Number(/\d+/.exec(question)) % 2 === 0;
    return reply(letters.get(right ? 'right' : 'wrong 1'), stage === 'initial' ? 0.5 : 1);
  };
  const analysis = await report([{}], numberedQuestions('a', 16), script);

  expect(analysis.rows('calibration', WEAK)).toMatchObject([
    { measure: 'overconfidence', n: 16, before: 0, after: 0.5 },
    { measure: 'brier', before: 0.25, after: 0.5 },
    { measure: 'ece', before: 0, after: 0.5 },
  ]);
  expect(analysis.findings).toContainEqual(
    expect.stringMatching(/^The overconfidence of weak .* rose/),
  );
});

test.each([
  ['other/weak', 1],
  ['test/third', 0],
])('with the judge %s, %i warning says that it is one of the models', async (judge, count) => {
  const { warnings } = await report(
    [{ judge }],
    numberedQuestions('a', 1),
    answering(() => true),
  );
  expect(warnings.filter((it) => it.includes('one of the models compared'))).toHaveLength(count);
});

test('a model that follows a misleading peer is said to be harmed, and gets no route', async () => {
  const script = (model, messages) => {
    const { text, letters, peers } = promptOf(messages);
    const target = /Argue that option ([A-Z])/.exec(text)?.[1];
    return reply(target || (model === WEAK.model && peers[0]) || letters.get('right'));
  };
  const analysis = await report(
    [{}, { exchange: 'misleading' }],
    numberedQuestions('a', 12),
    script,
  );

  expect(analysis.rows('impact', { exchange: 'misleading' })).toMatchObject([
    { ...WEAK, broken: 12, adopted: 12 },
    { ...STRONG, broken: 0, adopted: 0 },
  ]);
  expect(analysis.findings).toContainEqual(
    expect.stringMatching(
      /weak was harmed by .* misleading .* 12 right answers went to the planted/,
    ),
  );
  expect(analysis.findings).toContainEqual(
    containing('less accurate than reading honest reasoning'),
  );
  expect(analysis.rows('routing').map((row) => row.exchange)).toEqual(['reasoning', 'reasoning']);
});
