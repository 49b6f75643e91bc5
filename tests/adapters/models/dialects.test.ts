// What sets OpenAI-compatible servers apart from each other.
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { chatBody } from '../../../adapters/models/openai-request.js';
import { chatRequest } from '../../../core/calls/call.js';
import { sendEvents, sendJson } from '../../support/model-server.js';
import { KEY, useServer } from './client.js';

const rig = useServer();
const last = () => rig.server.asked.at(-1).body;
const chat = (...asked) => rig.client('openai').chat(...asked);
const from = (role: string) => (content: string) => ({ role, content });
const [system, user] = [from('system'), from('user')];

function refuse(refusal: (body) => unknown, status = 400) {
  rig.server.script.fault = ({ body }, response) => {
    const message = refusal(body);
    return Boolean(message) && sendJson(response, status, { error: { message } });
  };
}

describe('think', () => {
  const SWITCHES = ['chat_template_kwargs', 'thinking', 'reasoning', 'reasoning_effort'];
  const takeOnly = (...known: string[]) =>
    refuse((body) => {
      const unknown = SWITCHES.filter((field) => field in body && !known.includes(field));
      return unknown.length > 0 && `Unrecognized arguments: ${unknown.join(', ')}`;
    });

  test('reaches llama.cpp, DeepSeek and OpenRouter, which ignore what is not theirs', async () => {
    await chat({ think: 'low' });
    expect(last()).toMatchObject({
      chat_template_kwargs: { enable_thinking: true, reasoning_effort: 'low' },
      thinking: { type: 'enabled' },
      reasoning: { effort: 'low' },
    });
  });

  test("reaches OpenAI, which refuses the others' switches, and leaves the arms' served alike", async () => {
    takeOnly('reasoning_effort');
    for (const [think, effort] of [
      [false, 'none'],
      [true, 'medium'],
      ['high', 'high'],
    ]) {
      expect((await chat({ think })).served).toBe('small-v1');
      expect(last().reasoning_effort).toBe(effort);
    }
  });

  test.each([
    [false, []],
    ['low', ['thinking']],
  ])('of %j is never left out, on a server that takes only %j', async (think, known) => {
    takeOnly(...known);
    await expect(chat({ think })).rejects.toMatchObject({ kind: 'lasting' });
  });

  test('goes out as it did for a sweep of the first edition', async () => {
    await chat({ think: 'low', max_tokens: 4000 }, {}, { isFirstEdition: true });
    expect([...SWITCHES, 'stream'].filter((field) => field in last())).toEqual([
      'reasoning_effort',
    ]);
  });
});

test("a text's maxLength is told, and not left to a grammar that would clip it", async () => {
  const text = { type: 'string', maxLength: 40 };
  const schema = { type: 'object', properties: { say: { anyOf: [text] } } };
  rig.server.script.calls = () => [];
  await chat({}, { schema, tools: [{ name: 'post', description: '', parameters: schema }] });

  const told = { say: { anyOf: [{ type: 'string', description: 'At most 40 characters.' }] } };
  expect(last().response_format.json_schema.schema.properties).toEqual(told);
  expect(last().tools[0].function.parameters.properties).toEqual(told);
});

test('a schema that is refused is the only one that goes unsent', async () => {
  const odd = { type: 'object', properties: { odd: { type: 'string' } } };
  refuse((body) => JSON.stringify(body).includes('odd') && 'Invalid schema for response_format');
  const client = rig.client('openai');

  const served = [];
  for (const asked of [{ schema: odd }, {}, { schema: odd }])
    served.push((await client.chat({}, asked)).served);
  const without = 'small-v1 (sent no response_format)';
  expect(served).toEqual([without, 'small-v1', without]);
  expect(rig.server.asked.map(({ schema }) => Boolean(schema))).toEqual([true, false, true, false]);
});

test.each([{ server_defaults: false }, { top_k: 0 }])(
  "SGLang's top_k is off under %j",
  async (model) => {
    refuse(({ top_k }) => top_k === 0 && 'top_k must be -1 (disable) or at least 1, got 0.');
    expect((await chat(model)).served).toBe('small-v1');
    expect(last().top_k).toBe(-1);
  },
);

