import { sendJson, type ModelServer } from '../../support/model-server.js';
import { KEY, schema, useServer } from './client.js';

const rig = useServer();
const { client, answer } = rig;

let server: ModelServer;
beforeAll(() => void (server = rig.server));

describe.each(['openai', 'ollama'] as const)('%s', (api) => {
  test('sends the key, the seed and the schema, and records what served the reply', async () => {
    server.script.chat = () => 'a\0b\ud800c';

    expect(await client(api).chat()).toEqual({
      text: 'a\uFFFDb\uFFFDc',
      finish: 'stop',
      input_tokens: 1,
      output_tokens: 2,
      served: 'small-v1',
    });
    expect(server.asked).toMatchObject([
      { seed: 42, schema, headers: { authorization: `Bearer ${KEY}` } },
    ]);
  });

  test.each([
    'The model produced output that does not match the expected peg-native format',
    'Failed to parse input at pos 41: </tool_call> Check its grammar.',
    'error parsing tool call: raw=\'{"text": "roles must alternate\', err=unexpected end of JSON input',
  ])('a generation that the server cannot parse is an empty reply: %s', async (message) => {
    answer(500, { error: { code: 500, message, type: 'server_error' } });
    expect(await client(api).chat()).toMatchObject({ text: '', finish: 'abandoned' });
  });

  test.each([
    [401, { error: `bad key ${KEY}` }, 'lasting', 'bad_key'],
    [404, { error: 'no such model' }, 'lasting', 'no_such_model'],
    [429, { error: { type: 'insufficient_quota', code: null } }, 'lasting', 'no_credit'],
    [429, [{ error: { message: 'slow down' } }], 'passing', 'rate_limited'],
    [503, 'timed out upstream', 'passing', 'server_error'],
    [500, { error: 'invalid JSON schema in format' }, 'lasting', 'model_cannot_run'],
    [400, { error: { type: 'exceed_context_size_error' } }, 'episode', 'context_exceeded'],
    [400, { error: { message: "Unsupported value: 'temperature'" } }, 'lasting', 'request_refused'],
    [200, { error: { code: 402, message: 'Your balance is empty' } }, 'lasting', 'no_credit'],
    [
      200,
      { error: { code: 429 }, choices: [{ message: { content: null } }] },
      'passing',
      'rate_limited',
    ],
    [
      200,
      { choices: [{ error: { code: '502' }, message: { content: '' } }] },
      'passing',
      'server_error',
    ],
    [200, { error: { type: 'rate_limit_error' } }, 'passing', 'rate_limited'],
    [200, { error: 'the runner has stopped' }, 'passing', 'server_error'],
    [
      200,
      { error: { code: 400, message: 'maximum context length is 800' } },
      'episode',
      'context_exceeded',
    ],
    [
      403,
      { error: { message: 'Your input was flagged for "violence"' } },
      'episode',
      'prompt_refused',
    ],
    [
      400,
      { message: 'Input length (900 tokens) exceeds the maximum allowed length' },
      'episode',
      'context_exceeded',
    ],
    [
      429,
      { error: { message: 'Request too large for it on tokens per min (TPM)' } },
      'episode',
      'request_too_large',
    ],
    [
      500,
      { error: { message: 'input (700 tokens) is too large to process' } },
      'episode',
      'batch_exceeded',
    ],
    [200, {}, 'passing', 'malformed_reply'],
    [200, null, 'passing', 'malformed_reply'],
  ])('%i %j is a %s fault, %s, after one request', async (status, body, kind, code) => {
    answer(status, body);
    const fault = await client(api)
      .chat()
      .catch((error) => error);

    expect(fault).toMatchObject({ kind, reason: { code } });
    expect(JSON.stringify(fault.reason)).not.toContain(KEY);
    expect(server.counts.calls).toBe(1);
  });

  test("a fault quotes the server's own message", async () => {
    for (const status of [200, 400, 402, 503]) {
      answer(status, { error: { code: status === 200 ? 402 : status, message: 'Try on Monday' } });
      await expect(client(api).chat()).rejects.toThrow('Try on Monday');
    }
    answer(200, { detail: 'Try on Monday' });
    await expect(client(api).chat()).rejects.toThrow('Try on Monday');
  });

  test('a text beyond the window is embedded in parts, as their mean, and is counted', async () => {
    const [east, north] = ['east '.repeat(30), 'north '.repeat(24)];
    server.script.embed = (text) => (text.includes('north') ? [0, 7] : [2, 0]);
    server.script.fault = ({ texts }, response) =>
      texts!.some((text) => text.length > 200) &&
      sendJson(response, 400, { error: 'the input length exceeds the context length' });

    expect(await client(api).embed('east', `${east.slice(0, 145)}${north}`)).toMatchObject({
      vectors: [
        [2, 0],
        [expect.closeTo(Math.SQRT1_2, 12), expect.closeTo(Math.SQRT1_2, 12)],
      ],
      split: 1,
    });
    expect(await client(api).embed('east', north)).not.toHaveProperty('split');

    answer(400, { error: 'the input length exceeds the context length' });
    await expect(client(api).embed(east)).rejects.toMatchObject({ kind: 'episode' });
  });

  test('a call has a deadline, and a reply a size', async () => {
    server.script.fault = (_, response) => response.writeHead(200).write('{') || true;
    await expect(client(api, { timeout_seconds: 0.3 }).chat()).rejects.toMatchObject({
      reason: { code: 'timeout' },
    });

    server.reset();
    for (const size of [300_000, 10_000_000]) {
      server.script.chat = () => 'x'.repeat(size);
      await expect(client(api).chat()).rejects.toMatchObject({
        reason: { code: 'oversized_reply' },
      });
    }
  });

  test('an embedding is one whole vector per text', async () => {
    server.script.embed = (text) => [1, text.length];
    expect((await client(api).embed('a', 'bcd')).vectors).toEqual([
      [1, 1],
      [1, 3],
    ]);

    server.script.embed = (text) => [...text].map(() => 1);
    await expect(client(api).embed('a', 'bcd')).rejects.toMatchObject({ kind: 'passing' });
  });
});

