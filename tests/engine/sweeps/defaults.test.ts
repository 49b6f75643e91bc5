import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { parse } from 'yaml';
import { run } from '../../../scripts/stack/run.js';
import { connect } from '../../../services/client/connect.js';
import { readTable } from '../../../services/client/read-table.js';
import { runFork } from '../../../services/client/run-fork.js';
import { planFile, runSweep, watchSweep } from '../../../services/client/run-sweep.js';
import { scoreSweep } from '../../../services/client/score-sweep.js';
import { readSweepFile } from '../../../services/client/sweep-file.js';
import { loadConfig } from '../../../services/setup/config.js';
import { STORED } from '../../e2e/stored-release.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';
import { startModelServer } from '../../support/model-server.js';
import { collect, workspace } from '../../support/murmur.js';
import { configFor, writeSweep } from '../../support/sweeps.js';

let server, space, api;

beforeAll(async () => {
  server = await startModelServer();
  space = await workspace(configFor(server));
  await run('tar', ['-xf', join(STORED, '0.2.0.files.tar.xz'), '-C', space.folder]);
  await copyEmptyDatabase(join(space.folder, 'home/postgres'));
  api = await connect(space.env);
});
beforeEach(() => server.reset());
afterAll(async () => {
  await api.close();
  await Promise.all([server.stop(), space.close()]);
});

const at = (file: string) => join(space.folder, file);
const plan = async (file: string, overrides = {}, options = {}) =>
  planFile(api, await readSweepFile(at(file), overrides), options);
const play = async (name, study, changes = {}) =>
  runSweep(api, at(await writeSweep(space, name, study, changes)));

const chats = () => server.asked.filter(({ texts }) => !texts);
/** The distinct values of `min_p` that were sent, by either API. */
const minPs = (asked = chats()) => [
  ...new Set(asked.map(({ body }) => (body.options ?? body).min_p)),
];

/** Imports a sweep that 0.2.0 archived, with each line changed as given. */
async function importStored(
  stored: string,
  name = stored,
  change = (line: string) => line,
  into = api,
) {
  const lines = gunzipSync(readFileSync(at(`${stored}.gz`)))
    .toString()
    .trim()
    .split('\n');
  // The sweep and each of its scores end in a checksum of their own.
  let [archive, part] = ['', ''];
  for (const line of lines) {
    if (JSON.parse(line).record !== 'end') part += `${change(line)}\n`;
    else {
      archive += `${part}${JSON.stringify({ record: 'end', sha256: hash('sha256', part) })}\n`;
      part = '';
    }
  }
  await into.import(() => Readable.from([archive]), name);
}

const GAME = { seeds: 2, params: { agents: 2, rounds: 2 }, grid: { game: 'stag_hunt' } };

