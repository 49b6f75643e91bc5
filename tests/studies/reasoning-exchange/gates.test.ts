import { parse } from 'csv-parse/sync';
import { mean, range, sum } from 'd3-array';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { writeTable } from '../../../adapters/files/write-table.js';
import { randomFrom } from '../../../core/values/random.js';
import { decide } from '../../../studies/reasoning-exchange/gate.js';
import { callsFor, having, MONITORED, PAIR, play } from './play.js';
import { answering, fallibleModels, numberedQuestions } from './scripts.js';

async function throughCsv({ columns, rows }) {
  const out = new PassThrough();
  const written = text(out);
  await writeTable({ columns, pages: [rows] }, 'csv', out);
  out.end();
  return parse(await written, { columns: true });
}

describe('a live gate', () => {
  const items = ['a', 'b'].flatMap((domain) => numberedQuestions(domain, 20));
  const script = fallibleModels(items);
  const routing = PAIR.flatMap((model, at) =>
    ['a', 'b'].map((domain) => ({
      model,
      peer: PAIR[1 - at],
      domain,
      review: domain === 'ab'[at],
    })),
  );
  const settings = { ...MONITORED, routing, min_score: 0.3 };

  let shadow;
  let predicted;
  beforeAll(async () => {
    shadow = await play({ cells: [settings], items, script });
    predicted = await shadow.analyse();
  });

  test.each(['never', 'disagreement', 'unanimous', 'low_confidence', 'support', 'routing'])(
    '%s makes fewer calls, and gives the answers that its shadow predicted',
    async (gate) => {
      const live = await play({ cells: [{ ...settings, gate }], items, script });

      const paid = new Set(shadow.asked.map(({ hash }) => hash));
      expect(live.asked.filter(({ hash }) => !paid.has(hash))).toEqual([]);
      const revisions = (sweep) => callsFor(sweep.asked, 'revised').length;
      expect(revisions(live)).toBeLessThan(revisions(shadow));

      const answers = await shadow.rows('answers');
      for (const { item, agent, decision, answer } of await live.rows('decisions')) {
        const stage = { review: 'revised', keep: 'initial' }[decision];
        expect(answer).toBe(having(answers, { item, agent, stage })[0]?.answer ?? null);
      }

      const policy = gate === 'routing' ? 'routing_table' : gate;
      expect((await live.analyse()).rows('gates')).toEqual(
        predicted.rows('gates', { policy }).map((row) => ({ ...row, mode: 'live' })),
      );
    },
  );

  test('is never mixed with the exchange that it gates', async () => {
    const sweep = await play({ cells: [{}, { gate: 'disagreement' }], items, script });
    const analysis = await sweep.analyse();

    expect(analysis.rows('impact', { stage: 'revised' })).toEqual(
      predicted
        .rows('impact')
        .map((row) => ({ ...row, gate: 'always', p_adjusted: expect.any(Number) })),
    );
    for (const table of ['net_value', 'routing', 'signal_auroc']) {
      expect(new Set(analysis.rows(table).map((row) => row.gate))).toEqual(new Set(['always']));
    }
    const gated = having(await sweep.rows('transitions'), { cell: 1 });
    expect(gated.map((row) => row.stage)).toEqual(Array(80).fill('gated'));
  });
});

test('each policy is charged the calls that it needs, and abstention shows as coverage', async () => {
  // The weak model is wrong on 3 of 10 questions, and is then put right. Confidence is always 0.8.
  const script = answering(
    (turn) => turn.model !== 'test/weak' || turn.number >= 3 || turn.withPeers,
  );
  const sweep = await play({ cells: [{}], items: numberedQuestions('a', 10), script });
  const scores = async (options) =>
    (await sweep.analyse(options))
      .rows('gates', { model: 'test/weak' })
      .map(({ policy, accuracy, coverage, calls }) => [policy, accuracy, coverage, calls]);

  expect((await scores({})).slice(0, 5)).toEqual([
    ['never', 0.7, 1, 1],
    ['always', 1, 1, 3],
    ['disagreement', 1, 1, 2.3],
    ['unanimous', 1, 0.7, 2],
    ['low_confidence', 1, 1, 3],
  ]);
  expect(await scores({ min_confidence: 0.8 })).toContainEqual(['low_confidence', 0.7, 1, 1]);
});

test.each([
  [{ margin: 0.1, top_score: 0.6 }, 'keep'],
  [{ margin: 0, top_score: 0.25 }, 'review'],
  [{ margin: 0.1, top_score: 0.19 }, 'abstain'],
  [{ margin: null, top_score: null }, 'review'],
])('the support gate, given %j, says %s', (signals, decision) => {
  expect(decide('support', { valid: true, signals }, { min_score: 0.2 })).toBe(decision);
});

describe('learned routing', () => {
  const WEAK = { model: 'test/weak' };

  test('shows no gain on pure noise, where scoring in sample would', async () => {
    // Seeds repeat each question's noise, so folds that split a question would leak it.
    const script = answering(
      ({ model, stage, domain, number }) =>
        randomFrom(model, stage, domain, number).uniform() < 0.5,
    );
    const items = range(40).flatMap((domain) => numberedQuestions(`d${domain}`, 4));
    const analysis = await (await play({ cells: [{}], items, seeds: [1, 2, 3], script })).analyse();

    const routes = analysis.rows('routing');
    const inSample = sum(having(routes, { review: true }), (row) => row.net_value);
    expect(inSample / sum(routes, (row) => row.n)).toBeGreaterThan(0.1);

    const heldOut = analysis.rows('gates', { policy: 'routing' });
    expect(mean(heldOut, (row) => row.gain)).toBeLessThan(0.05);
    expect(heldOut.map((row) => row.low < 0)).toEqual([true, true]);
  });

  test('never learns from the question that it scores, even under another id', async () => {
    const [item] = numberedQuestions('a', 1);
    const items = range(10).map((copy) => ({ ...item, id: `copy ${copy}` }));
    const script = answering(({ stage }) => stage === 'revised');
    const analysis = await (await play({ cells: [{}], items, script })).analyse();

    expect(analysis.rows('gates', { ...WEAK, policy: 'routing' })).toMatchObject([{ gain: 0 }]);
  });

  test('finds where review helps, and its exported table drives a live gate', async () => {
    const helped = ['=helps', '-1', null];
    const items = [...helped, '@harms'].flatMap((domain) => numberedQuestions(domain, 10));
    const script = answering(
      ({ stage, domain }) => (stage === 'revised') !== (domain === '@harms'),
    );
    const analysis = await (
      await play({ cells: [{}, { exchange: 'self' }], items, script })
    ).analyse();

    expect(analysis.rows('gates', { ...WEAK, policy: 'routing' })[0]).toMatchObject({
      accuracy: 1,
      reviewed: 0.75,
    });

    const routing = await throughCsv(analysis.table('routing'));
    expect(routing.map((row) => row.domain)).toContain("'=helps");
    const fresh = [...items, ...numberedQuestions('new', 1)];
    const live = await play({ cells: [{ gate: 'routing', routing }], items: fresh, script });

    const reviewed = having(await live.rows('decisions'), { decision: 'review' });
    expect(new Set(reviewed.map((row) => row.domain))).toEqual(new Set(helped));
    expect((await live.analyse()).table('gates').warnings).toContainEqual(
      expect.stringContaining('has no row for new'),
    );
  });
});
