// A setting is obeyed, or the sweep stops.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { sum } from 'd3-array';
import { preflight } from '../../../engine/sweeps/preflight.js';
import { connect } from '../../../services/client/connect.js';
import { readTable } from '../../../services/client/read-table.js';
import { runSweep, watchSweep } from '../../../services/client/run-sweep.js';
import { sendJson, startModelServer, validReply } from '../../support/model-server.js';
import { collect, workspace } from '../../support/murmur.js';
import { configFor, writeSweep } from '../../support/sweeps.js';

const ollamaV1 = createServer((_, response) =>
  sendJson(response, 200, { data: [{ id: 'small', owned_by: 'library' }] }),
);
let server, thinker, space, api;

beforeAll(async () => {
  server = await startModelServer();
  thinker = await startModelServer({ chat: () => '<think>Hm.</think>3' });
  await once(ollamaV1.listen(0, '127.0.0.1'), 'listening');
  const { gpu } = configFor(server).endpoints;
  const endpoints = {
    gpu,
    other: gpu,
    pair: { ...gpu, urls: [server.openaiUrl, thinker.openaiUrl] },
    hasty: { ...gpu, timeout_seconds: 0.1, patience_seconds: 0.05 },
    v1: { ...gpu, urls: [`http://127.0.0.1:${ollamaV1.address().port}/v1`] },
  };
  space = await workspace({ endpoints });
  await space.prepareFolder();
  api = await connect(space.env);
});
beforeEach(() => server.reset());
afterAll(async () => {
  await api.close();
  await Promise.all([server.stop(), thinker.stop(), space.close(), ollamaV1.close()]);
});

async function play(name: string, model: object, grid = {}, seeds = 1) {
  const params = { model: { name: 'gpu/small', ...model } };
  const changes = { seeds, params, grid: { game: 'pgg', ...grid } };
  const file = await writeSweep(space, name, 'network-games', changes);
  return runSweep(api, join(space.folder, file));
}
const resume = async (name: string, limits = {}) =>
  watchSweep(api, await api.resume(name, limits), {});

function thinkWith(trace: (asked) => string) {
  server.script.chat = (asked) => `<think>${trace(asked)}</think>${validReply(asked, asked.seed)}`;
}