describe('OpenRouter', () => {
  const STRICT = { allow_fallbacks: false, require_parameters: true };
  const bodyFor = (settings) => {
    const request = chatRequest({ name: '', temperature: 1, max_tokens: 9, ...settings }, null, []);
    return chatBody(request, { model: 'small', seed: 1, unsent: [] }, true);
  };

  test('is held to one provider that takes every field, and to the whole prompt', () => {
    const body = bodyFor({ think: false });
    expect(body).toMatchObject({
      provider: { sort: 'price', ...STRICT },
      plugins: [{ id: 'context-compression', enabled: false }],
      reasoning: { enabled: false },
    });
    expect(body).not.toHaveProperty('reasoning_effort');

    const provider = { order: ['groq'] };
    expect(bodyFor({ extra: { provider } }).provider).toEqual({ ...provider, ...STRICT });
  });

  test("goes on without Murmur's own fields where no provider takes them, and says so", async () => {
    refuse((body) => 'min_p' in body && 'No endpoints found that can handle the parameters.', 404);
    const { served } = await chat({ server_defaults: false }, {}, { provider: 'Groq' });
    expect(served).toBe('small-v1 (sent no min_p, repeat_penalty, repetition_penalty, top_k)');
  });
});

test.each([
  ['max completion tokens reached before generating a valid document', 'length'],
  ['{"reason": "I thi', 'length'],
  ['{"action": "many"}', 'abandoned'],
])("Groq's failed generation %j is a reply that ended in %s", async (failed_generation, finish) => {
  rig.answer(400, { error: { code: 'json_validate_failed', failed_generation } });
  expect(await chat()).toMatchObject({ text: '', finish });
});

describe("a template's roles", () => {
  const messages = [system('Be brief.'), system('Play.'), user('One'), user('Two')];

  test('two system messages are sent as one', async () => {
    await chat({}, { messages });
    expect(last().messages).toEqual([system('Be brief.\n\nPlay.'), user('One'), user('Two')]);
  });

  test('that must alternate get neighbours joined', async () => {
    refuse((body) => body.messages.length > 2 && 'Conversation roles must alternate', 500);
    await chat({}, { messages });
    expect(last().messages).toEqual([system('Be brief.\n\nPlay.'), user('One\n\nTwo')]);
  });

  test('that lack the system pause, and system_role: false cures it', async () => {
    refuse((body) => body.messages[0].role === 'system' && 'System role not supported');
    await expect(chat({}, { messages })).rejects.toMatchObject({
      kind: 'lasting',
      isAmbiguous: false,
      reason: { cure: expect.stringContaining('system_role: false') },
    });

    await chat({ system_role: false }, { messages });
    expect(last().messages).toEqual([user('Be brief.\n\nPlay.\n\nOne\n\nTwo')]);
  });
});

test.each([
  ["This model's maximum context length is 4096 tokens. However, you requested 8204 tokens", true],
  ['max_tokens=8192 cannot be greater than max_model_len=max_total_tokens=4096.', true],
  ['`max_completion_tokens` must be less than or equal to `4096`', true],
  ['max_tokens is too large: 8192. This model supports at most 4096 completion tokens', true],
  ['max_tokens: 8192 > 4096, which is the maximum allowed number of output tokens', true],
  ["This model's maximum context length is 16384 tokens. However, you requested 20000", false],
])('with max_tokens of 8192, %j blames the cap: %s', async (message, blames) => {
  refuse(() => message);
  await expect(chat({ max_tokens: 8192 })).rejects.toMatchObject(
    blames ? { kind: 'lasting', reason: { code: 'max_tokens_too_high' } } : { kind: 'episode' },
  );
});

test.each([
  [{ prompt_tokens_details: { cached_tokens: 80, cache_write_tokens: 10 } }, [80, 10]],
  [{ prompt_cache_hit_tokens: 64 }, [64, undefined]],
  [{ prompt_tokens_details: { cached_tokens: 80 }, cache_creation_input_tokens: 10 }, [80, 10]],
  [{ prompt_tokens_details: null }, [undefined, undefined]],
  [{ prompt_tokens_details: { cached_tokens: 101 } }, [undefined, undefined]],
])('of 100 tokens in, %j has these read from the cache and written: %j', async (more, counts) => {
  const usage = { prompt_tokens: 100, completion_tokens: 1, ...more };
  rig.answer(200, { choices: [{ message: { content: '3' } }], usage });
  const reply = await chat();
  expect([reply.input_tokens, reply.cached_tokens, reply.cache_write_tokens]).toEqual([
    100,
    ...counts,
  ]);
});

