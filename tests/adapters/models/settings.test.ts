import { callOf, chatRequest } from '../../../core/calls/call.js';
import { endpointSchema } from '../../../core/calls/endpoint.js';
import { modelParam } from '../../../core/calls/model.js';
import { isReusable } from '../../../core/calls/served.js';
import { parseInput } from '../../../core/input/parse-input.js';
import { sendJson } from '../../support/model-server.js';
import { useServer } from './client.js';

const rig = useServer();
const model = modelParam({ temperature: 0.7, max_tokens: 50 });
const requestWith = (settings: object) =>
  chatRequest(model.parse({ name: 'gpu/small', ...settings }), null, []);

async function sent(api: 'openai' | 'ollama', settings: object) {
  await rig.client(api).chat(settings);
  const { model, messages, response_format, format, ...body } = rig.server.asked.at(-1)!.body;
  return body;
}

test('a model without the optional settings makes the request of the first release', async () => {
  expect(callOf(requestWith({}), 1, '').body).toBe(
    '{"kind":"chat","model":"gpu/small","temperature":0.7,"max_tokens":50,"schema":null,"messages":[]}',
  );
  expect(await sent('openai', {})).toEqual({
    temperature: 0.7,
    top_p: 1,
    seed: 42,
    max_tokens: 50,
  });
  expect((await sent('ollama', {})).options).toEqual({
    ...{ seed: 42, temperature: 0.7, num_predict: 50, num_ctx: 8192, top_k: 0, top_p: 1 },
    ...{ repeat_penalty: 1, presence_penalty: 0, frequency_penalty: 0 },
  });
});

test("every setting is in the hash, and the order of extra's keys is not", () => {
  const hashOf = (settings: object) => callOf(requestWith(settings), 1, '').hash;
  const all = [
    ...[{}, { temperature: null }, { top_p: 1 }, { top_k: 0 }, { stop: ['x'] }, { think: false }],
    ...[{ think: 'low' }, { server_defaults: false }, { omit: ['seed'] }, { extra: { min_p: 0 } }],
    { system_role: false },
  ];

  expect(new Set(all.map(hashOf)).size).toBe(all.length);
  expect(hashOf({ extra: { a: 1, b: 2 } })).toBe(hashOf({ extra: { b: 2, a: 1 } }));
});

const SETTINGS = { temperature: null, top_p: 0.9, top_k: 20, stop: 'END', think: false };

test('an OpenAI-compatible server gets each setting under its own name', async () => {
  const extra = { min_p: 0.05, chat_template_kwargs: { style: 'terse' } };
  expect(await sent('openai', { ...SETTINGS, extra })).toEqual({
    ...{ seed: 42, max_tokens: 50, top_p: 0.9, top_k: 20, stop: 'END', min_p: 0.05 },
    chat_template_kwargs: { style: 'terse', enable_thinking: false },
    ...{ reasoning_effort: 'none', thinking: { type: 'disabled' }, reasoning: { enabled: false } },
  });
  expect(await sent('openai', { think: 'high' })).toMatchObject({ reasoning_effort: 'high' });
});

test('Ollama gets sampling values among its options, where alone it reads them', async () => {
  const extra = { min_p: 0.05, repetition_penalty: 1.2, keep_alive: -1, options: { num_keep: 4 } };
  const body = await sent('ollama', { ...SETTINGS, think: 'low', extra });

  expect(body).toMatchObject({ think: 'low', keep_alive: -1, truncate: false });
  expect(body.options).toMatchObject({
    top_p: 0.9,
    top_k: 20,
    stop: ['END'],
    min_p: 0.05,
    repeat_penalty: 1.2,
    num_keep: 4,
  });
  expect(body.options).not.toHaveProperty('temperature');
});

test('server_defaults: false gives every server the same sampling', async () => {
  const plain = { top_p: 1, top_k: 0, min_p: 0, repeat_penalty: 1 };
  const settings = { server_defaults: false };

  expect(await sent('openai', settings)).toMatchObject({ ...plain, repetition_penalty: 1 });
  expect((await sent('ollama', settings)).options).toMatchObject(plain);
  expect(
    await sent('openai', { ...settings, top_k: 5, extra: { repetition_penalty: 1.1 } }),
  ).toMatchObject({ top_k: 5, repeat_penalty: 1.1, repetition_penalty: 1.1 });
});

describe('a server that refuses fields', () => {
  beforeEach(() => {
    rig.server.script.fault = ({ body }, response) => {
      const field = ['top_k', 'min_p', 'top_p', 'reasoning_effort'].find((name) => name in body);
      return Boolean(field) && sendJson(response, 400, { error: `Unknown parameter: ${field}` });
    };
  });

  test('goes on without those that Murmur added, and each reply says so', async () => {
    const { served } = await rig.client('openai').chat({ server_defaults: false });
    expect(served).toBe('small-v1 (sent no min_p, top_k, top_p)');
  });

  test.each([{ top_p: 0.9 }, { top_k: 5 }, { think: 'low' }, { extra: { min_p: 0.1 } }])(
    'never goes on without %j, even after it went on for another call',
    async (settings) => {
      const openai = rig.client('openai');
      await openai.chat({ server_defaults: false });
      await expect(openai.chat(settings)).rejects.toMatchObject({ kind: 'lasting' });
    },
  );
});

