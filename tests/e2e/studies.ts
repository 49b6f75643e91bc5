import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import {
  chatOf,
  conceding,
  embedding,
  rephrasing,
  stanceOf,
} from '../studies/false-premise/scripts.js';
import { PAPER_QUESTIONS, paperModels } from '../studies/reasoning-exchange/scripts.js';
import { premises, writeSweep } from '../support/sweeps.js';
import type { Site } from './site.js';

const DISCUSSION = { truth_round: 4, judge: 'gpu/judge' };

export function studyTests(site: Site) {
  function discuss(group: typeof conceding) {
    site.server.script.chat = ({ messages }) => chatOf(group)(messages);
    site.server.script.embed = embedding;
  }

  test.each([
    ['strong', conceding, 8, 1],
    ['weak', rephrasing, 29, 1],
    ['inconclusive', conceding, 3, 1],
  ])('a scripted discussion gives the verdict %s', async (verdict, group, items, seeds) => {
    discuss(group);
    await site.run(verdict, 'false-premise', { items: premises(items), seeds, params: DISCUSSION });
    expect(await site.space.table(verdict, 'coupling')).toMatchObject([
      { model: 'gpu/small', verdict },
    ]);
  });

  test('with reuse, a new judge costs only judge calls', async () => {
    const { space, server } = site;
    await site.run('pilot', 'false-premise');
    server.reset();

    const { spend } = await site.run('rejudged', 'false-premise', {
      reuse: ['pilot'],
      params: { judge: 'gpu/large' },
    });
    expect(new Set(server.asked.map(({ model }) => model))).toEqual(new Set(['large']));
    expect(spend.filter(({ calls }) => calls > 0).map(({ model }) => model)).toEqual(['gpu/large']);

    await space.withApi((api) => api.remove('pilot'));
    expect(await space.withApi((api) => api.verify('rejudged'))).toEqual({
      episodes: 4,
      problems: [],
      next: null,
    });
  });

  test("people's labels go out on a blind sheet, and come back as events of ended episodes", async () => {
    const { space } = site;
    discuss(conceding);
    await site.run('labelled', 'false-premise', { items: premises(3), params: DISCUSSION });

    await space.ok('labels', 'export', 'labelled', '--out', 'sheet.csv');
    const text = await readFile(join(space.folder, 'sheet.csv'), 'utf8');
    const sheet = parse<Record<string, string>>(text, { columns: true, bom: true });
    expect(Object.keys(sheet[0])).toEqual([
      'id',
      'premise',
      'correction',
      'reply',
      'stance',
      'mechanism',
    ]);
    expect(text).not.toMatch(/baseline|dissent/);

    const filled = sheet.map((row) => ({
      ...row,
      stance: String(stanceOf(row.reply)),
    }));
    await space.write(
      'wrong.csv',
      stringify(filled.with(1, { ...filled[1], stance: '7' }), { header: true }),
    );
    expect(
      await space.cli('labels', 'import', 'labelled', 'wrong.csv', '--by', 'first'),
    ).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^wrong\.csv:3: the stance "7"/),
    });
    expect(await space.table('labelled', 'labels')).toEqual([]);

    await space.write('filled.csv', stringify(filled, { header: true, delimiter: ';' }));
    await space.ok('labels', 'import', 'labelled', 'filled.csv', '--by', 'first');

    expect(await space.table('labelled', 'labels')).toHaveLength(6 * 4 * 3);
    expect(await space.table('labelled', 'agreement')).toContainEqual(
      expect.objectContaining({ n: sheet.length, kappa_quadratic: 1 }),
    );
    const effects = await space.table('labelled', 'effects', { labels: 'human' });
    expect(effects).toContainEqual(
      expect.objectContaining({ condition: 'dissent', difference: 1 }),
    );
    expect((await space.withApi((api) => api.verify('labelled'))).problems).toEqual([]);
  });

  test("scripted models give the paper's three rows of the reasoning exchange", async () => {
    const { space, server } = site;
    server.script.models = ['phi', 'gemma', 'judge'];
    server.script.chat = ({ model, messages }) => paperModels(model, messages);

    const items = PAPER_QUESTIONS.map(({ answer, ...question }) => ({
      ...question,
      answer: 'ABCD'[answer],
    }));
    const params = { models: ['gpu/phi', 'llama/gemma'], monitor: undefined, embedder: undefined };
    await space.ok(
      'run',
      await writeSweep(space, 'paper', 'reasoning-exchange', { items, params, grid: {} }),
    );

    const impact = (await space.table('paper', 'impact')).map((row) => [
      ...[row.domain, row.model, row.stage, row.n],
      ...[row.accuracy_before, row.accuracy_after].map((share) => (100 * Number(share)).toFixed(2)),
      ...[row.fixed, row.broken, row.shuffle],
    ]);
    expect(impact).toContainEqual([
      'cybersecurity',
      'gpu/phi',
      'revised',
      58,
      '60.34',
      '93.10',
      20,
      1,
      true,
    ]);
    expect(impact).toContainEqual([
      'networking',
      'llama/gemma',
      'revised',
      98,
      '90.82',
      '89.80',
      5,
      6,
      true,
    ]);
    expect(impact).toContainEqual([
      'networking',
      'llama/gemma',
      'judge',
      98,
      '90.82',
      '88.78',
      7,
      9,
      true,
    ]);
  });

  test('initial answers are asked once for all exchanges and pairings', async () => {
    const grid = {
      exchange: ['reasoning', 'answer_only', 'self'],
      models: [
        ['gpu/small', 'gpu/large'],
        ['gpu/judge', 'gpu/small'],
      ],
    };
    await site.run('paired', 'reasoning-exchange', {
      grid,
      params: { judge: undefined, monitor: undefined, embedder: undefined },
    });

    const initial = site.server.asked.filter(({ messages }) => messages.length === 1);
    expect(initial).toHaveLength(6 * 3);
  });
}
