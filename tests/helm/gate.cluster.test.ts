import { once } from 'node:events';
import { createServer } from 'node:http';
import { parse } from 'yaml';
import { freePort } from '../../scripts/stack/free-port.js';
import { ask } from '../api/request.js';
import { startNode, until, workspace, type Started } from '../support/murmur.js';
import { chart, render } from './render.js';

const gpu = `--values=${chart}/values-gpu.yaml`;
const started: Started[] = [];
let objects, key: string;

beforeAll(async () => {
  objects = await render({}, gpu);
  key = atob(objects('Secret')[0].data.key);
});
afterAll(() => Promise.all(started.map(({ signal }) => signal('SIGKILL'))));

const podOf = (name: string, from = objects) =>
  [...from('StatefulSet'), ...from('Deployment')].find(({ metadata }) =>
    metadata.name.endsWith(name),
  ).spec.template.spec;
const envOf = ({ env }) =>
  Object.fromEntries(
    env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom.secretKeyRef]),
  );
const endpointsOf = (from) => parse(from('ConfigMap')[0].data['murmur.yaml']).endpoints;

/** Runs a pool's gate as the chart has it, in front of the server on this port. */
async function startGate(pool: string, SERVER_PORT: string) {
  const gate = podOf(pool).initContainers.at(-1);
  const GATE_PORT = `${await freePort()}`;
  const env = { ...envOf(gate), GATE_KEY: key, GATE_HOST: '127.0.0.1', GATE_PORT, SERVER_PORT };
  started.push(startNode(gate.command.slice(1), { cwd: '/', env }));

  const url = `http://127.0.0.1:${GATE_PORT}`;
  await until('the gate listens', () => ask(url).catch(() => false));
  return url;
}

test('each server listens on loopback alone, and its callers and probes reach its gate', () => {
  for (const pool of ['qwen', 'ollama']) {
    const { initContainers, containers } = podOf(pool);
    const [server] = containers;
    const { GATE_PORT, SERVER_PORT, HEALTH_PATH } = envOf(initContainers.at(-1));
    const flags = /--host=(\S+) --port=(\d+)/.exec(server.command.join(' '));

    expect(envOf(server).OLLAMA_HOST ?? `${flags[1]}:${flags[2]}`).toBe(`127.0.0.1:${SERVER_PORT}`);
    expect(new URL(endpointsOf(objects)[pool].urls[0]).port).toBe(GATE_PORT);
    expect(server.readinessProbe.httpGet).toEqual({ path: HEALTH_PATH, port: Number(GATE_PORT) });
  }
  expect(objects('NetworkPolicy').map(({ spec }) => spec.ingress[0].ports)).toEqual([
    [{ port: 11434 }],
    [{ port: 8000 }],
  ]);
});

test("the API, the workers and a pool's gate share its key, made or given", async () => {
  const given = { name: 'mine', key: 'qwen' };
  const mixed = await render({ 'endpoints.qwen.key': given }, gpu);
  const made = { name: mixed('Secret')[0].metadata.name, key: 'key' };

  for (const [pool, secret] of Object.entries({ qwen: given, ollama: made })) {
    const keyOf = (service: string) =>
      envOf(podOf(service, mixed).containers[0])[endpointsOf(mixed)[pool].key_env];

    expect(envOf(podOf(pool, mixed).initContainers.at(-1)).GATE_KEY).toEqual(secret);
    expect(['api', 'worker', 'relay'].map(keyOf)).toEqual([secret, secret, undefined]);
  }
  expect(atob(mixed('Secret')[0].data.key)).not.toBe(key);
});

test("behind its gate, a real Ollama answers Murmur's key and no other", async () => {
  const url = await startGate('ollama', new URL(process.env.OLLAMA_HOST).port);
  const endpoint = { ...endpointsOf(objects).ollama, urls: [url], context_tokens: undefined };
  const space = await workspace({ endpoints: { ollama: endpoint } }, { [endpoint.key_env]: key });

  try {
    const model = { name: 'ollama/smollm2:135m', max_tokens: 8 };
    const params = { model, agents: 2, rounds: 1 };
    await space.prepareFolder();
    await space.ok('run', await space.write('gated.yaml', { study: 'network-games', params }));
  } finally {
    await space.close();
  }

  const statusOf = async (path: string, options?) => (await ask(url + path, options)).status;
  expect(await statusOf('/api/tags', { token: key, headers: { host: 'pool-0.sims.svc' } })).toBe(
    200,
  );
  expect(await statusOf('/api/version')).toBe(200);
  for (const token of [undefined, 'wrong']) {
    for (const path of ['/api/tags', '/api/version/../tags', '/v1/models'])
      expect(await statusOf(path, { token })).toBe(401);
    expect(await statusOf('/api/chat', { method: 'POST', token })).toBe(401);
  }
});

test('a gate is unhealthy until its server listens, and ends a call whose caller has left', async () => {
  const port = await freePort();
  const url = await startGate('qwen', `${port}`);
  expect((await ask(`${url}/health`)).status).toBe(503);
  expect((await ask(`${url}/invocations`, { method: 'POST' })).status).toBe(401);

  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  const leaving = new AbortController();
  const headers = { authorization: `Bearer ${key}` };
  fetch(`${url}/v1/models`, { headers, signal: leaving.signal }).catch(() => {});

  const [, response] = await once(server, 'request');
  leaving.abort();
  await once(response, 'close');
  expect(response.writableEnded).toBe(false);
  server.close();
});
