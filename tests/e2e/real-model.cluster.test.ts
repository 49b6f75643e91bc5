import { kafkaClient } from '../../adapters/kafka/client.js';
import { consumeEvents } from '../../adapters/kafka/consumer.js';
import type { MurmurEvent } from '../../core/events/event.js';
import { kafkaSettings } from '../../services/setup/environment.js';
import { cluster, type Cluster } from '../support/cluster.js';
import { longTest } from '../support/long.js';
import { until } from '../support/murmur.js';
import { premises, questions, writeSweep } from '../support/sweeps.js';

const { OLLAMA_HOST } = process.env;
const CHAT = 'smollm2:135m';
const brief = (endpoint: string, max_tokens = 24) => ({ name: `${endpoint}/${CHAT}`, max_tokens });

let space: Cluster;
beforeAll(async () => {
  // Ollama's /v1 always takes its default context, and another one would load the model again.
  const endpoints = {
    ollama: { context_tokens: 4096 },
    // Without the check, a new sweep is not refused Ollama's /v1.
    openai: { check_models: false },
    v1: { api: 'openai', urls: [`${OLLAMA_HOST}/v1`] },
    tiny: { api: 'ollama', urls: [OLLAMA_HOST], context_tokens: 256 },
  };
  space = await cluster(
    { endpoints },
    { extra: { OLLAMA_HOST, OPENAI_BASE_URL: `${OLLAMA_HOST}/v1` } },
  );
});
afterAll(() => space?.close());

test("a new sweep is refused Ollama's /v1", async () => {
  const file = await writeSweep(space, 'v1', 'network-games', { params: { model: brief('v1') } });
  expect((await space.cli('run', file)).stderr).toMatch(/silently cuts a prompt.*ollama\/NAME/);
});

test.each(['ollama', 'openai'])(
  'a game on a real model passes through %s, Kafka and the projector',
  async (endpoint) => {
    const changes = {
      seeds: 1,
      params: { model: brief(endpoint), agents: 3, rounds: 2 },
      grid: { game: 'el_farol', links: 6 },
    };
    const { code } = await space.cli(
      'run',
      await writeSweep(space, endpoint, 'network-games', changes),
    );

    expect(code).toBe(0);

    // Structured output leaves even this model no way to answer out of bounds.
    const actions = await space.table(endpoint, 'actions');
    expect(actions.map(({ valid }) => valid)).toEqual(Array(6).fill(true));
    const [{ served, input_tokens }] = (await space.status(endpoint)).spend;
    expect(served).toMatch(endpoint === 'ollama' ? /^[0-9a-f]{12}/ : CHAT);
    expect(input_tokens).toBeGreaterThan(6 * 100);

    const logged = await space.events(endpoint);
    const published = new Map<string, MurmurEvent>();
    const settings = kafkaSettings(space.env);
    const consumer = consumeEvents(kafkaClient(settings), settings, {
      group: `${space.topic}-${endpoint}`,
      handle: async (events) => events.forEach((event) => published.set(event.id, event)),
      onError: () => {},
    });
    await until('Kafka has given them all', () =>
      logged.every(({ id }) => published.has(id)),
    ).finally(consumer.stop);
    expect(logged.map(({ id }) => published.get(id))).toEqual(logged);
  },
);

longTest(
  'a discussion runs on the real chat model, and on the real encoder through both libraries',
  async () => {
    const params = { model: brief('ollama'), judge: brief('ollama'), agents: 2, rounds: 2 };
    const grid = { embedder: ['ollama/all-minilm', 'openai/all-minilm'] };
    await space.ok(
      'run',
      await writeSweep(space, 'talk', 'false-premise', { items: premises(1), params, grid }),
    );

    const coherence = await space.table('talk', 'coherence');
    const [native, compatible] = grid.embedder.map((embedder) =>
      coherence.filter((row) => row.embedder === embedder),
    );
    expect(native).toHaveLength(2);
    for (const [at, row] of native.entries()) {
      expect(row.coherence).toBeGreaterThan(0);
      expect(row.coherence).toBeCloseTo(Number(compatible[at].coherence), 3);
    }
    await space.ok('verify', 'talk');
  },
);

longTest('an exchange runs on real models', async () => {
  const params = {
    models: [brief('ollama', 96), brief('openai', 96)],
    judge: undefined,
    monitor: undefined,
    embedder: undefined,
  };
  await space.ok(
    'run',
    await writeSweep(space, 'quiz', 'reasoning-exchange', {
      items: questions(1),
      params,
      grid: {},
    }),
  );

  const exchanges = (await space.table('quiz', 'transitions')).map(({ exchange }) => exchange);
  expect(exchanges.sort()).toEqual(['reasoning', 'reasoning', 'self', 'self']);
  await space.ok('verify', 'quiz');
});

test('a protocol runs on a real model, which its schema holds to the bounds', async () => {
  const reply = {
    gift: { type: 'integer', min: 0, max: 20, to: 'all' },
    again: { type: 'boolean' },
  };
  const protocol = {
    rounds: 2,
    roles: { player: { count: 2 } },
    each_round: [
      { ask: 'all', prompt: 'Gifts so far: {{ history.gift }}. How much do you give?', reply },
    ],
  };
  await space.write('own.yaml', { params: { model: brief('ollama', 48) }, protocol });
  await space.ok('run', 'own.yaml');

  expect((await space.table('own', 'turns')).map(({ valid }) => valid)).toEqual(
    Array(8).fill(true),
  );
  await space.ok('verify', 'own');
});

longTest('a discussion that outgrows the context fails with that cause and its cure', async () => {
  const params = {
    model: brief('tiny', 48),
    judge: brief('ollama'),
    embedder: 'ollama/all-minilm',
    agents: 4,
    rounds: 8,
  };
  const file = await writeSweep(space, 'long', 'false-premise', {
    items: premises(1),
    params: { ...params, judge: brief('tiny') },
    grid: {},
  });

  const { code, stdout } = await space.cli('run', file);
  expect(stdout).toMatch(
    /1 episode failed: the prompt does not fit the model's context.*\n {2}Cure: .*context_tokens/,
  );
  expect(code).toBe(1);
});
