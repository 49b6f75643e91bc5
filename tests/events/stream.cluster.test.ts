import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { transformFile } from '@swc/core';
import { TWO_MODELS } from '../e2e/stopping.js';
import { cluster, type Cluster } from '../support/cluster.js';
import { sendJson, startModelServer, type ModelServer } from '../support/model-server.js';
import { ROOT, startNode, until } from '../support/murmur.js';
import { configFor, STUDIES, writeSweep } from '../support/sweeps.js';
import { publishedTypes, pythonTypes, violations } from './published.js';

const PYTHON = process.env.MURMUR_TEST_PYTHON ?? 'python3';
const GAMES = ['network-games', 'rewired', 'managed', 'looked'];
const OTHERS = ['false-premise', 'reasoning-exchange', 'protocol', 'forked', 'managed.fair'];
const SWEEPS = [...GAMES, ...OTHERS, 'troubled'];

const linesOf = (text: string) => text.split('\n').slice(0, -1);
const byId = (a, b) => (a.id < b.id ? -1 : 1);

/** Finds every prompt too long. Once its sweep is stored it passes for Ollama's /v1, which earns a warning. */
let owner = 'vllm';
const cramped = createServer(({ method }, response) => {
  if (method === 'GET') sendJson(response, 200, { data: [{ id: 'small', owned_by: owner }] });
  else sendJson(response, 400, { error: 'context length' });
});

let server: ModelServer;
let lab: Cluster;
let log;

/** A sweep that is warned, reaches its limit, is resumed, and loses an episode for good. */
async function runTroubled() {
  const params = { model: 'cramped/small', rounds: 2 };
  const changes = { seeds: 1, params, grid: {}, limits: { calls: 0 } };
  await lab.cli('run', await writeSweep(lab, 'troubled', 'network-games', changes));

  owner = 'library';
  await lab.withApi(async (api) => {
    await api.resume('troubled', { calls: 100 });
    const failure = await until('it fails', async () => (await api.status('troubled')).failures[0]);
    await api.abandon('troubled', failure.episodes[0]);
  });
}

beforeAll(async () => {
  server = await startModelServer();
  await once(cramped.listen(0, '127.0.0.1'), 'listening');
  const urls = [`http://127.0.0.1:${cramped.address().port}/v1`];
  lab = await cluster({
    endpoints: { ...configFor(server).endpoints, cramped: { api: 'openai', urls } },
  });

  const changes = {
    'network-games': { params: { discount: 0.8 } },
    'reasoning-exchange': {
      grid: [{ gate: ['always', 'disagreement'] }, { exchange: 'misleading' }],
    },
    'false-premise': { grid: { condition: ['baseline', 'dissent', 'random_dissent'] } },
  };
  await Promise.all(
    [...STUDIES, 'protocol'].map(async (study) =>
      lab.ok('run', await writeSweep(lab, study, study, changes[study])),
    ),
  );
  await runTroubled();
  await lab.ok(
    'run',
    await writeSweep(lab, 'looked', 'network-games', { ...TWO_MODELS, stop: { at: [7, 8] } }),
  );
  const forcing = ['--round', '4', '--agent', '0', '--reply', 'It is odd.', '--branches', '1'];
  await lab.ok('fork', 'false-premise', ...forcing, '--name', 'forked');
  const rewiring = ['--round', '3', '--set', 'links=6', '--branches', '1'];
  await lab.ok('fork', 'network-games', ...rewiring, '--name', 'rewired');

  const ratings = { sides: ['model', 'manager'], outcome: 'welfare' };
  const managed = { seeds: 1, params: { rounds: 2, manager: 'best' }, grid: { links: 6 } };
  await lab.ok('run', await writeSweep(lab, 'managed', 'network-games', { ...managed, ratings }));
  await lab.ok(
    'score',
    'managed',
    '--name',
    'fair',
    '--ask',
    'Was it fair?',
    '--judge',
    'gpu/judge',
  );

  await lab.withApi(async (api) => {
    const [task] = (await api.labelSheet('managed.fair', { size: 1, seed: 1 })).rows;
    const answered = [{ line: 2, values: { id: task.id, answer: 'yes' } }];
    await api.addLabels('managed.fair', { by: 'test', file: 'sheet.csv', rows: answered });

    const [{ id }] = (await api.labelSheet('false-premise', { size: 1, seed: 1 })).rows;
    const rows = [{ line: 2, values: { id, stance: '2' } }];
    await api.addLabels('false-premise', { by: 'test', file: 'sheet.csv', rows });

    const [{ episode }] = (await api.episodes('managed', { limit: 1 })).episodes;
    await api.addMeasures('managed', {
      file: 'own.csv',
      rows: [{ line: 2, values: { episode, mood: 1 } }],
    });

    const isRelayed = async () => (await api.statuses()).every(({ lag }) => lag.relay === 0);
    await until('everything is on Kafka', isRelayed);
    // From here on, consumers meet every event of one sweep twice.
    await api.republish('network-games');
    await until('everything is on Kafka again', isRelayed);
  });
  log = (await Promise.all(SWEEPS.map(lab.events))).flat();
});

afterAll(() => Promise.all([lab?.close(), server?.stop(), cramped.close()]));

const actsOf = (name: string) =>
  log.filter(({ sweep, type }) => sweep === name && type === 'murmur.agent.acted.v1');

