// Anthropic's Messages API and OpenAI's Responses API. The scripted answers follow the SDKs' types.
import { isListedAs } from '../../../adapters/models/server.js';
import { loadConfig } from '../../../services/setup/config.js';
import { sendEvents, sendJson } from '../../support/model-server.js';
import { workspace } from '../../support/murmur.js';
import { KEY, schema, useServer } from './client.js';

const rig = useServer();
const last = () => rig.server.asked.at(-1);
const CACHED = { cache_control: { type: 'ephemeral' } };
const user = (content: string) => ({ role: 'user', content });
const tools = [{ name: 'add', description: 'Adds.', parameters: { type: 'object' } }];

function messageEvents(blocks, stop_reason = 'end_turn', usage = {}) {
  const message = { model: 'small-v1', role: 'assistant', content: [] };
  const deltasOf = ({ text, thinking, signature, json }) => [
    ...[...(text ?? '')].map((text) => ({ type: 'text_delta', text })),
    ...(signature ? [{ type: 'thinking_delta', thinking }] : []),
    ...(signature ? [{ type: 'signature_delta', signature }] : []),
    ...(json ? [{ type: 'input_json_delta', partial_json: json }] : []),
  ];
  const emptied = ({ type, id, name }) =>
    type === 'tool_use' ? { type, id, name, input: {} } : { type, [type]: '' };

  return [
    { type: 'message_start', message: { ...message, usage: { input_tokens: 7, ...usage } } },
    ...blocks.flatMap((block, index) => [
      { type: 'content_block_start', index, content_block: emptied(block) },
      ...deltasOf(block).map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 3, ...usage } },
    { type: 'message_stop' },
  ];
}

function responseEvents(output, more = {}) {
  const usage = { input_tokens: 7, output_tokens: 3 };
  const response = { model: 'small-v1', status: 'completed', error: null, output, usage, ...more };
  return [
    { type: 'response.created', response: { status: 'in_progress', output: [] } },
    ...[1, 2, 3, 4, 5].map(() => ({ type: 'response.output_text.delta', delta: '.' })),
    { type: `response.${response.status}`, response },
  ];
}

const said = (text: string) => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text }],
});
const SAYING = {
  anthropic: (text: string) => messageEvents([{ type: 'text', text }]),
  responses: (text: string) => responseEvents([said(text)]),
};

/** Streams these events, unless `refusal` has a message for the body. */
function serve(events: object[], refusal: (body) => unknown = () => false, gap = 0) {
  rig.server.script.fault = ({ body }, response) => {
    const message = refusal(body);
    return message
      ? sendJson(response, 400, { error: { type: 'invalid_request_error', message } })
      : sendEvents(response, events, gap);
  };
}

describe.each(['anthropic', 'responses'] as const)('%s', (api) => {
  test("gives the reply, with the endpoint's key and no header from the SDK's variables", async () => {
    const env = { OPENAI_CUSTOM_HEADERS: 'X-Team: a', ANTHROPIC_CUSTOM_HEADERS: 'X-Team: a' };
    Object.assign(process.env, env);
    serve(SAYING[api](`You sent ${KEY}\0`));
    const reply = await rig
      .client(api)
      .chat()
      .finally(() => Object.keys(env).forEach((name) => delete process.env[name]));

    expect(reply).toEqual({
      text: 'You sent [key]\uFFFD',
      finish: 'stop',
      input_tokens: 7,
      output_tokens: 3,
      served: 'small-v1 (sent no seed)',
    });
    expect(last().url).toBe(api === 'anthropic' ? '/v1/messages' : '/v1/responses');
    expect(last().headers.authorization).toBe(`Bearer ${KEY}`);
    expect(last().headers).not.toHaveProperty('x-team');
  });

  test('lists its models', async () => {
    expect((await rig.client(api).models()).names).toEqual(rig.server.script.models);
  });

  test.each([
    [401, { message: `bad key ${KEY}` }, 'bad_key'],
    [400, { message: 'Your credit balance is too low' }, 'no_credit'],
    [429, { type: 'rate_limit_error' }, 'rate_limited'],
    [529, { type: 'overloaded_error', message: 'timed out' }, 'server_error'],
    [400, { message: 'prompt is too long: 210000 tokens > 200000 maximum' }, 'context_exceeded'],
  ])('%i %j is %s, after one request', async (status, error, code) => {
    rig.answer(status, { error });
    const fault = await rig
      .client(api)
      .chat()
      .catch((thrown) => thrown);

    expect(fault.reason.code).toBe(code);
    expect(fault.message).not.toContain(KEY);
    expect(rig.server.counts.calls).toBe(1);
  });

  test('a stream that ends early or in an error is no reply', async () => {
    const begun = SAYING[api]('Yes').slice(0, -1);
    serve(begun);
    await expect(rig.client(api).chat()).rejects.toMatchObject({
      reason: { code: 'malformed_reply' },
    });

    const error = { code: 'rate_limit_exceeded' };
    serve([...begun, api === 'anthropic' ? { type: 'error', error } : { type: 'error', ...error }]);
    await expect(rig.client(api).chat()).rejects.toMatchObject({
      reason: { code: 'rate_limited' },
    });
  });

  test('a reply may take longer than the deadline, and a silence may not', async () => {
    const client = rig.client(api, { timeout_seconds: 0.5 });
    serve(SAYING[api]('Yes'), undefined, 100);
    expect((await client.chat()).text).toBe('Yes');

    serve(SAYING[api]('Yes').slice(0, 1), undefined, 900);
    await expect(client.chat()).rejects.toMatchObject({ reason: { code: 'timeout' } });
  });

  test('goes without a schema that is refused, and the reply says so', async () => {
    serve(
      SAYING[api]('3'),
      (body) =>
        (body.output_config && 'output_config.format.schema: Recursive') ||
        (body.text && "Invalid schema for response_format 'reply'"),
    );
    expect((await rig.client(api).chat()).served).toBe('small-v1 (sent no response_format, seed)');
  });
});

