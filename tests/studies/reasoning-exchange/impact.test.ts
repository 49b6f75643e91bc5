import { reasoningExchange as study } from '../../../studies/reasoning-exchange/study.js';
import { play } from './play.js';
import { answering, numberedQuestions, PAPER_QUESTIONS, paperModels } from './scripts.js';

const WEAK = { model: 'test/weak' };

describe("the paper's answers, with shuffling on", () => {
  let analysis;
  beforeAll(async () => {
    const cells = [{ models: ['test/phi3', 'test/gemma2'], judge: 'test/llama' }];
    analysis = await (await play({ cells, items: PAPER_QUESTIONS, script: paperModels })).analyse();
  });

  // The p-values are scipy.stats.binomtest(broken, fixed + broken).pvalue.
  test.each([
    ['cybersecurity', 'test/phi3', 'revised', 58, '60.34', '93.10', 20, 1, 2.09808349609375e-5],
    ['networking', 'test/gemma2', 'revised', 98, '90.82', '89.80', 5, 6, 1],
    ['networking', 'test/gemma2', 'judge', 98, '90.82', '88.78', 7, 9, 0.803619384765625],
  ])('give its row for %s, %s, %s', (domain, model, stage, n, before, after, fixed, broken, p) => {
    const rows = analysis.rows('impact', { domain, model, stage });
    const [row] = rows;

    expect(rows).toMatchObject([{ n, fixed, broken, positive_impact: fixed / n }]);
    expect((100 * row.accuracy_before).toFixed(2)).toBe(before);
    expect((100 * row.accuracy_after).toFixed(2)).toBe(after);
    expect(row.mcnemar_p).toBeCloseTo(p, 10);
    expect(row.p_blocked).toBeCloseTo(p, 10);
  });

  test('give rates among the answers at risk', () => {
    expect(analysis.rows('impact', { domain: 'cybersecurity', stage: 'revised' })[0]).toMatchObject(
      {
        peer: 'test/gemma2',
        fix_rate: 20 / 23,
        break_rate: 1 / 35,
      },
    );
  });

  test('give a sentence per model and domain', () => {
    expect(analysis.advice).toEqual([
      expect.stringMatching(
        /^In cybersecurity, phi3 gains from gemma2's reasoning, but a second look alone was not played, .*\(from 60.3% to 93.1%; 20 fixed and 1 broken of 58 answers; \+32.8 points, .* 2.0 more calls/,
      ),
      // 7 fixed and none broken is p = 0.016 alone, which the report's other tests outweigh.
      expect.stringMatching(/^In networking, the data do not show whether phi3 should/),
      expect.stringMatching(/^In cybersecurity, the data do not show whether gemma2 should/),
      expect.stringMatching(/^In networking, the data do not show whether gemma2 should/),
    ]);
  });

  test('set the judge against the revised answers too', () => {
    const where = { domain: 'networking', model: 'test/gemma2', control: 'revised' };
    expect(analysis.rows('controls', where)).toMatchObject([
      { accuracy_control: 88 / 98, accuracy: 87 / 98 },
    ]);
  });
});

test('repeating questions over seeds and seats adds no evidence', async () => {
  const script = answering(({ stage, number }) => number >= 3 || stage === 'revised');
  const cells = [{ models: ['test/weak', 'test/weak'] }];
  const sweep = await play({ cells, items: numberedQuestions('a', 10), seeds: [1, 2, 3], script });
  const analysis = await sweep.analyse();

  const [row, ...others] = analysis.rows('impact');
  expect(others).toEqual([]);
  expect(row).toMatchObject({ peer: 'test/weak', n: 60, fixed: 18, p_blocked: 2 / 2 ** 3 });
  expect(row.low).toBeLessThan(0);
  expect(row.mcnemar_p).toBeCloseTo(2 / 2 ** 18, 12);
  expect(analysis.advice[0]).toContain('the data do not show');
});

test('one model under two settings, and two cells that share calls, are never pooled', async () => {
  const models = ['test/weak', { name: 'test/weak', temperature: 0 }];
  const cells = [{ models }, { models: models.toReversed() }];
  const sweep = await play({
    cells,
    items: numberedQuestions('a', 4),
    script: answering(() => true),
  });
  const analysis = await sweep.analyse();

  expect(analysis.rows('impact').map(({ model, n }) => [model, n])).toEqual([
    ['test/weak temperature=0.7', 4],
    ['test/weak temperature=0', 4],
    ['test/weak temperature=0', 4],
    ['test/weak temperature=0.7', 4],
  ]);
  expect(new Set(analysis.findings).size).toBe(analysis.findings.length);
});