test('every type occurs, and every event validates against its published schema', () => {
  expect(log.flatMap((event) => violations(`events/${event.type}.json`, event))).toEqual([]);

  const met = new Set(log.map(({ type }) => type));
  expect([...met, ...pythonTypes].sort()).toEqual(publishedTypes.toSorted());
});

test('the schemas refuse an event whose data is not theirs', () => {
  const [acted] = actsOf('network-games');
  const changed = { ...acted, data: { ...acted.data, payoff: '3' } };

  expect(violations('events/murmur.agent.acted.v1.json', changed)).toHaveLength(1);
  expect(violations('events/murmur.game.ended.v1.json', acted)).not.toEqual([]);
});

test("a game's action must have a payoff, and a protocol's has none", () => {
  const [
    {
      data: { payoff, ...data },
      ...acted
    },
  ] = actsOf('network-games');
  expect(violations('events/murmur.agent.acted.v1.json', { ...acted, data })).toContainEqual(
    expect.stringContaining("must have required property 'payoff'"),
  );

  expect(new Set(actsOf('protocol').map(({ data }) => 'payoff' in data))).toEqual(new Set([false]));
});

test('confluent-kafka reads the log from the topic, in order, with keys and headers', async () => {
  const dump = join(ROOT, 'tests/events/read-topic.py');
  const { stdout } = await promisify(execFile)(PYTHON, [dump], {
    env: lab.env,
    maxBuffer: 2 ** 28,
  });
  const messages = linesOf(stdout).map((line) => JSON.parse(line));

  const firsts = new Map();
  const heads = new Map();
  for (const { key, headers, partition, value } of messages) {
    const { id, source, subject, seq, type, sweep } = value;
    expect(key).toBe(subject === 'sweep' ? source : subject);
    expect(headers).toEqual({ 'content-type': 'application/cloudevents+json', type, sweep });

    if (firsts.has(id)) {
      expect(value).toEqual(firsts.get(id));
      continue;
    }
    expect({ partition, seq }).toEqual(heads.get(source + subject) ?? { partition, seq: 1 });
    heads.set(source + subject, { partition, seq: seq + 1 });
    firsts.set(id, value);
  }

  const [{ events }] = await lab.sql('select sum(position)::int as events from murmur.sweeps');
  expect(firsts.size).toBe(events);
  expect(messages.length).toBeGreaterThan(events);
  expect([...firsts.values()].sort(byId)).toEqual(log.toSorted(byId));
});

/** Runs the Python example on each sweep, until all have printed `enough`. */
async function welfareOf(sweeps: string[], enough: (sweep: string, output) => boolean) {
  const example = join(ROOT, 'examples/consumers/welfare.py');
  const runs = sweeps.map((sweep) => {
    const python = spawn(PYTHON, [example, sweep], { env: lab.env });
    const output = { stdout: '', stderr: '' };
    python.stdout.on('data', (chunk) => (output.stdout += chunk));
    python.stderr.on('data', (chunk) => (output.stderr += chunk));
    return { sweep, python, output, closed: once(python, 'close') };
  });

  await until('all have printed', () => runs.every((run) => enough(run.sweep, run.output))).finally(
    () => runs.forEach(({ python }) => python.kill('SIGINT')),
  );
  for (const { closed } of runs) expect(await closed).toEqual([0, null]);
  return Object.fromEntries(runs.map(({ sweep, output }) => [sweep, output]));
}

async function welfareTables() {
  const tables = await Promise.all(GAMES.map((sweep) => lab.table(sweep, 'welfare')));
  expect(tables.map(({ length }) => length)).not.toContain(0);
  return Object.fromEntries(GAMES.map((sweep, at) => [sweep, tables[at]]));
}

test("the Python example recomputes the welfare of games and their forks, and no other study's", async () => {
  const tables = await welfareTables();
  const printed = await welfareOf([...GAMES, ...OTHERS], (sweep, { stdout, stderr }) =>
    sweep in tables
      ? linesOf(stdout).length >= tables[sweep].length
      : stderr.includes('no welfare'),
  );

  for (const sweep of OTHERS) expect(printed[sweep].stdout).toBe('');
  for (const sweep of GAMES) {
    const rows = linesOf(printed[sweep].stdout).map((line) => JSON.parse(line));
    expect(rows).toHaveLength(tables[sweep].length);

    for (const { episode, total_welfare, discounted_welfare } of tables[sweep]) {
      expect(rows).toContainEqual({
        episode,
        total_welfare: expect.closeTo(total_welfare, 9),
        discounted_welfare: expect.closeTo(discounted_welfare, 9),
      });
    }
  }
});

test('among the sweeps of every study, the TypeScript example prints each game once', async () => {
  const games = Object.entries(await welfareTables()).flatMap(([sweep, table]) =>
    table.map((row) => `${sweep} ${row.episode} ${row.discounted_welfare}`),
  );
  const { code } = await transformFile(join(ROOT, 'examples/consumers/games.ts'), {
    jsc: { target: 'es2022' },
  });

  // In the checkout, 'murmur-sim' is the package itself.
  const args = ['--input-type=module', '--eval', code, 'games.ts'];
  const example = startNode(args, { cwd: ROOT, env: lab.env });
  await until(
    'it has every game',
    () => linesOf(example.output.stdout).length >= games.length,
  ).finally(() => example.signal('SIGINT'));

  const { code: exit, stdout } = await example.ended;
  expect(exit).toBe(0);
  expect(linesOf(stdout).sort()).toEqual(games.sort());
});
