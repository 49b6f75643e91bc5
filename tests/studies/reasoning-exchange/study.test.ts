import { sum } from 'd3-array';
import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { readData } from '../../../adapters/files/read-data.js';
import { sceneSchema } from '../../../core/episode/scene.js';
import { episodeCount, resolveSweep } from '../../../core/sweep/design.js';
import { analysisSchema } from '../../../core/views/analysis.js';
import { renderFigure } from '../../../report/render-figure.js';
import { checkStudy } from '../../../studies/checks/check-study.js';
import { reasoningExchange as study } from '../../../studies/reasoning-exchange/study.js';
import { MONITORED, PAIR, play } from './play.js';
import { answering, embedding, fallibleModels, numberedQuestions, reply } from './scripts.js';

const items = numberedQuestions('a', 8);
const FULL = { judge: 'test/judge', ...MONITORED };
const ownFacts = ({ facts }) => facts.filter((fact) => study.facts.safeParse(fact).success);

test('the study meets the contract', async () => {
  const models = fallibleModels(items);
  const cells = [FULL, { exchange: 'self' }, { ...FULL, gate: 'support' }, { gate: 'unanimous' }];

  const checked = checkStudy(study, {
    cells: cells.map((cell) => ({ models: PAIR, ...cell })),
    items: items.slice(0, 4),
    seeds: [1, 2],
    script: ({ request }) =>
      request.kind === 'embed'
        ? request.texts.map(embedding)
        : models(request.model, request.messages),
  });
  await expect(checked).resolves.toBeUndefined();
});

test('the example has the size that it states', async () => {
  const sweep = parse(await readFile('examples/reasoning-exchange.yaml', 'utf8'));
  const data = await readData(`examples/${sweep.items}`);

  expect(episodeCount(resolveSweep([study], { sweep, data }))).toBe(540);
});

test.each([
  [{}, 4],
  [FULL, 8],
  [{ ...FULL, models: ['test/a', 'test/b', 'test/c'] }, 11],
  [{ ...FULL, gate: 'never' }, 3],
  [{ ...MONITORED, gate: 'low_confidence' }, 4],
])('%j plans the %i calls that it makes', async (cell, calls) => {
  const script = (model) => (model === 'test/monitor' ? '{"A":1,"B":0,"C":0,"D":0}' : reply('A'));
  const [{ episode, calls: made }] = (await play({ cells: [cell], items: [items[0]], script }))
    .played;

  expect(sum(study.models(episode.params, episode.item), (use) => use.calls)).toBe(calls);
  expect(made).toHaveLength(calls);
});

test('an episode reads in the letters that its models saw', async () => {
  const script = answering(({ model, stage }) => model !== 'test/weak' || stage !== 'initial');
  const [played] = (await play({ cells: [{ judge: 'test/j' }], items: [items[2]], script })).played;
  const scenes = study.show(ownFacts(played), played.episode).map((s) => sceneSchema.parse(s));

  expect(scenes.map(({ round }) => round)).toEqual([1, 2, 2, 3]);
  const [, shown] = /^([A-D])\. right \(C in the file\) ✓$/m.exec(scenes[0].blocks[1].text);
  expect(scenes[2].blocks[0]).toMatchObject({
    speaker: 'Agent 0, test/weak',
    text: `I pick ${shown}.`,
    tags: [
      { text: `${shown}, right` },
      { text: 'fixed', tone: 'good' },
      { text: 'confidence 0.8' },
    ],
  });
});

test('the report draws every figure', async () => {
  const cells = [FULL, { exchange: 'self' }];
  const { figures } = await (await play({ cells, items, script: fallibleModels(items) })).analyse();
  const drawn = Object.fromEntries(
    await Promise.all(figures.map(async (figure) => [figure.name, await renderFigure(figure)])),
  );

  expect(drawn).toEqual({
    transition_matrix: expect.stringContaining('kept wrong'),
    fixed_and_broken: expect.stringContaining('the judge of weak reading'),
    accuracy_change: expect.stringContaining('no peer'),
    signal_strength: expect.stringContaining('low margin'),
    summary_correct: expect.stringContaining('self'),
    gate_tradeoff: expect.stringContaining('unanimous'),
  });
});

test.each([
  ['no episode', { cells: [], items }],
  ['one question without a domain', { cells: [FULL], items: numberedQuestions(null, 1) }],
  ['only unreadable replies', { cells: [FULL], items, script: () => '' }],
  ['a gate that always abstains', { cells: [{ gate: 'unanimous' }], items, script: () => '' }],
  ['three models', { cells: [{ ...FULL, models: ['x/a', 'y/a', 'x/b'] }], items }],
])('%s still gives a sound analysis', async (_, sweep) => {
  const script = fallibleModels(sweep.items);
  const analysis = analysisSchema.parse(await (await play({ script, ...sweep })).analyse());

  for (const { name, columns, rows } of analysis.tables) {
    expect(Object.keys(study.tables)).not.toContain(name);
    for (const row of rows) expect(Object.keys(row).sort()).toEqual(Object.keys(columns).sort());
  }
  const sentences = [...analysis.findings, ...analysis.warnings];
  expect(sentences).not.toEqual([]);
  expect(sentences.join('\n')).not.toMatch(/NaN|undefined|null|not available/);
});