test.each([
  [{ 'retry-after': '7' }, 7],
  [{ 'retry-after-ms': '2000', 'retry-after': '9' }, 2],
  [{ 'retry-after': 'soon' }, 0],
])('%j asks for a wait of %i s', async (headers, seconds) => {
  answer(429, {}, headers);
  await expect(client('openai').chat()).rejects.toMatchObject({ retryAfter: seconds * 1000 });
});

test('Retry-After may be a date', async () => {
  answer(503, {}, { 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() });
  const { retryAfter } = await client('openai')
    .chat()
    .catch((error) => error);
  expect(Math.round(retryAfter / 60_000)).toBe(60);
});

describe('Ollama', () => {
  test('is told never to cut a prompt, and is given its context', async () => {
    await client('ollama', { context_tokens: 2048 }).chat();
    expect(server.asked[0].body).toMatchObject({
      truncate: false,
      shift: false,
      options: { num_ctx: 2048, num_predict: 50 },
    });
  });

  test('a window that filled mid-reply fails the episode, and the token cap does not', async () => {
    const reply = { message: { content: '{' }, done: true, done_reason: 'length' };

    answer(200, { ...reply, eval_count: 12 });
    await expect(client('ollama').chat()).rejects.toMatchObject({ kind: 'episode' });
    answer(200, { ...reply, eval_count: 50 });
    expect(await client('ollama').chat()).toMatchObject({ finish: 'length', input_tokens: null });
  });

  test('a model that was pulled a moment ago is recorded by its digest', async () => {
    const ollama = client('ollama');
    server.script.models = ['encoder'];
    await ollama.embed('a');

    server.reset();
    expect((await ollama.chat()).served).toBe('small-v1');
  });

  test('a generation that it gave up on is marked so', async () => {
    answer(200, { message: { content: '1111' }, done: false });
    expect((await client('ollama').chat()).finish).toBe('abandoned');
  });
});

