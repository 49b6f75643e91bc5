import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kafka, logLevel } from 'kafkajs';
import { Ollama } from 'ollama';
import pg from 'pg';
import { makePassable } from '../../scripts/stack/cache.js';
import { isFree } from '../../scripts/stack/free-port.js';
import { createPostgres } from '../../scripts/stack/postgres.js';
import { kafkaSettings } from '../../services/setup/environment.js';
import { ask } from '../api/request.js';
import { ROOT, startNode, until } from '../support/murmur.js';

const NOBODY = 65534;

let folder;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'murmur-stack-'));
  await makePassable(folder);
});

afterAll(() => rm(folder, { recursive: true, force: true }));

async function query(connectionString, sql) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

test('a service keeps its address and data through a kill, and loses its data to a wipe', async () => {
  const postgres = await createPostgres(join(folder, 'restarted'));
  const url = postgres.env.DATABASE_URL;

  try {
    await postgres.start();
    await query(url, 'create table kept as select 7 as n');

    await postgres.kill();
    await expect(query(url, 'select 1')).rejects.toThrow('ECONNREFUSED');

    await postgres.start();
    expect((await query(url, 'select n from kept')).rows).toEqual([{ n: 7 }]);

    await postgres.wipe();
    await postgres.start();
    await expect(query(url, 'select n from kept')).rejects.toThrow('does not exist');
  } finally {
    await postgres.stop();
  }
});

test('a service ends when the process that started it is killed', async () => {
  const script = `
    const { createPostgres } = await import('./dist/scripts/stack/postgres.js');
    const postgres = await createPostgres(process.argv[1]);
    await postgres.start();
    console.log(new URL(postgres.env.DATABASE_URL).port);`;
  const owner = spawn(
    process.execPath,
    ['--input-type=module', '--eval', script, join(folder, 'orphaned')],
    { stdio: ['ignore', 'pipe', 'inherit'] },
  );
  const port = Number(String(await once(owner.stdout, 'data')));
  expect(await isFree(port)).toBe(false);

  owner.kill('SIGKILL');

  for (let tries = 0; tries < 100 && !(await isFree(port)); tries++) await sleep(100);
  expect(await isFree(port)).toBe(true);
});

test("the stack's API, Kafka and files are closed to whoever lacks what it prints", async () => {
  const data = join(folder, 'stack');
  const { PATH, HOME, MURMUR_CACHE, OLLAMA_HOST } = process.env;
  const stack = startNode(['dist/scripts/stack/run-stack.js'], {
    cwd: ROOT,
    env: { PATH, HOME, MURMUR_CACHE, OLLAMA_HOST, MURMUR_STACK_DATA: data },
  });

  try {
    await until(
      'it has printed its variables',
      () => {
        if (stack.child.exitCode !== null) throw new Error(stack.output.stderr);
        return stack.output.stdout.includes('TEMPORAL_NAMESPACE');
      },
      180,
    );
    const printed = [...stack.output.stdout.matchAll(/^export (\w+)='(.*)'$/gm)];
    const env = Object.fromEntries(printed.map(([, name, value]) => [name, value]));

    const sweeps = (token?: string) => ask(`${env.MURMUR_URL}/v1/sweeps`, { token });
    expect([(await sweeps()).status, (await sweeps(env.MURMUR_TOKEN)).status]).toEqual([401, 200]);

    async function topics(broker: string, password?: string) {
      const sasl = password && { ...kafkaSettings(env).sasl, password };
      const quick = { retry: { retries: 0 }, logLevel: logLevel.NOTHING };
      const admin = new Kafka({ brokers: [broker], sasl, ...quick }).admin();
      return admin.connect().then(admin.listTopics).finally(admin.disconnect);
    }
    expect(await topics(env.KAFKA_BROKERS, env.KAFKA_SASL_PASSWORD)).toContain('murmur.events');

    const properties = await readFile(join(data, 'kafka/server.properties'), 'utf8');
    const listeners = /^listeners=.*/m.exec(properties)[0].match(/127[\d.:]+/g);
    expect(listeners).toHaveLength(3);
    for (const listener of listeners) {
      await expect(topics(listener)).rejects.toThrow();
      await expect(topics(listener, 'wrong')).rejects.toThrow('SASL');
    }

    const names = await readdir(data);
    expect(names).toEqual(expect.arrayContaining(['token', 'api.log', 'postgres', 'kafka']));
    for (const name of names) {
      const { mode, uid } = await stat(join(data, name));
      expect([name, mode & 0o077, uid === NOBODY]).toEqual([name, 0, false]);
    }
  } finally {
    await stack.signal('SIGINT');
  }
}, 240_000);

describe('the imported models', () => {
  const ollama = new Ollama({ host: process.env.OLLAMA_HOST });

  test('the chat model follows a conversation and ends its own turn', async () => {
    const reply = await ollama.chat({
      model: 'smollm2:135m',
      messages: [
        { role: 'system', content: 'Answer in one short sentence.' },
        { role: 'user', content: 'What is the capital of France?' },
      ],
      options: { temperature: 0, num_predict: 80 },
    });

    expect(reply.message.content).toContain('Paris');
    expect(reply.message.content).not.toContain('<|');
    expect(reply.done_reason).toBe('stop');
  });

  test('the encoder gives the similarities in the README of sentence-transformers', async () => {
    const { embeddings } = await ollama.embed({
      model: 'all-minilm',
      input: ['The weather is lovely today.', "It's so sunny outside!", 'He drove to the stadium.'],
    });
    const [lovely, sunny, stadium] = embeddings;
    const cosine = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);

    expect(lovely).toHaveLength(384);
    expect(cosine(lovely, sunny)).toBeCloseTo(0.666, 3);
    expect(cosine(lovely, stadium)).toBeCloseTo(0.1046, 3);
  });
});