describe('a new sweep', () => {
  test.each([
    ['network-games', { ...GAME, params: { ...GAME.params, links: 1, manager: 'llama/large' } }],
    ['false-premise', { grid: {} }],
    ['reasoning-exchange', { grid: {} }],
    ['protocol', { seeds: 1, grid: { shape: 'ring' } }],
  ])("of %s turns the server's defaults off for every chat model", async (study, changes) => {
    expect((await play(`new-${study}`, study, changes)).state).toBe('complete');
    expect(new Set(chats().map(({ model }) => model)).size).toBeGreaterThan(1);
    expect(minPs()).toEqual([0]);

    const { methods } = await api.report(`new-${study}`);
    expect(methods.sampling).toEqual([]);
  });

  test('does so for a model that a protocol computes, unless that says otherwise', async () => {
    const own = { name: 'gpu/large', temperature: 1, max_tokens: 9, server_defaults: true };
    await space.write('computed.yaml', {
      params: { plain: 'gpu/small', own },
      protocol: {
        rounds: 1,
        roles: { player: { count: 2, model: 'own if me.index else plain' } },
        each_round: [
          { ask: 'all', prompt: 'Pick.', reply: { n: { type: 'integer', min: 0, max: 3 } } },
        ],
        measures: { n: 'sum(all.n)' },
      },
    });
    await runSweep(api, at('computed.yaml'));
    expect((await runSweep(api, at('computed.yaml'), { seeds: 2 })).state).toBe('complete');

    const of = (name) => minPs(chats().filter(({ model }) => model === name));
    expect([of('small'), of('large')]).toEqual([[0], [undefined]]);
    expect((await api.verify('computed')).problems).toEqual([]);
  });

  test('rotates options, deals seats by seed and states the premise', async () => {
    const params = { ...GAME.params, model: ['gpu/small', 'gpu/large'] };
    await play('dealt', 'network-games', { ...GAME, seeds: 8, params });
    expect(new Set(chats().map(({ schema }) => schema.properties.action.enum[0])).size).toBe(2);
    const rows = await collect(readTable(api, 'dealt', 'actions'));
    expect(new Set(rows.filter(({ agent }) => agent === 0).map((it) => it.agent_model)).size).toBe(
      2,
    );

    const file = await writeSweep(space, 'stated', 'false-premise');
    const { prompts } = await plan(file, {}, { prompts: true });
    expect(prompts[0].request.messages.at(-1).content).toContain('3 is even.');
  });

  test('gives its score the defaults, and keeps them when the score is asked for again', async () => {
    await play('scored', 'network-games', GAME);
    server.reset();
    const score = { name: 'kind', ask: 'Were they kind?', judge: 'gpu/judge' };
    await scoreSweep(api, 'scored', score);
    expect((await scoreSweep(api, 'scored', score)).state).toBe('complete');
    expect(minPs()).toEqual([0]);
  });

  test.each([
    [false, { model: 'gpu/large' }, [0]],
    [true, { 'model.name': 'gpu/large' }, [undefined]],
  ])('with server_defaults %s gives a fork that sets %j the min_p %j', async (given, set, sent) => {
    const params = { ...GAME.params, 'model.server_defaults': given };
    await play(`parent-${given}`, 'network-games', { ...GAME, params });
    server.reset();
    const { name } = await runFork(api, `parent-${given}`, { round: 2, set, branches: 1 });
    await runFork(api, name, { round: 1, set, branches: 1 });
    expect(minPs()).toEqual(sent);
  });
});

test("a fork's finding says that prompts grew only where it changes the links", async () => {
  await play('linked', 'network-games', {
    ...GAME,
    seeds: 1,
    grid: { game: 'pgg' },
    params: { agents: 2, rounds: 3, links: 2 },
  });
  const findingsOf = async (set) => {
    const { name } = await runFork(api, 'linked', { round: 2, set, branches: 8 });
    return (await api.report(name)).findings.join();
  };

  expect(await findingsOf({ links: 0 })).toMatch(/arm=treated.*; prompts also grew/);
  expect(await findingsOf({ model: 'gpu/large' })).toMatch(/^(?!.*prompts also).*arm=treated/);
});