describe("Anthropic's API", () => {
  const claude = (settings = {}) => rig.client('anthropic', settings);
  beforeEach(() => serve(SAYING.anthropic('3')));

  test('is sent the schema, and cache markers wherever the next prompt may part', async () => {
    const system = ['Be brief.', 'Play.'].map((content) => ({ role: 'system', content }));
    const messages = [...system, user('One'), user('Two'), user('Act.')];
    const model = { temperature: null, server_defaults: false, stop: 'END', think: 'low' };
    await claude({ service_tier: 'default' }).chat(model, { messages });

    const action = { type: 'integer', description: '{minimum: 0}' };
    const sent = { type: 'object', properties: { action }, additionalProperties: false };
    expect(last().body).toEqual({
      ...{ model: 'small', max_tokens: 50, stream: true, service_tier: 'standard_only' },
      stop_sequences: ['END'],
      thinking: { type: 'adaptive', display: 'summarized' },
      output_config: { effort: 'low', format: { type: 'json_schema', schema: sent } },
      system: [{ type: 'text', text: 'Be brief.\n\nPlay.', ...CACHED }],
      messages: [
        { role: 'user', content: [{ type: 'text', text: 'One' }] },
        { role: 'user', content: [{ type: 'text', text: 'Two', ...CACHED }] },
        { role: 'user', content: [{ type: 'text', text: 'Act.', ...CACHED }] },
      ],
    });
    expect(last().headers['anthropic-version']).toBe('2026-10-21');
  });

  test('is asked for the version that has a temperature, when the model has one', async () => {
    await claude().chat({ think: false });
    expect(last().body).toMatchObject({ temperature: 0.7, thinking: { type: 'disabled' } });
    expect(last().headers['anthropic-version']).toBe('2023-06-01');

    serve([], () => '`temperature` is deprecated for this model.');
    await expect(claude().chat()).rejects.toMatchObject({
      kind: 'lasting',
      reason: { cure: expect.stringContaining('temperature: null') },
    });
  });

  test('has a temperature blamed, and not the thinking that it may not go with', async () => {
    serve([], ({ thinking }) =>
      thinking.type === 'adaptive'
        ? '`temperature` may only be set to 1 when thinking is enabled or in adaptive mode.'
        : '`max_tokens` must be greater than `thinking.budget_tokens`.',
    );
    await expect(claude().chat({ think: true })).rejects.toMatchObject({
      reason: { cure: expect.stringContaining('temperature: null') },
    });
  });

  test('is not sent a mapping that is closed to every key', async () => {
    const open = { type: 'object', additionalProperties: { type: 'integer' } };
    await claude().chat({}, { schema: open });
    expect(last().body.output_config.format.schema).toEqual(open);
  });

  test('has what the cache read and wrote counted as input', async () => {
    const usage = { cache_read_input_tokens: 900, cache_creation_input_tokens: 50 };
    serve(messageEvents([{ type: 'text', text: '3' }], 'end_turn', usage));
    expect(await claude().chat()).toMatchObject({
      input_tokens: 957,
      cached_tokens: 900,
      cache_write_tokens: 50,
    });
  });

  test('gives an older model a budget for each level', async () => {
    serve(
      SAYING.anthropic('3'),
      ({ thinking }) => thinking.type === 'adaptive' && 'adaptive thinking is not supported',
    );
    const client = claude();
    for (const think of ['low', 'high']) await client.chat({ think });

    const budgets = rig.server.asked.map(({ body }) => body.thinking.budget_tokens);
    expect(budgets).toEqual([undefined, 1024, 16_384]);
    expect(last().body.output_config).not.toHaveProperty('effort');
  });

  const thought = { type: 'thinking', thinking: 'Add them.', signature: 'signed' };
  const use = { type: 'tool_use', id: 'toolu_1', name: 'add' };

  test('gets a turn back with its signature, unless that no longer holds', async () => {
    serve(messageEvents([thought, { ...use, json: '{"a": 1}' }], 'tool_use'));
    const { calls, native, thinking } = await claude().chat({}, { tools });
    expect(last().body.tools).toEqual([
      { name: 'add', description: 'Adds.', input_schema: { type: 'object' } },
    ]);
    expect(calls).toEqual([{ id: 'toolu_1', name: 'add', arguments: '{"a":1}' }]);
    expect(thinking).toBe('Add them.');

    const messages = [
      user('Go.'),
      { role: 'assistant', content: '', calls, native },
      { role: 'tool', content: '2', tool: calls[0] },
    ];
    serve(
      SAYING.anthropic('2'),
      (body) =>
        !body.tools &&
        JSON.stringify(body).includes('signed') &&
        'messages.1.content.0: Invalid `signature` in `thinking` block.',
    );
    const client = claude();
    const { served } = await client.chat({}, { messages });
    expect(served).toBe('small-v1 (sent no earlier thinking, seed)');

    await client.chat({}, { messages: [...messages, user('And?')], tools });
    expect(last().body.messages.slice(1, 3)).toEqual([
      { role: 'assistant', content: [thought, { ...use, input: { a: 1 } }] },
      {
        role: 'user',
        content: [{ type: 'tool_result', tool_use_id: 'toolu_1', content: '2', ...CACHED }],
      },
    ]);
  });

  test.each([
    ['max_tokens', 'length'],
    ['refusal', 'refusal'],
    ['schema_enforcement_failed', 'abandoned'],
  ])('runs no tool of a reply that ended in %s', async (reason, finish) => {
    serve(messageEvents([{ ...use, json: '{"a": 1, "b": "x' }], reason, { output_tokens: 50 }));
    const reply = await claude().chat({}, { tools });
    expect([reply.finish, reply.calls]).toEqual([finish, undefined]);
  });

  test('lists a model under its date', () => {
    expect(isListedAs('claude-haiku-4-5', 'claude-haiku-4-5-20251001')).toBe(true);
    expect(isListedAs('claude-haiku-4', 'claude-haiku-4-5-20251001')).toBe(false);
  });
});

