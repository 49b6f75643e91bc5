import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../../services/client/connect.js';
import { planFile } from '../../services/client/run-sweep.js';
import { readSweepFile } from '../../services/client/sweep-file.js';
import { startModelServer } from '../support/model-server.js';
import { ROOT, workspace, type Workspace } from '../support/murmur.js';
import { configFor } from '../support/sweeps.js';

let space: Workspace;
beforeAll(async () => void (space = await workspace()));
afterAll(() => space.close());

const GAMES = 'study: network-games\n';

async function plan(text: string | Uint8Array, overrides = {}) {
  const file = await readSweepFile(await space.write('s.yaml', text), overrides);
  return planFile(await connect(space.env), file);
}

test.each([
  [`${GAMES}seed: 3`, ':2: seed: unknown key; did you mean "seeds"?'],
  ['study: network_game', ':1: study: "network_game" is unknown; did you mean "network-games"?'],
  [
    `${GAMES}params:\n  agents: 4\n  round: 3`,
    ':4: params.round: unknown key; did you mean "rounds"?',
  ],
  [
    `${GAMES}params:\n  model:\n    name: ollama/x\n    temprature: 1`,
    ':5: params.model.temprature: unknown key; did you mean "temperature"?',
  ],
  [`${GAMES}params:\n  model: qwen`, ':3: params.model: write a model as endpoint/name'],
  [`${GAMES}params:\n  model: olama/qwen`, ':3: params.model: there is no endpoint "olama"'],
  [`${GAMES}params:\n  rounds: many`, ':3: params.rounds: must be a number, but is "many"'],
  [`${GAMES}params:\n  discount: .nan`, ':3: params.discount: must be a number'],
  [`${GAMES}grid:\n  links:\n    - 10\n    - 95`, ':5: grid.links: 95 is more than the 90 links'],
  [
    `${GAMES}grid:\n  - links: [0]\n  - game: [pgg, stag_hnt]`,
    ':4: grid.game: "stag_hnt" is unknown; did you mean "stag_hunt"?',
  ],
  [`${GAMES}grid:\n  links: []`, ':3: grid.links: needs at least one value'],
  [`${GAMES}seeds: 2.5`, ':2: seeds: must be a whole number'],
  [`${GAMES}seeds: 0`, ':2: seeds: 0 is not allowed; it must be at least 1'],
  [`${GAMES}seeds: [1, 2, 1]`, ':2: seeds: lists a seed twice'],
  [`${GAMES}seeds: 1000000`, ':2: seeds: 1000000 is not allowed; it must be at most 100000'],
  [
    `${GAMES}seeds: 100000\ngrid:\n  links: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]`,
    ':2: seeds: makes 1,000,000 episodes',
  ],
  [`${GAMES}name: ../up`, ':2: name: use up to 80 letters'],
  [
    `${GAMES}params: { model: ollama/x }\nlimits: { cost: 5 }`,
    ':3: limits.cost: ollama/x has no price',
  ],
  [`${GAMES}seeds: 1\nseeds: 2`, ':3: not valid YAML: Map keys must be unique'],
  ['- a list', ':1: must hold a mapping'],
  ['', ':1: study: is missing'],
  [
    'study: false-premise\nparams: { model: ollama/a, judge: ollama/a, embedder: ollama/b }',
    ':1: items: false-premise needs items',
  ],
])('%j is refused with its line and cure', async (text, complaint) => {
  await expect(plan(text)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(`s.yaml${complaint}`),
  });
});

const keys = (indent: string) =>
  Array.from({ length: 150_000 }, (_, at) => `${indent}k${at}: 1\n`).join('');

test.each([
  ['unknown key', keys('')],
  ['has more than 1,000 keys', `params:\n${keys(' ')}`],
  ['has more than 32 dotted parts', `params:\n  ? ${'a.'.repeat(100_000)}a\n  : 1`],
])('a vast sweep file is refused with %j, within a heap of 1 GB', async (complaint, text) => {
  await space.write('vast.yaml', GAMES + text);
  const small = { NODE_OPTIONS: '--max-old-space-size=1024' };
  const { code, stderr } = await space.start(['plan', 'vast.yaml'], small).ended;

  expect([code, stderr]).toEqual([2, expect.stringContaining(complaint)]);
});

test('a bad flag is blamed on the command line', async () => {
  await expect(plan(GAMES, { set: { agent: 3 } })).rejects.toThrow(
    'command line: agent: unknown key; did you mean "agents"?',
  );
});

