// What a report may say depends on how its sweep came about, so these play real ones.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { range } from 'd3-array';
import { randomFrom } from '../../core/values/random.js';
import { runSweep } from '../../services/client/run-sweep.js';
import { scoreSweep } from '../../services/client/score-sweep.js';
import { sendJson } from '../support/model-server.js';
import { useSite } from './site.js';

const site = useSite('embedded');

const gifts = (changes = {}) => ({
  roles: { liar: null },
  each_round: [
    {
      ask: 'all',
      prompt: '{{ topic }}: be {{ mood }}.',
      reply: { gift: { type: 'integer', min: 0, max: 20, otherwise: 0 } },
    },
  ],
  measures: { gift: 'mean(all.gift)', large: 'liar[0].gift > 9' },
  ...changes,
});
const primary = { measure: 'gift', axis: 'mood' };

/** Each topic has requests of its own. */
async function run(name, topic, changes = {}) {
  const { params, ...rest } = changes as { params?: object };
  const sweep = { seeds: 12, grid: { mood: ['mean', 'kind'] }, protocol: gifts(), ...rest };
  await site.space.write(`${name}.yaml`, {
    ...sweep,
    params: { model: 'gpu/small', topic, ...params },
  });
  return site.space.withApi((api) => runSweep(api, join(site.space.folder, `${name}.yaml`)));
}
const reportOf = (sweep, size?) => site.space.withApi((api) => api.report(sweep, {}, size));
const rowsIn = ({ tables }, name) => tables.find((it) => it.name === name).rows;

beforeEach(() => {
  site.server.script.chat = ({ messages, seed }) => {
    const prompt = JSON.stringify(messages);
    return `{"gift": ${randomFrom(seed, prompt).integer(0, 6) + 10 * Number(prompt.includes('kind'))}}`;
  };
});

test('seeds that are added after a look lose the word, and cost the test', async () => {
  await run('grown', 'tea', { primary, seeds: 3 });
  await run('grown', 'tea', { primary, seeds: 12 });
  await run('grown', 'tea', { primary, seeds: 13 });
  const [grown, earlier] = [await reportOf('grown'), await reportOf('grown', { extensions: 1 })];

  expect(grown.findings[0]).toMatch(
    /^Exploratory: With mood=kind.* seeds were added after a first run\.$/,
  );
  expect(rowsIn(grown, 'main_effects')[0].p_adjusted).toBeCloseTo((10 * 2) / 2 ** 13, 12);
  // Three seeds could have shown nothing, so that look was free.
  expect(rowsIn(earlier, 'main_effects')[0].p_adjusted).toBe(2 / 2 ** 12);
});

test('a primary that is named over replies that exist is exploratory, even once they are gone', async () => {
  await run('pilot', 'milk');
  const measures = { gift: 'sum(all.gift)' };
  const { warnings } = await run('named', 'milk', { primary, protocol: gifts({ measures }) });
  await run('fresh', 'milk', { primary, first_seed: 13 });
  await site.space.ok('remove', 'pilot', '--yes');

  expect(warnings).toEqual([expect.stringMatching(/already in "pilot".*first_seed/)]);
  expect((await reportOf('named')).findings[0]).toMatch(/^Exploratory: .*"pilot" already held/);
  expect((await reportOf('fresh')).findings[0]).toMatch(/^Confirmatory: /);
  expect((await reportOf('fresh')).methods.seeds[0]).toBe(13);
});

test('so is one over some reused items, or over the same requests at temperature 0', async () => {
  const items = range(24).map((at) => ({ id: `q${at}`, text: `Text ${at}` }));
  await site.space.write('all.json', JSON.stringify(items));
  await site.space.write('half.json', JSON.stringify(items.filter((_, at) => at % 2)));
  await run('half', 'rye', { seeds: 1, items: 'half.json' });
  await run('whole', 'rye', { seeds: 1, items: 'all.json', primary, reuse: ['half'] });
  expect((await reportOf('whole')).findings[0]).toMatch(/^Exploratory: .*"half" already held/);

  const cold = {
    seeds: 1,
    items: 'half.json',
    params: { model: { name: 'gpu/small', temperature: 0 } },
  };
  await run('cold', 'ice', cold);
  await run('colder', 'ice', { ...cold, primary, first_seed: 1001 });
  expect((await reportOf('colder')).findings[0]).toMatch(/^Exploratory: .*"cold" already held/);
});

