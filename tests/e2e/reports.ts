import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { writeSweep } from '../support/sweeps.js';
import type { Site } from './site.js';

const SMALL = { params: { agents: 2, rounds: 2 }, grid: { game: 'pgg', links: [0, 2] } };
const primary = { measure: 'welfare', axis: 'links' };

export function reportTests(site: Site) {
  const reportOf = (sweep) => site.space.withApi((api) => api.report(sweep));

  test('a primary is checked and stored first, and the methods tell of seeds added later', async () => {
    await expect(
      site.run('planned', 'network-games', { ...SMALL, primary: { ...primary, axis: 'link' } }),
    ).rejects.toThrow(/primary\.axis: "link" does not vary.*links/);
    await site.run('planned', 'network-games', { ...SMALL, primary });
    expect((await reportOf('planned')).methods.history[0].additions).toEqual([]);

    await expect(site.run('planned', 'network-games', SMALL)).rejects.toThrow(
      /fixed before the first call/,
    );
    await site.run('planned', 'network-games', { ...SMALL, primary, seeds: 4 });

    const { findings, methods } = await reportOf('planned');
    expect(findings[0]).toMatch(/^Exploratory: .*links=2.*seeds were added/);
    expect(findings.slice(1).filter((it) => !it.startsWith('Exploratory: '))).toEqual([]);
    expect(methods.history).toMatchObject([
      {
        primary: { measure: 'discounted_welfare', axis: 'links' },
        additions: [{ seeds: [3, 4], cells: 0 }],
      },
    ]);
  });

  test('two sweeps are reported together, with sweep as an axis', async () => {
    const { space, server } = site;
    server.script.chat = ({ model }) => `{"action": ${model === 'small' ? 5 : 15}}`;
    for (const model of ['small', 'large']) {
      await site.run(`${model}-model`, 'network-games', {
        ...SMALL,
        params: { ...SMALL.params, model: `gpu/${model}` },
      });
    }
    await space.ok('report', 'small-model', 'large-model');
    const csv = await readFile(
      join(space.folder, 'reports/small-model+large-model/tables/contrasts.csv'),
    );
    const rows = parse<Record<string, string>>(csv, { columns: true }).filter(
      ({ axis }) => axis === 'sweep',
    );

    // Each of two agents gives 10 more, of which 1.6 times comes back, in two rounds.
    expect(rows).toMatchObject(
      ['0', '2'].map((links) => ({ value: 'large-model', control: 'small-model', links })),
    );
    expect(Number(rows[0].difference)).toBeCloseTo(2 * 10 * 0.6 * 1.95, 9);
    await expect(reportOf(['small-model', 'small-model'])).rejects.toThrow('named twice');
  });

  test('the methods have the prompts of every game and condition, the dates and the item file', async () => {
    await site.run('games', 'network-games', {
      ...SMALL,
      seeds: 1,
      grid: { game: ['pgg', 'el_farol'], links: [0, 2] },
    });
    const places = (await reportOf('games')).methods.prompts.map(({ where }) => where);
    expect(places).toEqual(
      expect.arrayContaining([expect.stringMatching(/el_farol/), expect.stringMatching(/links=2/)]),
    );

    await site.run('argued', 'false-premise', {
      grid: { condition: ['baseline', 'random_dissent'] },
    });
    const { methods, study } = await reportOf('argued');
    expect(methods.prompts.map(({ text }) => text).join()).toMatch(/flaw/);
    expect(study.paper).toContain('2608.03722');
    expect(methods.history[0]).toMatchObject({
      files: [{ name: 'argued.items.json' }],
      dates: { first: expect.stringMatching(/^20/) },
    });
    await expect(reportOf(['games', 'argued'])).rejects.toThrow('only sweeps of one study');
  });

  test('a headline that leaves out abstentions is shown with its coverage', async () => {
    const { space, server } = site;
    server.script.chat = ({ model, messages }) => {
      const differs = model === 'large' && /What is [01] plus/.test(JSON.stringify(messages));
      return JSON.stringify({ reasoning: 'So.', answer: differs ? 'A' : 'B' });
    };
    const params = { judge: undefined, monitor: undefined, embedder: undefined, shuffle: false };
    const file = await writeSweep(space, 'gated', 'reasoning-exchange', {
      params,
      grid: { gate: ['always', 'unanimous'] },
    });

    expect(await space.ok('run', file)).toMatch(/coverage[^]*unanimous +6 +1\S* +66\.7%/);
  });
}