describe('the Responses API', () => {
  const gpt = (settings = {}) => rig.client('responses', settings);
  beforeEach(() => serve(SAYING.responses('3')));

  test('is sent the schema, the tier and cache markers, and nothing that it lacks', async () => {
    const model = { temperature: null, server_defaults: false, think: false };
    await gpt({ service_tier: 'flex' }).chat(model);

    const part = { type: 'input_text', text: 'Hi', prompt_cache_breakpoint: { mode: 'explicit' } };
    expect(last().body).toEqual({
      ...{ model: 'small', max_output_tokens: 50, stream: true, store: false },
      service_tier: 'flex',
      reasoning: { effort: 'none' },
      text: { format: { type: 'json_schema', name: 'reply', strict: true, schema } },
      input: [{ type: 'message', role: 'user', content: [part] }],
      prompt_cache_key: expect.any(String),
    });
  });

  test('goes on without the markers and summaries that a model or an account lacks', async () => {
    serve(
      SAYING.responses('3'),
      ({ input, reasoning }) =>
        (input[0].content[0].prompt_cache_breakpoint &&
          'prompt_cache_breakpoint is not supported') ||
        (reasoning.summary &&
          'Your organization must be verified to generate reasoning summaries.'),
    );
    expect((await gpt().chat({ think: 'high' })).served).toBe('small-v1 (sent no seed)');
    expect(last().body.reasoning).toEqual({ effort: 'high' });
  });

  test('gets its reasoning items back with the result of a call', async () => {
    const summary = [{ type: 'summary_text', text: 'Add them.' }];
    const output = [
      { type: 'reasoning', id: 'rs_1', summary, encrypted_content: 'sealed' },
      { type: 'function_call', id: 'fc_1', call_id: 'call_a', name: 'add', arguments: '{"a":1}' },
    ];
    serve(responseEvents(output));
    const { calls, native, thinking } = await gpt().chat({}, { tools });
    expect(calls).toEqual([{ id: 'call_a', name: 'add', arguments: '{"a":1}' }]);
    expect(thinking).toBe('Add them.');
    expect(last().body).toMatchObject({
      tools: [{ type: 'function', name: 'add', strict: false }],
      include: ['reasoning.encrypted_content'],
    });

    const messages = [
      user('Go.'),
      { role: 'assistant', content: '', calls, native },
      { role: 'tool', content: '2', tool: calls[0] },
    ];
    await gpt().chat({}, { messages, tools });
    expect(last().body.input.slice(1)).toEqual([
      ...output,
      { type: 'function_call_output', call_id: 'call_a', output: '2' },
    ]);
  });

  const usage = { input_tokens: 1000, output_tokens: 50 };
  const incomplete = (reason) => ({ status: 'incomplete', incomplete_details: { reason }, usage });

  test.each([
    [incomplete('max_output_tokens'), { finish: 'length' }],
    [incomplete('content_filter'), { finish: 'content_filter' }],
    [{ usage }, { finish: 'length' }],
    [
      { output: [{ type: 'message', content: [{ type: 'refusal', refusal: 'No.' }] }] },
      { finish: 'refusal', text: 'No.' },
    ],
    [
      { usage: { ...usage, input_tokens_details: { cached_tokens: 900, cache_write_tokens: 60 } } },
      { input_tokens: 1000, cached_tokens: 900, cache_write_tokens: 60 },
    ],
    [
      { usage: { ...usage, output_tokens_details: { reasoning_tokens: 40 } } },
      { thinking: '[40 tokens that the server does not show]' },
    ],
  ])('a response with %j is the reply %j', async (more, reply) => {
    serve(responseEvents([said('3')], more));
    expect(await gpt().chat()).toMatchObject(reply);
  });

  test('has commentary read only where there is no final answer', async () => {
    const draft = { ...said('{"action": 1}'), phase: 'commentary' };
    serve(responseEvents([draft, { ...said('{"action": 3}'), phase: 'final_answer' }]));
    expect((await gpt().chat()).text).toBe('{"action": 3}');

    serve(responseEvents([draft]));
    expect((await gpt().chat()).text).toBe('{"action": 1}');
  });

  test('has reasoning that is counted a step short of the cap taken as cut, and no shorter', async () => {
    function cutAt(output_tokens: number) {
      const output_tokens_details = { reasoning_tokens: output_tokens };
      const counts = { ...usage, output_tokens, output_tokens_details };
      serve(responseEvents([], { ...incomplete('max_output_tokens'), usage: counts }));
      return gpt().chat({ max_tokens: 300 });
    }
    expect(await cutAt(256)).toMatchObject({ finish: 'length', output_tokens: 256 });
    await expect(cutAt(128)).rejects.toMatchObject({ reason: { code: 'context_exceeded' } });
  });

  test.each(['invalid_prompt', 'bio_policy'])('a failure with %s is its fault', async (code) => {
    serve(responseEvents([], { status: 'failed', error: { code } }));
    await expect(gpt().chat()).rejects.toMatchObject({ reason: { code: 'prompt_refused' } });
  });

  test('has a text ended at the first stop', async () => {
    serve(SAYING.responses('One. Two! Three'));
    expect((await gpt().chat({ stop: ['!', '.'] })).text).toBe('One');
  });
});