test('a gain that comes from unreadable first answers vanishes among valid pairs', async () => {
  const script = answering(({ model, stage, number }) =>
    model === 'test/weak' && stage === 'initial' && number < 4 ? null : true,
  );
  const sweep = await play({ cells: [{}], items: numberedQuestions('a', 10), script });
  const analysis = await sweep.analyse();

  expect(analysis.rows('impact', WEAK)).toMatchObject([{ n: 10, fixed: 4, invalid_share: 4 / 20 }]);
  expect(analysis.rows('impact_valid', WEAK)).toMatchObject([{ n: 6, fixed: 0, invalid_share: 0 }]);
  expect(analysis.findings[0]).toMatch(
    /did not clearly gain .* invalid unevenly \(40.0% in its initial/,
  );
});

describe('net of a second look alone', () => {
  const items = numberedQuestions('a', 20);
  const fixing = (alone, withPeer) =>
    answering(({ stage, number, withPeers }) => {
      if (stage === 'initial') return number >= 12;
      return number >= 12 || number < (withPeers ? withPeer : alone);
    });

  test('the control is found without a judge or the same pairing, and counts once', async () => {
    const cells = [
      { judge: 'test/judge' },
      { exchange: 'self', models: ['test/other', 'test/weak'] },
      { exchange: 'self', models: ['test/weak', 'test/weak'] },
    ];
    const analysis = await (await play({ cells, items, script: fixing(2, 10) })).analyse();

    expect(analysis.rows('controls', { control: 'self' })).toMatchObject([
      { ...WEAK, n: 20, accuracy_control: 0.5, accuracy: 0.9, difference: 0.4, p_blocked: 2 / 256 },
    ]);
    expect(analysis.advice[0]).toMatch(/weak should read.*\+40.0 points net of a second look/);
    expect(analysis.warnings).toEqual([expect.stringContaining('no cell with exchange: self')]);
  });

  test('a control under other conditions is no control', async () => {
    const cells = [{}, { exchange: 'self', shuffle: false }];
    const analysis = await (await play({ cells, items, script: fixing(2, 10) })).analyse();
    expect(analysis.rows('controls')).toEqual([]);
  });

  test('a gain that a second look gives too is not credited to the peer', async () => {
    const cells = [{}, { exchange: 'self' }];
    const analysis = await (await play({ cells, items, script: fixing(9, 10) })).analyse();
    expect(analysis.advice[0]).toContain('but not clearly more than from a second look alone');
  });
});

describe('net value', () => {
  // Questions 0–7 are fixed and of low severity; 8–15 are broken and of high severity.
  const items = numberedQuestions('constructor', 20).map((item, number) => ({
    ...item,
    severity: number >= 8 && number < 16 ? 'high' : 'low',
  }));
  const script = answering(({ stage, number }) =>
    stage === 'initial' ? number >= 8 : number < 8 || number >= 16,
  );
  let sweep;
  beforeAll(async () => (sweep = await play({ cells: [{}], items, script })));

  test("weighs each change by its severity, and charges for the peer's call and the revision", async () => {
    const analysis = await sweep.analyse({
      value: 2,
      cost: { high: 50, other: 1 },
      review_cost: 0.5,
    });

    const total = 8 * 2 - 8 * 50 - 20 * 2 * 0.5;
    expect(analysis.rows('net_value', WEAK)).toMatchObject([{ net_value: total, verdict: 'keep' }]);
    expect(analysis.advice[0]).toMatch(/weak should not read .* net value is −20.2 an answer/);
    expect(analysis.rows('impact_severity', WEAK)).toMatchObject([
      { severity: 'high', n: 8, broken: 8 },
      { severity: 'low', n: 12, fixed: 8 },
    ]);
  });

  test('names a misspelt category', async () => {
    const analysis = await sweep.analyse({ cost: { hihg: 50 } });

    expect(analysis.rows('net_value', WEAK)).toMatchObject([{ net_value: 0 }]);
    expect(analysis.table('net_value').warnings).toEqual([
      expect.stringContaining('"hihg"; did you mean "high"?'),
      expect.stringContaining('20 of 20 questions have no weight'),
    ]);
  });
});

test('a new sweep plays a second look alone, once for the cells of the same models', () => {
  const cell = (exchange) => study.params.parse({ models: ['test/a', 'test/b'], exchange });

  expect(study.controlsFor([cell('reasoning'), cell('answer_only')])).toEqual([cell('self')]);
  expect(study.controlsFor([cell('reasoning'), cell('self')])).toEqual([]);
});
