import { join } from 'node:path';
import { startLlamaCpp } from '../support/llama-cpp.js';
import { longTest } from '../support/long.js';
import { workspace, type Workspace } from '../support/murmur.js';
import { premises } from '../support/sweeps.js';
import { play } from './stored-release.js';

const CHAT = 'smollm2:135m';
const model = { name: `local/${CHAT}`, max_tokens: 12 };
const game = (settings: object) => ({
  seeds: 1,
  params: { model: { ...model, max_tokens: 24, ...settings }, agents: 2, rounds: 1 },
  grid: { game: 'el_farol' },
});

let space: Workspace;
let servers: Awaited<ReturnType<typeof startLlamaCpp>>[] = [];

beforeAll(async () => {
  space = await workspace();
  const start = (model: string, flags: string) =>
    startLlamaCpp(
      { ollama: `${process.env.OLLAMA_HOST}`, model, log: join(space.folder, `${model}.log`) },
      flags.split(' '),
    );
  servers = await Promise.all([
    start(CHAT, '--ctx-size 512 --parallel 1'),
    start('all-minilm', '--embeddings'),
  ]);

  const [local, encoder] = servers.map(({ url }) => ({
    api: 'openai',
    urls: [url],
    concurrency: 1,
  }));
  await space.write('murmur.yaml', { endpoints: { local, encoder } });
  await space.hold();
});
afterAll(() => Promise.all([space?.close(), ...servers.map(({ kill }) => kill())]));

test("a game runs on llama.cpp, sampled as the sweep says and not by the server's defaults", async () => {
  expect((await play(space, 'game', 'network-games', game({ think: false }))).state).toBe(
    'complete',
  );
  expect((await space.table('game', 'actions')).map(({ valid }) => valid)).toEqual([true, true]);

  const [{ params }] = await (await fetch(new URL('/slots', servers[0].url))).json();
  expect(params).toMatchObject({ top_k: 0, top_p: 1, min_p: 0, repeat_penalty: 1 });
});

longTest("a discussion runs on llama.cpp's chat model and encoder", async () => {
  const params = { model, judge: model, embedder: 'encoder/all-minilm', agents: 2, rounds: 2 };
  const { state } = await play(space, 'talk', 'false-premise', {
    items: premises(1),
    params,
    grid: {},
  });

  expect(state).toBe('complete');
  for (const { coherence } of await space.table('talk', 'coherence'))
    expect(coherence).toBeGreaterThan(0);
});

longTest('a reply that ends because the context is full fails its episode', async () => {
  const endless = {
    max_tokens: 400,
    system: 'Play well. '.repeat(110),
    extra: { ignore_eos: true },
  };
  const params = {
    model: { ...model, ...endless },
    judge: model,
    embedder: 'encoder/all-minilm',
    agents: 2,
  };
  const { failures } = await play(space, 'full', 'false-premise', {
    items: premises(1),
    params,
    grid: {},
  });

  expect(failures).toMatchObject([
    {
      code: 'context_exceeded',
      cause: expect.stringMatching(/stopped after \d+ of the reply's 400 tokens/),
    },
  ]);
});
