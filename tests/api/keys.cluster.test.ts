import { text } from 'node:stream/consumers';
import { Client, Connection } from '@temporalio/client';
import { taskQueueOf } from '../../workflows/task-queue.js';
import { cluster, type Cluster } from '../support/cluster.js';
import { sendJson, startModelServer, type ModelServer } from '../support/model-server.js';
import { configFor, writeSweep } from '../support/sweeps.js';
import { until } from '../support/murmur.js';

const [KEY, TOKEN] = ['sk-canary-of-the-model-server', 'canary-of-the-api'];

let server: ModelServer;
let lab: Cluster;

beforeAll(async () => {
  server = await startModelServer();
  // /doctor asks the built-in endpoints too.
  const endpoints = { OLLAMA_HOST: server.ollamaUrl, OPENAI_BASE_URL: server.openaiUrl };
  lab = await cluster(configFor(server, { key_env: 'LAB_KEY' }), {
    extra: { ...endpoints, LAB_KEY: KEY, MURMUR_TOKEN: TOKEN, LOG_LEVEL: 'debug' },
  });
});
afterAll(() => Promise.all([lab?.close(), server?.stop()]));

/** Every history of this cluster's workflows, with its payloads readable. */
async function histories() {
  const connection = await Connection.connect({ address: lab.env.TEMPORAL_ADDRESS });
  const { workflow } = new Client({ connection, namespace: lab.env.TEMPORAL_NAMESPACE });
  const readable = function (key, value) {
    return ArrayBuffer.isView(this[key]) ? Buffer.from(this[key]).toString() : value;
  };

  const found = [];
  const query = `TaskQueue = '${taskQueueOf(`${lab.env.TEMPORAL_TASK_QUEUE}`)}'`;
  for await (const { workflowId, runId } of workflow.list({ query })) {
    const { events } = await workflow.getHandle(workflowId, runId).fetchHistory();
    const plain = events.map((event) => event.constructor.toObject(event));
    found.push(JSON.stringify(plain, readable));
  }
  await connection.close();
  return found;
}

test('a key that the model server echoes reaches no event, log, history, archive or error', async () => {
  const statuses = [500, 400, 401];
  server.script.fault = ({ headers }, response) => {
    const status = statuses.length > 1 ? statuses.shift() : 401;
    const detail = status === 400 ? 'context length' : 'no';
    return sendJson(response, status, { error: `${detail}: ${headers.authorization}` });
  };

  const outputs = [];
  for (const endpoint of ['gpu', 'llama']) {
    const params = { model: `${endpoint}/small`, agents: 2, rounds: 1 };
    const file = await writeSweep(lab, endpoint, 'network-games', { params, grid: {} });
    const { code, stdout, stderr } = await lab.cli('run', file);

    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('Bearer [key]')]);
    outputs.push(stdout, stderr);
  }
  expect(server.asked.map(({ headers }) => headers.authorization)).toContain(`Bearer ${KEY}`);

  const [{ creation }] = await lab.sql('select creation from murmur.sweeps');
  const places = await lab.withApi(async (api) => ({
    events: JSON.stringify([await lab.events('gpu'), await lab.events('llama')]),
    archives: (await text(await api.archive('gpu'))) + (await text(await api.archive('llama'))),
    statuses: JSON.stringify(await api.statuses()),
    logs: Object.values(lab.services)
      .flatMap(({ output }) => Object.values(output))
      .join(),
  }));
  for (const seen of Object.values(places)) expect(seen).toContain('[key]');

  const workflows = await until('Temporal lists them', async () => {
    const all = await histories();
    return all.length >= 4 && all.join();
  });
  expect(workflows).toContain(`\\"${creation}\\"`);

  const doctor = await lab.withApi((api) => api.doctor());
  const everything = JSON.stringify({ ...places, workflows, outputs, doctor });
  const { password } = new URL(lab.env.DATABASE_URL);
  for (const secret of [KEY, TOKEN, password].filter((secret) => secret.length > 8)) {
    expect(everything.includes(secret) && secret).toBe(false);
  }
});