describe('a sweep of an earlier release', () => {
  const OLD_VALUES = {
    'model.server_defaults': true,
    shuffle_seats: false,
    rotate_options: false,
    conversation: false,
  };

  beforeAll(async () => {
    await importStored('seats');
    await runSweep(api, at('seats.yaml'));
    await space.write('reusing.yaml', `${readFileSync(at('seats.yaml'))}reuse: [seats]\n`);
  });

  test('is planned under its own defaults, and the same file under a new name is not', async () => {
    const settingsIn = async (name) =>
      (await plan('seats.yaml', { name }, { prompts: true })).prompts.map(
        ({ request }) => request.server_defaults,
      );

    expect(new Set(await settingsIn('seats'))).toEqual(new Set([undefined]));
    expect(new Set(await settingsIn('other'))).toEqual(new Set([false]));
  });

  test("goes on from a file whose cells today's defaults would merge", async () => {
    await importStored('stopped', 'merged', (line) =>
      line.replace(
        '"gpu/large","temperature":0.7,"max_tokens":256}',
        '"gpu/small","temperature":0.7,"max_tokens":256,"server_defaults":false}',
      ),
    );
    const text = readFileSync(at('stopped.yaml'), 'utf8');
    await space.write(
      'merged.yaml',
      text.replace('gpu/large', '{ name: gpu/small, server_defaults: false }'),
    );

    expect(await plan('merged.yaml')).toMatchObject({ cells: 2 });
    await expect(plan('merged.yaml', { name: 'other' })).rejects.toThrow('does not vary');
  });

  test('is reused whole under the values that plan and run name, and not without them', async () => {
    const told =
      /"model.server_defaults: true", "shuffle_seats: false", "rotate_options: false",? and "conversation: false"/;
    const without = await plan('reusing.yaml');
    expect([without.reused.calls, without.warnings]).toEqual([0, [expect.stringMatching(told)]]);
    expect((await runSweep(api, at('reusing.yaml'))).warnings).toEqual(without.warnings);
    expect(server.counts.calls).toBeGreaterThan(0);

    server.reset();
    const overrides = { name: 'as-before', set: OLD_VALUES };
    expect(await plan('reusing.yaml', overrides)).toMatchObject({ calls: 0, warnings: [] });
    expect((await runSweep(api, at('reusing.yaml'), overrides)).state).toBe('complete');
    expect(server.counts.calls).toBe(0);
  });

  test('differs from a new one in a joined report by the defaults that had an effect', async () => {
    const comparedWith = async (name) => {
      const { tables, warnings } = await api.report(['seats', name]);
      const { rows, columns } = tables.find((table) => table.name === 'summary');
      return { rows, axes: Object.keys(columns), warnings: warnings.join() };
    };

    const differing = await comparedWith('reusing');
    expect(differing.warnings).toContain('made under different defaults');
    expect(new Set(differing.rows.map((row) => row.shuffle_seats))).toEqual(new Set([false, true]));

    const alike = await comparedWith('as-before');
    expect(alike.warnings).not.toContain('different defaults');
    expect(alike.axes.filter((axis) => axis === 'model' || axis in OLD_VALUES)).toEqual([]);
  });

  test('goes on through chat completions on an endpoint that now has Responses', async () => {
    const moved = await workspace(configFor(server, { api: 'responses' }));
    await moved.prepareFolder();
    const { state, spend } = await moved
      .withApi(async (client) => {
        await importStored('done', 'done', undefined, client);
        return runSweep(client, at('done.yaml'), { seeds: 3 });
      })
      .finally(moved.close);

    expect([state, ...spend.map(({ served }) => served)]).toEqual(['complete', 'small-v1']);
    expect(new Set(chats().map(({ url }) => url))).toEqual(new Set(['/v1/chat/completions']));
  });

  test("goes on without the temperature that its endpoint omitted, and with Ollama's unnoted think", async () => {
    await importStored('exchange', 'kept', (line) =>
      line
        .replace(/"served":"(small|judge)-v1"/g, '"served":"$1-v1 (sent no temperature)"')
        .replace(/"served":"large-v1"/g, '"served":"large-v1","thinking":"Hmm."'),
    );
    expect((await runSweep(api, at('exchange.yaml'), { name: 'kept', seeds: 2 })).state).toBe(
      'complete',
    );

    const sent = chats().map(({ api, body }) => [api, body.temperature, body.think].join());
    expect(new Set(sent)).toEqual(new Set(['openai,,', 'ollama,,true']));
  });
});