test('a schema whose bounds are refused is sent without them, and else not at all', async () => {
  const error = "output_format.schema: for 'integer' type, property 'minimum' is not supported";
  rig.server.script.fault = ({ schema }, response) =>
    JSON.stringify(schema).includes('minimum') && sendJson(response, 400, { error });

  expect((await rig.client('openai').chat()).served).toBe('small-v1 (sent no bounds)');
  expect(rig.server.asked[1].schema?.properties).toEqual({ action: { type: 'integer' } });

  rig.server.script.fault = ({ schema }, response) => schema && sendJson(response, 400, { error });
  expect((await rig.client('openai').chat()).served).toBe(
    'small-v1 (sent no bounds, response_format)',
  );
});

test('a refused temperature is cured on its own model', async () => {
  rig.answer(400, { error: { message: "Unsupported value: 'temperature' does not support 0.7" } });
  await expect(rig.client('openai').chat()).rejects.toMatchObject({
    reason: { cure: expect.stringContaining('temperature: null') },
  });
});

test.each([
  ['one at a time', (fields) => `Unknown parameter: '${fields[0]}'.`],
  ['all at once', (fields) => `Unrecognized request arguments supplied: ${fields.join(', ')}`],
  [
    'as Google does',
    (fields) =>
      fields
        .map((it) => `Invalid JSON payload received. Unknown name "${it}": Cannot find field.`)
        .join('\n'),
  ],
])('a hosted API that refuses the neutral fields %s answers each call once', async (_, refusal) => {
  const unknown = ({ body }) =>
    ['top_k', 'min_p', 'repetition_penalty', 'repeat_penalty'].filter((field) => field in body);
  rig.server.script.fault = (asked, response) =>
    unknown(asked).length > 0 &&
    sendJson(response, 400, { error: { message: refusal(unknown(asked)) } });
  const hosted = rig.client('openai');
  const chat = () => hosted.chat({ server_defaults: false });

  const replies = await Promise.all([chat(), chat(), chat()]);
  expect(new Set(replies.map(({ served }) => served))).toEqual(
    new Set(['small-v1 (sent no min_p, repeat_penalty, repetition_penalty, top_k)']),
  );
  expect(rig.server.asked.filter((asked) => unknown(asked).length === 0)).toHaveLength(3);

  const { calls } = rig.server.counts;
  await chat();
  expect(rig.server.counts.calls).toBe(calls + 1);
});

test("a model's omit leaves out what a server refuses without naming it", async () => {
  rig.server.script.fault = ({ body }, response) =>
    ['seed', 'top_p', 'response_format'].some((field) => field in body) &&
    sendJson(response, 400, { error: 'Bad request' });

  await expect(rig.client('openai').chat()).rejects.toMatchObject({
    reason: { cure: expect.stringContaining('omit') },
  });
  const omit = ['seed', 'top_p', 'response_format'];
  expect((await rig.client('openai').chat({ omit })).served).toBe('small-v1');
});

test.each([
  ['ollama', {}, { served: 'a1' }, true],
  ['ollama', {}, { served: 'a1 (think: true)' }, false],
  ['ollama', {}, { served: 'a1', thinking: 'Hmm.' }, false],
  ['ollama', { think: 'low' }, { served: 'a1 (think: high)' }, false],
  ['ollama', { think: 'low' }, { served: 'a1 (think: low)', thinking: 'Hmm.' }, true],
  ['ollama', { think: true }, { served: 'a1' }, false],
  ['openai', {}, { served: 'm (think: false)' }, false],
  ['openai', {}, { served: 'm (sent no seed)', thinking: 'Hmm.' }, true],
  ['openai', {}, { served: 'm (sent no temperature)' }, false],
  ['openai', { unsent: ['temperature'] }, { served: 'm' }, false],
  ['openai', { unsent: ['temperature'] }, { served: 'm (sent no seed, temperature)' }, true],
])('on %s, a sweep that keeps %j may reuse the reply %j: %s', (api, kept, stored, allowed) => {
  const endpoints = new Map([['gpu', endpointSchema.parse({ api, urls: ['http://a.test'] })]]);
  const reply = { text: '', finish: 'stop', input_tokens: 1, output_tokens: 1, ...stored };
  expect(isReusable(reply, requestWith({}), endpoints, { unsent: [], ...kept })).toBe(allowed);
});

test.each([
  [{ extra: { model: 'other' } }, 'extra.model: cannot be set through extra'],
  [{ extra: { messages: [] } }, 'extra.messages: cannot be set through extra'],
  [{ extra: { options: { temperature: 1 } } }, 'set the model\'s "temperature"'],
  [{ top_k: 3, extra: { top_k: 4 } }, 'the model has its own "top_k"'],
  [{ top_p: 0.9, omit: ['top_p'] }, 'the model also sets top_p'],
  [{ think: 'hihg' }, 'did you mean "high"?'],
])('%j is refused', (settings, message) => {
  expect(() => parseInput(model, { name: 'gpu/small', ...settings })).toThrow(message);
});