describe('think', () => {
  test('a trace under false pauses the sweep, and is in no result once the server is mended', async () => {
    thinkWith(() => 'Let me see.');
    expect((await play('off', { think: false }, {}, 3)).paused).toMatchObject({
      code: 'think_ignored',
      cause: `gpu/small thinks although it has think: false, in 10 calls in a row at ${new URL(server.openaiUrl).host}: Let me see.`,
    });

    thinkWith(() => '\n\n');
    const { state, spend } = await resume('off');
    expect(state).toBe('complete');
    expect(sum(spend, (row) => row.calls)).toBe(server.counts.calls);
    const calls = await collect(readTable(api, 'off', 'calls'));
    expect(new Set(calls.map(({ thinking }) => thinking))).toEqual(new Set([null]));
  });

  function strayWhen(isStray: (asked) => boolean) {
    server.script.chat = (asked) =>
      `${isStray(asked) ? 'Three.</think>' : ''}${validReply(asked, asked.seed)}`;
  }

  test('a slip that its seed always brings is drawn again, the same way in every run', async () => {
    let unlucky;
    strayWhen(({ seed }) => seed === (unlucky ??= seed));
    const { state, spend } = await play('stray', { think: false });
    await play('stray-again', { think: false });

    const [calls, again] = await Promise.all(
      ['stray', 'stray-again'].map((name) => collect(readTable(api, name, 'calls'))),
    );
    expect([state, sum(spend, (row) => row.calls)]).toEqual(['complete', calls.length + 1]);
    expect(calls.filter(({ thinking, valid }) => thinking || !valid)).toEqual([]);
    expect(again).toEqual(calls);
  });

  test.each([
    [1, 5],
    [0, 1],
  ])(
    'a prompt that always brings one at temperature %d fails its episode in %d draws',
    async (temperature, draws) => {
      let unlucky;
      strayWhen(
        ({ messages }) => JSON.stringify(messages) === (unlucky ??= JSON.stringify(messages)),
      );
      const { paused, failures, spend } = await play(`prompt-${draws}`, {
        think: false,
        temperature,
      });

      expect(paused).toBeNull();
      expect(spend.find(({ served }) => served === '(set aside)').calls).toBe(draws);
      expect(failures).toMatchObject([
        { cause: expect.stringMatching(/in every draw of one call at 127.*: Three/) },
      ]);
    },
  );

  test('a call is drawn again on another replica, also after that one has failed it', async () => {
    let met = 0;
    server.script.fault = (_, response) =>
      met++ === 0 && sendJson(response, 500, { error: 'Busy' });
    const model = { name: 'pair/small', think: false };
    const { state } = await play('pair', model, { agents: 2, rounds: 1, links: 0 }, 4);

    expect(state).toBe('complete');
    expect(thinker.counts.calls).toBeGreaterThan(0);
  });

  test('a server that begins to think late spoils no reply', async () => {
    strayWhen(() => server.counts.calls > 2);
    expect((await play('late', { think: false }, {}, 4)).paused?.code).toBe('think_ignored');

    server.reset();
    expect(await resume('late')).toMatchObject({
      state: 'complete',
      warnings: [expect.stringContaining('were set aside for a trace')],
    });
    const calls = await collect(readTable(api, 'late', 'calls'));
    expect(calls.filter(({ thinking, valid }) => thinking || !valid)).toEqual([]);
  });

  test('reasoning in tags that the prompt asks for does not, but a trace before it does', async () => {
    const model = { think: false, system: 'Reason in <thinking> tags first.' };
    const reasoned = '<thinking>Three.</thinking>{"action": 3}';
    server.script.chat = () => reasoned;
    expect((await play('prompted', model)).state).toBe('complete');

    server.script.chat = () => `Let me see.</think>${reasoned}`;
    expect((await play('doubled', model, {}, 3)).paused?.code).toBe('think_ignored');
  });

  test('no trace under true pauses the sweep, until the user insists', async () => {
    expect((await play('on', { think: true })).paused?.cause).toContain('none of 10 replies');
    expect((await resume('on', { unusable: 1 })).state).toBe('complete');
  });

  test('two levels with the same traces pause the sweep', async () => {
    thinkWith(({ seed }) => `I weigh ${seed}. `.repeat(30));
    const { paused } = await play('levels', {}, { 'model.think': ['low', 'high'] });
    expect(paused?.cause).toContain('thinks the very same under think:');
  });

  test('an axis that the server obeys runs, with one version of the model', async () => {
    thinkWith(({ seed, body: { chat_template_kwargs: told } }) =>
      told.enable_thinking ? `${told.reasoning_effort} ${seed}. `.repeat(30) : '',
    );
    const { state, spend } = await play('obeyed', {}, { 'model.think': [false, 'low', 'high'] });
    expect([state, spend.length]).toEqual(['complete', 1]);
  });
});

describe('a server that ignores the schema and answers readably', () => {
  const free = (name: string) => ({ name, omit: ['response_format'] });
  const ignored = {
    code: 'schema_ignored',
    cure: expect.stringContaining('omit: [response_format]'),
  };

  test.each([
    ['alone', ['gpu/small'], null],
    ['siblings', ['gpu/small', 'gpu/large', 'baseline/lowest'], null],
    ['both-free', [free('gpu/small'), free('other/large')], null],
    ['rivals', ['gpu/small', 'other/large'], ignored],
    ['one-free', ['gpu/small', free('gpu/small')], ignored],
  ])('pauses only where arms may differ in that: %s', async (name, model, paused) => {
    server.script.chat = (asked) =>
      asked.model === 'large' ? '{"action": 3}' : 'Here it is:\n```json\n{"action": 3}\n```';
    const changes = { seeds: 1, params: { model: undefined }, grid: { game: 'pgg', model } };
    const file = await writeSweep(space, name, 'network-games', changes);

    expect(await runSweep(api, join(space.folder, file))).toMatchObject(
      paused ? { paused } : { state: 'complete' },
    );
  });
});

