// llama.cpp also speaks Anthropic's Messages API and OpenAI's Responses API.
import { join } from 'node:path';
import { sourcePython } from '../../scripts/stack/source-python.js';
import { connect } from '../../services/client/connect.js';
import { readTable } from '../../services/client/read-table.js';
import { runSweep } from '../../services/client/run-sweep.js';
import { python } from '../python/episodes.js';
import { startLlamaCpp, TEMPLATE_WITH_TOOLS } from '../support/llama-cpp.js';
import { collect, workspace } from '../support/murmur.js';

const CHAT = 'smollm2:135m';

let space, llama, api;

beforeAll(async () => {
  space = await workspace();
  const template = await space.write('tools.jinja', TEMPLATE_WITH_TOOLS);
  llama = await startLlamaCpp(
    { ollama: `${process.env.OLLAMA_HOST}`, model: CHAT, log: join(space.folder, 'llama.log') },
    ['--ctx-size', '512', '--parallel', '1', '--chat-template-file', template],
  );

  const endpoint = (api: string) => ({ api, urls: [llama.url], concurrency: 1 });
  const endpoints = { claude: endpoint('anthropic'), gpt: endpoint('responses') };
  await space.write('murmur.yaml', { endpoints, python: { processes: 2 } });
  Object.assign(space.env, await sourcePython(space.folder));
  await space.prepareFolder();
  api = await connect(space.env);
});
afterAll(async () => {
  await api?.close();
  await Promise.all([space?.close(), llama?.kill()]);
});

async function play(name: string, sweep: object) {
  const { state, paused, failures } = await runSweep(api, await space.write(`${name}.yaml`, sweep));
  expect({ state, paused, failures }).toEqual({ state: 'complete', paused: null, failures: [] });
  return collect(readTable(api, name, 'calls'));
}

describe.each(['claude', 'gpt'])('through %s', (endpoint) => {
  const name = `${endpoint}/${CHAT}`;

  test('a protocol is played, and a reply that reaches the cap is cut', async () => {
    const reply = { story: { type: 'text', to: 'all' } };
    const calls = await play(`talk-${endpoint}`, {
      params: { model: { name, temperature: 0, max_tokens: 4, system: 'Be kind.' } },
      protocol: {
        rounds: 2,
        roles: { teller: { count: 1 } },
        each_round: [{ ask: 'all', prompt: 'Tell a long story.', format: 'free', reply }],
        measures: { told: 'teller.story | length' },
      },
    });

    const told = { finish: 'length', output_tokens: 4, valid: true };
    expect(calls).toMatchObject([told, told]);
    expect(calls[1].input_tokens).toBeGreaterThan(calls[0].input_tokens + 4);
  });

  test('an agent calls a tool, and is given its result', async () => {
    await space.write(
      'bell.py',
      python(`
        async def episode(ep):
            rung = []

            def ring() -> str:
                """Ring the bell."""
                rung.append(1)
                return "It rang."

            await ep.agent("ann").ask("Call the tool ring.", tools=[ring], most_turns=1, otherwise="")
            return {"rung": len(rung)}
      `),
    );
    const model = { name, temperature: 0, max_tokens: 32 };
    const calls = await play(`bell-${endpoint}`, { python: 'bell.py', params: { model } });

    expect(calls.slice(0, 2)).toMatchObject([
      { reply: 'ring({})' },
      { purpose: expect.stringMatching(/\/2$/) },
    ]);
    expect(await collect(readTable(api, `bell-${endpoint}`, 'tool_calls'))).toMatchObject([
      { tool: 'ring', error: null },
    ]);
  });
});