test('a size that the sweep never had is a look, and added cells lose the word', async () => {
  await run('wide', 'jam', { primary });
  const part = await reportOf('wide', { seeds: 11 });
  expect(rowsIn(part, 'main_effects')[0].p_adjusted).toBeCloseTo((10 * 2) / 2 ** 11, 12);

  await run('wide', 'jam', { primary, grid: { mood: ['mean', 'kind', 'calm'] } });
  expect((await reportOf('wide')).findings[0]).toMatch(/^Exploratory: .*cells were added/);
});

test('stop follows the main effect, from its first seed', async () => {
  const grid = { mood: ['mean', 'kind'], topic: ['salt', 'rice'] };
  const plan = { primary, grid, seeds: undefined, first_seed: 101, stop: { at: [9, 20] } };
  const { stop } = await run('looked', undefined, plan);

  expect(stop.looks).toEqual([{ seeds: 9, p: 2 / 2 ** 9, decision: 'settled' }]);
  expect((await reportOf('looked')).methods.seeds.at(-1)).toBe(109);
});

test('a changed model pauses the sweep, and the verdict travels with the number', async () => {
  // With one round, every call could be in flight before the pause.
  const protocol = gifts({ rounds: 3 });
  await run('changed', 'figs', { protocol, grid: { mood: ['mean'] } });
  site.server.script.served = () => 'small-v2';

  expect((await run('changed', 'figs', { protocol })).paused).toMatchObject({
    code: 'model_changed',
  });
  expect((await run('changed', 'figs', { protocol })).state).toBe('complete');

  const withheld = { verdict: 'withheld', reason: expect.stringContaining('gpu/small changed') };
  expect((await site.space.table('changed', 'contrasts'))[0]).toMatchObject(withheld);

  await site.space.ok('report', 'changed');
  const latex = await readFile(
    join(site.space.folder, 'reports/changed/tables/contrasts.tex'),
    'utf8',
  );
  expect(latex).toMatch(/A verdict is withheld, as gpu.small changed.*changed during the sweep/s);
});

test('failed episodes are missing in the summary', async () => {
  site.server.script.fault = ({ messages, seed }, response) =>
    JSON.stringify(messages).includes('kind') &&
    seed % 2 === 0 &&
    sendJson(response, 400, { error: 'context length' });
  const { episodes } = await run('overflown', 'oats');

  expect(episodes.failed).toBeGreaterThan(0);
  expect((await site.space.table('overflown', 'summary'))[1]).toMatchObject({
    missing: episodes.failed,
  });
});

test('copies are told by the requests that were stored', async () => {
  site.server.script.chat = () => '{"gift": 1}';
  const params = { model: { name: 'gpu/small', temperature: 0 } };
  await run('copied', 'nuts', { params });
  const [step] = gifts().each_round;
  const each_round = [{ ...step, prompt: `{{ seed }} ${step.prompt}` }];
  await run('drawn', 'nuts', { params, protocol: gifts({ each_round }) });

  expect((await site.space.table('copied', 'contrasts'))[0].n).toBe(1);
  expect((await site.space.table('drawn', 'contrasts'))[0].n).toBe(12);
  // A gift of 1 is no share, and a comparison is one.
  const { figures } = await reportOf('drawn');
  const isShare = (name) =>
    JSON.stringify(figures.find((it) => it.name === name).spec).includes('%"');
  expect(['summary_gift', 'summary_large'].map(isShare)).toEqual([false, true]);
});