test('arms of which one is refused its schema are told apart in the report', async () => {
  server.script.chat = (asked) => (asked.schema ? validReply(asked, 1) : '{"action": 3}');
  server.script.fault = ({ schema }, response) =>
    schema?.properties.action.type === 'integer' &&
    sendJson(response, 400, { error: 'Invalid schema for response_format' });
  await play('uneven', { name: 'gpu/large' }, { game: ['pgg', 'el_farol'] });

  expect((await api.report('uneven')).warnings.join()).toMatch(
    /large-v1 \(20 calls\) and as large-v1 \(sent no response_format\) \(20 calls\)/,
  );
});

test('a schema in extra is sent as written, and its order is a condition', async () => {
  const [reason, action] = [{ type: 'string' }, { type: 'integer' }];
  const schemas = [
    { reason, action },
    { action, reason },
  ].map((properties) => ({
    type: 'object',
    properties,
  }));
  const extras = schemas.map((schema) => ({
    response_format: { type: 'json_schema', json_schema: { schema } },
  }));
  const model = extras.map((extra) => ({ name: 'gpu/small', extra }));
  const changes = { seeds: 1, params: { model: undefined }, grid: { game: 'pgg', model } };
  const file = join(space.folder, await writeSweep(space, 'ordered', 'network-games', changes));
  expect((await runSweep(api, file)).state).toBe('complete');
  expect((await runSweep(api, file, { seeds: 2 })).state).toBe('complete');

  const sent = server.asked.map(({ schema }) => JSON.stringify(schema.properties));
  expect(new Set(sent)).toEqual(new Set(schemas.map((it) => JSON.stringify(it.properties))));
  expect(server.asked.flatMap(({ schema }) => Object.keys(schema))).not.toContain('x-order');
});

test("a router's provider is recorded, and the sweep is held to it", async () => {
  server.script.fault = ({ body }, response) =>
    sendJson(response, 200, {
      model: 'small-v1',
      provider: body.provider?.order[0] ?? (server.counts.calls <= 4 ? 'Groq' : 'Together'),
      choices: [{ message: { content: '{"action": 3}' } }],
    });
  const { state, spend } = await play('routed', {});

  expect([state, ...spend.map(({ served }) => served)]).toEqual(['complete', 'small-v1 via Groq']);
  expect(server.asked.at(-1).body.provider).toMatchObject({ allow_fallbacks: false });
});

test("a max_tokens above the model's context pauses the sweep, and fails no episode", async () => {
  server.script.fault = (_, response) =>
    sendJson(response, 400, { error: "This model's maximum context length is 4096 tokens." });
  expect(await play('roomy', { max_tokens: 8192 }, { links: [0, 6] })).toMatchObject({
    paused: { cause: expect.stringMatching(/^max_tokens is 8192, .* room for 4096/) },
    episodes: { failed: 0 },
  });
});

test('a silent server pauses the sweep with the setting that cures it', async () => {
  server.script.fault = () => true;
  expect((await play('silent', { name: 'hasty/small' })).paused).toMatchObject({
    cause: expect.stringContaining('was silent for 0.1 s'),
    cure: expect.stringContaining('timeout_seconds'),
  });
});

test("a new sweep is refused Ollama's /v1", async () => {
  await expect(play('cutting', { name: 'v1/small' })).rejects.toThrow(
    /silently cuts a prompt.*ollama\/NAME/,
  );
});

test("only a stored sweep may go on through Anthropic's OpenAI-compatible API", async () => {
  // With no check of its models, the address is only read.
  const config = { api: 'openai', urls: ['https://api.anthropic.com/v1'], check_models: false };
  const setup = { endpoints: new Map([['claude', config]]), env: {} };
  const needs = [{ model: 'claude/any', calls: 1, settings: [] }];

  await expect(preflight(setup, needs, { isNew: true })).rejects.toThrow('anthropic/NAME');
  expect(await preflight(setup, needs)).toEqual([expect.stringContaining('ignores schemas')]);
});