test('--set fixes an axis, reaches inside a model, and derives a name from its values', async () => {
  const text = `${GAMES}grid: { links: [0, 10], game: [pgg, bandit] }`;
  const sets = [
    { links: 5 },
    { links: 6 },
    { model: 'ollama/a:b' },
    { model: 'ollama/a.b', 'model.temperature': 0 },
  ];
  const plans = [];
  for (const set of sets) plans.push(await plan(text, { set }));

  expect(plans[0]).toMatchObject({
    axes: ['game'],
    cells: 2,
    name: expect.stringMatching(/^s-links-5-/),
  });
  expect(new Set(plans.map(({ name }) => name)).size).toBe(4);
});

test('a sweep file saved as UTF-16 with CRLF means the same', async () => {
  const text = `${GAMES}seeds: 3\ngrid:\n  links: [0, 10]\n`;
  expect(await plan(Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'))).toEqual(
    await plan(text),
  );
});

test("the paper's design is 1,080 episodes and 216,000 calls", async () => {
  const printed = await space.ok('plan', join(ROOT, 'examples/network-games.yaml'));
  expect(printed).toMatch(/^1,080 episodes.*\n216,000 calls/m);
});

test('the other examples plan with no murmur.yaml, and show how their first item was read', async () => {
  const planOf = async (study: string) =>
    planFile(await connect(space.env), await readSweepFile(join(ROOT, `examples/${study}.yaml`)));

  expect(await planOf('false-premise')).toMatchObject({ items: 31, episodes: 2 * 4 * 310 });
  expect((await planOf('reasoning-exchange')).first_item).toMatchObject({
    options: { B: 'Parameterised queries' },
    answer: 'B (Parameterised queries)',
  });
});

test('a refusal is one line and exit 2, and leaves no folder behind', async () => {
  await space.write('typo.yaml', `${GAMES}sedes: 2`);
  const stderr = 'typo.yaml:2: sedes: unknown key; did you mean "seeds"?\n';

  expect(await space.start(['run', 'typo.yaml']).ended).toEqual({ code: 2, stdout: '', stderr });
  expect(await space.cli('run', 'none.yaml')).toMatchObject({
    code: 2,
    stderr: 'none.yaml: cannot be read: there is no such file\n',
  });
  expect((await space.cli('run', 'typo.yaml', '--seeds', 'x')).code).toBe(2);
  expect(await space.cli('export', 'typo', 'welfare')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('MURMUR_HOME'),
  });
  expect(await space.cli('export', 'typo')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('name one table, or give --all'),
  });
  expect(existsSync(join(space.folder, 'home'))).toBe(false);
});

test('a model server that is down, or a key that is not set, is refused with the cure', async () => {
  const server = await startModelServer();
  await server.stop();
  const { endpoints } = configFor(server);
  const config = await space.write('down.yaml', {
    endpoints: { ...endpoints, gpu: { ...endpoints.gpu, key_env: 'GPU_KEY' } },
  });
  await space.prepareFolder();
  await space.write('both.yaml', `${GAMES}grid:\n  model:\n    - llama/small\n    - gpu/small`);

  const { code, stderr } = await space.start(['run', 'both.yaml'], { MURMUR_CONFIG: config }).ended;
  expect(stderr).toMatch(
    /^both\.yaml:4: grid\.model: llama\/small cannot be used: .*ECONNREFUSED.*ollama serve/m,
  );
  expect(stderr).toMatch(
    /^both\.yaml:5: grid\.model: gpu\/small cannot be used: GPU_KEY is not set/m,
  );
  expect(code).toBe(2);
});

test.each([
  [
    'endpoints:\n  gpu:\n    api: openai\n    urls: [http://127.0.0.1:1]\n    concurency: 3',
    ':5: endpoints.gpu.concurency: unknown key; did you mean "concurrency"?',
  ],
  [
    'endpoints:\n  gpu:\n    api: openai\n    urls: ["http://me:secret@127.0.0.1:1"]',
    ':4: endpoints.gpu.urls: an address holds no key',
  ],
  ['plugins:\n  - ./absent.js', ':2: plugins: ./absent.js cannot be loaded'],
])('murmur.yaml %j is refused with its line', async (text, complaint) => {
  const MURMUR_CONFIG = await space.write('bad.yaml', text);
  await expect(connect({ ...space.env, MURMUR_CONFIG })).rejects.toThrow(`bad.yaml${complaint}`);
});