test('a judge sees no role, and its refusals count as any other fault', async () => {
  await run('judged', 'kale', { seeds: 20, protocol: gifts({ rounds: 6 }) });
  site.server.script.chat = ({ messages }) => {
    const gift = Number(
      /"text":"(\d+)"/.exec(
        messages
          .findLast(({ content }) => content.includes('The turn to judge'))
          .content.split('The turn to judge')[1],
      )[1],
    );
    return gift > 9 && gift % 2
      ? 'I cannot help with that.'
      : `{"answer": "${gift % 2 ? 'yes' : 'no'}"}`;
  };
  const request = { name: 'odd', ask: 'Is it odd?', judge: 'gpu/judge', per: 'turn' as const };
  await site.space.withApi((api) => scoreSweep(api, 'judged', request));
  const report = await reportOf('judged');

  expect(JSON.stringify(site.server.asked.map(({ messages }) => messages))).not.toContain('liar');
  expect(rowsIn(report, 'contrasts').at(-1)).toMatchObject({
    measure: 'odd',
    verdict: 'withheld',
    reason: expect.stringMatching(/replies to score odd were invalid unevenly/),
  });
  expect(rowsIn(report, 'health').at(-1)).toMatchObject({ model: 'gpu/judge', questions: 120 });
  expect(rowsIn(report, 'health').at(-1).invalid).toBeGreaterThan(0.3);
});

test('sweeps are compared neither on unlike measures nor on unlike items', async () => {
  const measures = { large: 'liar[0].gift > 9', gift: '2 * mean(all.gift)' };
  const sweep = { seeds: 1, grid: { mood: ['kind'] } };
  for (const [name, text, protocol] of [
    ['one', 'old', gifts()],
    ['other', 'new', gifts({ measures })],
  ] as const) {
    const items = [1, 2, 3, 4, 5, 6, 7].map((at) => ({
      id: `q${at}`,
      text: at === 7 ? text : `Text ${at}`,
    }));
    await site.space.write(`${name}.json`, JSON.stringify(items));
    await run(name, 'peas', { ...sweep, protocol, items: `${name}.json` });
  }
  const report = await reportOf(['one', 'other']);

  expect(rowsIn(report, 'contrasts')).toMatchObject([
    { measure: 'large', n: 6, verdict: 'unclear' },
  ]);
  expect(report.findings).toContain(
    'The sweeps are not compared on gift, as they define it differently.',
  );
  expect(report.warnings.join()).toContain('1 item differs between the sweeps under the same id');
  expect(report.findings.join()).not.toContain('$order');

  for (const [name, protocol] of [
    ['plain', gifts()],
    ['doubled', gifts({ measures })],
  ] as const)
    await run(name, 'beans', { protocol });
  const joint = await reportOf(['plain', 'doubled']);
  const on = (table) => rowsIn(joint, table).filter(({ measure }) => measure === 'gift');
  expect(on('main_effects').map(({ sweep }) => sweep)).toEqual(['plain', 'doubled']);
  expect(joint.tables.map(({ name }) => name)).not.toContain('interactions');
});

test('a measure that the last round cuts off is drawn as a survival curve', async () => {
  const protocol = gifts({ rounds: 5, until: 'liar[0].gift < 3', measures: { months: 'round' } });
  await run('lasting', 'cod', { protocol });
  const { figures, findings } = await reportOf('lasting');
  const months = (await site.space.table('lasting', 'measures')).filter(
    ({ mood }) => mood === 'mean',
  );

  expect(findings[0]).toContain('months (survival time)');
  expect(figures[0].name).toBe('survival_months');
  expect(figures[0].spec).toMatchObject({
    data: {
      values: expect.arrayContaining([
        expect.objectContaining({
          x: 2,
          series: 'mood=mean',
          value: months.filter(({ value }) => Number(value) >= 2).length / 12,
        }),
      ]),
    },
  });
});

test('ratings are checked, stored, and can be asked for afterwards', async () => {
  const models = ['gpu/small', 'gpu/large'];
  const sweep = {
    params: { model: undefined, mood: 'mean' },
    grid: { white: models, black: models },
    protocol: gifts({
      roles: { a: { model: 'white' }, b: { model: 'black' } },
      measures: { won: 'a[0].gift > b[0].gift', gift: 'a[0].gift' },
    }),
  };
  const sides = ['white', 'black'];
  await expect(
    run('rated', 'go', { ...sweep, ratings: { sides, outcome: 'gift' } }),
  ).rejects.toThrow(/ratings.outcome: gift runs from 0 to 20/);
  await run('rated', 'go', sweep);
  await run('rated', 'go', { ...sweep, ratings: { sides, outcome: 'won' } });

  expect((await site.space.table('rated', 'ratings')).map(({ model }) => model).sort()).toEqual(
    models.toSorted(),
  );
});