describe('an OpenAI-compatible server', () => {
  test('is not sent again a field that it refused, and the reply says so', async () => {
    server.script.fault = ({ body }, response) => {
      if ('seed' in body)
        return sendJson(response, 400, [{ error: { message: 'Unknown name "seed"' } }]);
      return (
        'max_tokens' in body &&
        sendJson(response, 400, { error: { message: "Use 'max_completion_tokens' instead." } })
      );
    };
    const openai = client('openai');

    expect((await openai.chat()).served).toBe('small-v1 (sent no seed)');
    await openai.chat();
    expect(server.counts.calls).toBe(4);
    expect(server.asked[3].body).toMatchObject({ max_completion_tokens: 50, temperature: 0.7 });
  });

  test.each([
    [
      { message: { content: null }, finish_reason: 'length' },
      { text: '', finish: 'length' },
    ],
    [{ message: { content: null, refusal: 'No.' } }, { text: 'No.', finish: 'refusal' }],
    [{ message: { content: '3', reasoning_content: 'Or 4?' } }, { text: '3', thinking: 'Or 4?' }],
    [
      {
        message: {
          content: [
            { type: 'thinking', thinking: [{ type: 'text', text: 'Or 4?' }] },
            { type: 'text', text: '{"action":' },
            { type: 'text', text: ' 3}' },
          ],
        },
      },
      { text: '{"action": 3}', thinking: 'Or 4?' },
    ],
    [
      { finish_reason: 'content_filter: RECITATION' },
      { text: '', finish: 'content_filter: RECITATION' },
    ],
    [{ message: { content: '3' }, finish_reason: 'MAX_TOKENS' }, { finish: 'length' }],
    [{ message: { content: '3' }, error: null }, { text: '3' }],
  ])('%j is a reply, with unknown usage as null', async (choice, reply) => {
    answer(200, { choices: [choice] });
    expect(await client('openai').chat()).toMatchObject({
      ...reply,
      input_tokens: null,
      output_tokens: null,
    });
  });

  test('that answers 400 when thinking took the whole cap has given a cut reply', async () => {
    answer(400, {
      error: { message: 'Could not finish: max_tokens or model output limit was reached.' },
    });
    expect(await client('openai').chat()).toMatchObject({
      text: '',
      finish: 'length',
      output_tokens: 50,
    });
  });

  test('that stops far short of the cap has a full context', async () => {
    const choices = [{ message: { content: 'I' }, finish_reason: 'length' }];
    const after = (completion_tokens: number) => {
      answer(200, { choices, usage: { prompt_tokens: 500, completion_tokens } });
      return client('openai').chat({ max_tokens: 256 });
    };

    await expect(after(9)).rejects.toMatchObject({
      kind: 'episode',
      reason: { code: 'context_exceeded' },
    });
    expect((await after(256)).finish).toBe('length');
    expect((await after(253)).finish).toBe('length');
  });

  test('that counts 0 tokens has given no counts', async () => {
    const usage = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };
    answer(200, { choices: [{ message: { content: '3' } }], usage });
    expect(await client('openai').chat()).toMatchObject({
      input_tokens: null,
      output_tokens: null,
    });
  });

  test('is still sent a field that it merely quoted from a prompt that it refused', async () => {
    const openai = client('openai');
    answer(400, { error: 'will not discuss "a seed of doubt"' });
    await expect(openai.chat()).rejects.toMatchObject({ isAmbiguous: true });

    server.reset();
    expect((await openai.chat()).served).toBe('small-v1');
    expect(server.asked[0].seed).toBe(42);
  });

  test('that bills thinking in the total alone has it counted as output', async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 2, total_tokens: 112 };
    answer(200, { choices: [{ message: { content: '3' } }], usage });
    expect((await client('openai').chat()).output_tokens).toBe(102);
  });
});