describe("a sweep that ran under an endpoint's think and omit", () => {
  const importNoted = (name: string, notes: string) =>
    importStored('done', name, (line) => line.replaceAll('small-v1', `small-v1 ${notes}`));
  const extend = async (name: string, ...added: unknown[]) => {
    const { grid, params, ...rest } = parse(readFileSync(at('done.yaml'), 'utf8'));
    const { model, ...others } = params;
    await space.write(`${name}.yaml`, {
      ...rest,
      params: others,
      grid: { ...grid, model: [model, ...added] },
    });
    return runSweep(api, at(`${name}.yaml`));
  };

  /** For each model, the distinct ways in which it was asked. */
  const sent = () =>
    [
      ...new Set(
        chats().map(({ model, body }) => {
          const fields = ['temperature', 'seed', 'top_p', 'response_format'].filter(
            (it) => it in body,
          );
          return `${model}: ${[body.reasoning_effort ?? [], fields].flat().join(' ')}`;
        }),
      ),
    ].sort();

  beforeAll(() => importNoted('omitting', '(think: high) (sent no seed, temperature)'));

  test('sends a new model what the server refused to another', async () => {
    await importNoted('picky', '(sent no response_format, seed, think, top_p)');
    await extend('picky', 'gpu/large');
    expect(sent()).toEqual(['large: temperature seed top_p response_format']);
  });

  test('gives a new model the think and the lack of a temperature, which no refusal causes', async () => {
    await importNoted('grown', '(think: high) (sent no temperature)');
    await extend('grown', 'gpu/large');
    expect(sent()).toEqual(['large: high seed top_p response_format']);
  });

  test('sends a top_p that a new cell gives, and does not note it as unsent', async () => {
    await importNoted('given', '(sent no top_p)');
    await extend('given', { name: 'gpu/small', top_p: 0.5 });
    const served = (await collect(readTable(api, 'given', 'calls'))).map((call) => call.served);
    expect(new Set(chats().map(({ body }) => body.top_p))).toEqual(new Set([0.5]));
    expect(new Set(served)).toEqual(new Set(['small-v1 (sent no top_p)', 'small-v1']));
  });

  test('passes them to a fork that inherits no reply, and on through an archive to its fork', async () => {
    await importNoted('gone', '(think: high) (sent no seed, temperature)');
    const episodes = [(await collect(readTable(api, 'gone', 'episodes')))[0].episode];
    const order = { round: 1, branches: 1, set: { links: 2 } };
    await runFork(api, 'gone', { ...order, episodes, name: 'child', limits: { calls: 1 } });

    const archive = await buffer(await api.archive('child'));
    await api.remove('gone');
    await api.remove('child');
    await api.import(() => Readable.from([archive]), 'copy');
    const resumed = await api.resume('copy', { calls: 1000 });
    expect((await watchSweep(api, resumed, {})).state).toBe('complete');
    expect((await runFork(api, 'copy', { ...order, set: { links: 4 } })).state).toBe('complete');

    expect(sent()).toEqual(['small: high top_p response_format']);
  });

  test.each([
    ['temperature', 0],
    ['think', 'high'],
    ['omit', ['seed']],
  ])(
    'is refused an extension or a fork whose %s %j would change no request',
    async (key, value) => {
      const told = new RegExp(`model.${key} of gpu/small would vary in name only.* a new name`);
      await expect(extend('omitting', { name: 'gpu/small', [key]: value })).rejects.toThrow(told);
      await expect(
        runFork(api, 'omitting', { round: 2, set: { [`model.${key}`]: value } }),
      ).rejects.toThrow(told);
    },
  );

  test('can be forked with another think', async () => {
    const episodes = [(await collect(readTable(api, 'omitting', 'episodes')))[0].episode];
    await runFork(api, 'omitting', {
      round: 5,
      episodes,
      branches: 1,
      set: { 'model.think': 'low' },
    });
    expect(sent()).toEqual([
      'small: high top_p response_format',
      'small: low top_p response_format',
    ]);
  });
});

test("a murmur.yaml with an endpoint's think or omit is told what to write", async () => {
  const gpu = {
    api: 'openai',
    urls: [server.openaiUrl],
    think: 'low',
    omit: ['temperature', 'seed'],
  };
  const MURMUR_CONFIG = await space.write('old.yaml', { endpoints: { gpu } });

  await expect(loadConfig({ MURMUR_CONFIG })).rejects.toThrow(
    /old.yaml:6: endpoints.gpu.think: .* \{ name: gpu\/MODEL, think: low, temperature: null, omit: \[seed\] \}/,
  );
});