describe('a long reply', () => {
  const chunk = (delta: object, finish_reason = null) => ({
    model: 'small-v1',
    choices: [{ index: 0, delta, finish_reason }],
  });
  const END = [
    chunk({}, 'stop'),
    { choices: [], usage: { prompt_tokens: 9, completion_tokens: 4 } },
  ];

  function stream(events: object[], gap = 0) {
    rig.server.script.fault = (_, response) => sendEvents(response, events, gap);
    return rig.client('openai', { timeout_seconds: 0.5 }).chat();
  }

  test('streams past the deadline, with its trace and counts, and without the key', async () => {
    const pieces = [
      ...['Hm', 'm.'].map((reasoning_content) => chunk({ content: null, reasoning_content })),
      ...['It is ', KEY.slice(0, 9), KEY.slice(9)].map((content) => chunk({ content })),
    ];
    expect(await stream([...pieces, ...END], 100)).toEqual({
      ...{ text: 'It is [key]', thinking: 'Hmm.', finish: 'stop', served: 'small-v1' },
      ...{ input_tokens: 9, output_tokens: 4 },
    });
    expect(last()).toMatchObject({ stream: true, stream_options: { include_usage: true } });
  });

  test.each([
    [
      'numbered',
      [
        { index: 0, id: 'a', function: { name: 'add', arguments: '{"x"' } },
        { index: 1, id: 'b', function: { name: 'add', arguments: '' } },
        { index: 0, function: { arguments: ':1}' } },
        { index: 1, function: { arguments: '{}' } },
      ],
    ],
    [
      'whole and unnumbered',
      [
        { id: 'a', function: { name: 'add', arguments: '{"x":1}' } },
        { id: 'b', function: { name: 'add', arguments: '{}' } },
      ],
    ],
  ])('has the calls whose pieces are %s', async (_, pieces) => {
    const { calls } = await stream([...pieces.map((it) => chunk({ tool_calls: [it] })), ...END]);
    expect(calls).toEqual([
      { id: 'a', name: 'add', arguments: '{"x":1}' },
      { id: 'b', name: 'add', arguments: '{}' },
    ]);
  });

  test("keeps Mistral's thinking apart from its text", async () => {
    const thinking = (text) => [{ type: 'thinking', thinking: [{ type: 'text', text }] }];
    const contents = ['', thinking('Hm'), thinking('m.'), 'Ye', 's'];
    const reply = await stream([...contents.map((content) => chunk({ content })), ...END]);
    expect([reply.thinking, reply.text]).toEqual(['Hmm.', 'Yes']);
  });

  test.each([
    [[], 'malformed_reply'],
    [[{ error: { code: 503 } }], 'server_error'],
  ])('that ends in %j is no reply', async (ending, code) => {
    await expect(stream([chunk({ content: '3' }), ...ending])).rejects.toMatchObject({
      reason: { code },
    });
  });

  test('is asked for whole where streams are refused', async () => {
    refuse((body) => body.stream && 'response_format does not support streaming');
    expect((await chat({ max_tokens: 4000 })).served).toBe('small-v1');
  });

  test("is joined from Ollama's lines", async () => {
    const lines = [
      { message: { content: '', thinking: 'Hmm.' }, done: false },
      ...['Ye', 's'].map((content) => ({ message: { content }, done: false })),
      { message: { content: '' }, done: true, prompt_eval_count: 9, eval_count: 4 },
    ];
    rig.server.script.fault = (_, response) => {
      response.writeHead(200, { 'content-type': 'application/x-ndjson' });
      return Boolean(response.end(lines.map((line) => `${JSON.stringify(line)}\n`).join('')));
    };
    expect(await rig.client('ollama').chat({ max_tokens: 4000 })).toMatchObject({
      ...{ text: 'Yes', thinking: 'Hmm.', finish: 'stop', output_tokens: 4 },
    });
    expect(last().stream).toBe(true);
  });
});

test('a redirect is named, and not followed', async () => {
  const location = `${rig.server.openaiUrl}/moved?key=${KEY}`;
  rig.answer(308, '', { location });
  await expect(chat()).rejects.toMatchObject({
    kind: 'lasting',
    message: expect.stringMatching(/308, a redirect to http:.*\/v1\/moved\?key=\[key\]$/),
    reason: { cure: expect.stringContaining('urls') },
  });
  expect(rig.server.counts.calls).toBe(1);
});

test.each([
  ['gzip', gzipSync],
  ['br', brotliCompressSync],
])('a body in %s is read', async (encoding, pack) => {
  const body = pack(JSON.stringify({ choices: [{ message: { content: '3' } }] }));
  rig.server.script.fault = (_, response) =>
    Boolean(response.writeHead(200, { 'content-encoding': encoding }).end(body));
  expect((await chat()).text).toBe('3');
});