describe('the built-in endpoints, which are not called here', () => {
  async function endpointsWith(endpoints = {}, env = {}) {
    const space = await workspace({ endpoints }, env);
    const config = await loadConfig(space.env).finally(space.close);
    return Object.fromEntries(config.endpoints);
  }

  test("have each maker's own API", async () => {
    expect(await endpointsWith({ openai: { service_tier: 'flex' } })).toMatchObject({
      openai: { api: 'responses', urls: ['https://api.openai.com/v1'], timeout_seconds: 900 },
      anthropic: {
        api: 'anthropic',
        urls: ['https://api.anthropic.com'],
        key_env: 'ANTHROPIC_API_KEY',
      },
    });
  });

  test.each([
    [{}, { OPENAI_BASE_URL: 'http://127.0.0.1:1/v1' }],
    [{ openai: { urls: ['http://127.0.0.1:1/v1'] } }, {}],
    [{ openai: { api: 'openai' } }, {}],
  ])('keep chat completions with %j and %j', async (endpoints, env) => {
    expect((await endpointsWith(endpoints, env)).openai.api).toBe('openai');
  });

  test('are refused a tier that their API lacks', async () => {
    await expect(endpointsWith({ anthropic: { service_tier: 'flex' } })).rejects.toThrow(
      'endpoints.anthropic.service_tier: api: anthropic has no tier "flex"',
    );
  });
});
