import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { endpointSchema } from '../../core/calls/endpoint.js';
import { pythonSettingsSchema } from '../../core/python/settings.js';
import { chart, render } from './render.js';

const gpu = `--values=${chart}/values-gpu.yaml`;
const python = { 'python.image': 'episodes:1', 'python.files': ['audit.py'] };
const configOf = (objects) => parse(objects('ConfigMap')[0].data['murmur.yaml']);

test('a pool becomes an endpoint that addresses each replica', async () => {
  const objects = await render(
    { 'modelServers.qwen.replicas': 3, 'endpoints.qwen.timeout_seconds': 900 },
    gpu,
  );
  const pool = objects('StatefulSet').find(({ metadata }) => metadata.name.endsWith('qwen'));
  const service = objects('Service').find(({ metadata }) => metadata.name.endsWith('qwen'));

  // Kubernetes names a StatefulSet's pods SET-INDEX.SERVICE.NAMESPACE.svc.
  const host = (index) => `${pool.metadata.name}-${index}.${pool.spec.serviceName}.sims.svc`;

  expect(configOf(objects).endpoints.qwen).toEqual({
    api: 'openai',
    urls: [0, 1, 2].map((index) => `http://${host(index)}:8000/v1`),
    key_env: expect.stringMatching(/^MURMUR_KEY_QWEN/),
    concurrency: 3 * 64,
    context_tokens: 16384,
    timeout_seconds: 900,
  });
  expect(service.metadata.name).toBe(pool.spec.serviceName);
  expect(service.spec.clusterIP).toBe('None');
});

test('a pool asks for its GPUs, and vLLM is told to use them all', async () => {
  const objects = await render(
    {
      'modelServers.qwen.gpus': 4,
      'modelServers.qwen.reasoningParser': 'qwen3',
      'modelServers.ollama.gpus': 0,
    },
    gpu,
  );
  const [ollama, vllm] = objects('StatefulSet').map(({ spec }) => spec.template.spec.containers[0]);

  expect(vllm.resources.limits).toEqual({ 'nvidia.com/gpu': 4 });
  expect(vllm.command).toContain('--tensor-parallel-size=4');
  expect(vllm.command).toEqual(
    expect.arrayContaining(['--generation-config=vllm', '--reasoning-parser=qwen3']),
  );
  expect(ollama.resources.limits).toBeUndefined();
});

test('vLLM reads tool calls, reports cached tokens, and has time to finish its calls', async () => {
  const pool = (model, more = {}) => ({ engine: 'vllm', models: [model], ...more });
  const modelServers = {
    a: pool('Qwen/Qwen3-8B'),
    b: pool('Qwen/Qwen3-Coder-30B-A3B-Instruct'),
    c: pool('Qwen/Qwen3-8B', { toolParser: 'pythonic' }),
    d: pool('lab/own'),
  };
  const objects = await render({ modelServers, graceSeconds: 200 });
  const pods = objects('StatefulSet').map(({ spec }) => spec.template.spec);
  const commands = pods.map(({ containers }) => containers[0].command);

  expect(commands.map((flags) => flags.filter((flag) => flag.includes('tool')))).toEqual([
    ['--enable-auto-tool-choice', '--tool-call-parser=hermes'],
    ['--enable-auto-tool-choice', '--tool-call-parser=qwen3_coder'],
    ['--enable-auto-tool-choice', '--tool-call-parser=pythonic'],
    [],
  ]);
  expect(commands[3]).toEqual(
    expect.arrayContaining(['--enable-prompt-tokens-details', '--shutdown-timeout=200']),
  );
  expect(pods[3].terminationGracePeriodSeconds).toBeGreaterThan(200);
});

test('a change to the endpoints restarts the pods that read them', async () => {
  const checksum = async (replicas) => {
    const objects = await render({ 'modelServers.qwen.replicas': replicas }, gpu);
    return objects('Deployment')[0].spec.template.metadata.annotations['checksum/config'];
  };

  expect(await checksum(2)).not.toBe(await checksum(3));
});

test('a model key goes only to the services that call models', async () => {
  const key = { name: 'llm', key: 'key' };
  const objects = await render({
    'endpoints.hosted': { api: 'openai', urls: ['https://llm.test/v1'], key },
  });

  const variable = configOf(objects).endpoints.hosted.key_env;
  const holders = objects('Deployment')
    .map(({ spec }) => spec.template.spec.containers[0])
    .filter(({ env }) => env.some(({ name }) => name === variable));

  expect(holders.map(({ name }) => name)).toEqual(['api', 'worker']);
});

test("an endpoint's CA is mounted where murmur.yaml looks for it", async () => {
  const ca = { name: 'llm', key: 'ca.crt' };
  const objects = await render({
    'endpoints.hosted': { api: 'openai', urls: ['https://llm.test/v1'], ca },
  });
  const worker = objects('Deployment').find(({ metadata }) => metadata.name.endsWith('worker'));
  const { sources } = worker.spec.template.spec.volumes.at(-1).projected;

  const path = endpointSchema.parse(configOf(objects).endpoints.hosted).ca_file;
  expect(sources).toEqual([
    { secret: { name: 'llm', items: [{ key: 'ca.crt', path: path.replace('/etc/murmur/', '') }] } },
  ]);
});

describe('hosts of Python episodes', () => {
  const scraper = { namespaceSelector: { matchLabels: { team: 'monitoring' } } };
  const token = { name: 'lab-murmur-python', key: 'token' };
  let objects, hosts;

  const secretsOf = ({ spec }) =>
    spec.template.spec.containers[0].env.filter(({ valueFrom }) => valueFrom);

  beforeAll(async () => {
    objects = await render({
      ...python,
      'python.replicas': 3,
      'python.settings.step_seconds': 90,
      'endpoints.hosted': {
        api: 'openai',
        urls: ['https://llm.test/v1'],
        key: { name: 'llm', key: 'key' },
      },
      'podMonitor.enabled': true,
      'networkPolicy.metricsFrom': [scraper],
    });
    [hosts] = objects('StatefulSet');
  });

  test('are each addressed by the workers, who share their settings', () => {
    const service = objects('Service').find(({ spec }) => spec.clusterIP === 'None');
    const url = (at) =>
      `http://${hosts.metadata.name}-${at}.${service.metadata.name}.sims.svc:7418`;
    const settings = { processes: 2, memory_mb: 1024, step_seconds: 90 };
    const [workers, own] = objects('ConfigMap').map(({ data }) => parse(data['murmur.yaml']));

    expect(hosts.spec.serviceName).toBe(service.metadata.name);
    expect(hosts.spec.template.spec.containers[0].args).toEqual(['serve', 'python', 'audit.py']);
    expect(own).toEqual({ python: settings });
    expect(workers.python).toEqual({
      urls: [0, 1, 2].map(url),
      key_env: 'MURMUR_PYTHON_TOKEN',
      ...settings,
    });
  });

  test('hold one secret, which only the API and the workers share', () => {
    const valueFrom = { secretKeyRef: token };
    const shared = objects('Deployment').map((deployment) => [
      deployment.metadata.name,
      secretsOf(deployment).filter((one) => one.valueFrom.secretKeyRef.name === token.name),
    ]);

    expect(secretsOf(hosts)).toEqual([{ name: 'MURMUR_TOKEN', valueFrom }]);
    expect(Object.fromEntries(shared)).toEqual({
      'lab-murmur-api': [{ name: 'MURMUR_PYTHON_TOKEN', valueFrom }],
      'lab-murmur-worker': [{ name: 'MURMUR_PYTHON_TOKEN', valueFrom }],
      'lab-murmur-relay': [],
      'lab-murmur-projector': [],
    });
  });

  test("are scraped with their own token, and never with the API's", () => {
    const ports = hosts.spec.template.spec.containers[0].ports.map(({ name }) => name);
    const scrapes = objects('PodMonitor')[0].spec.podMetricsEndpoints;

    expect(scrapes.filter(({ port }) => ports.includes(port))).toEqual([
      { port: 'python', authorization: { credentials: token } },
    ]);
  });

  test('admit only the API, the workers and the scraper', () => {
    const [{ spec }] = objects('NetworkPolicy');
    const { 'app.kubernetes.io/component': _, ...release } = hosts.spec.template.metadata.labels;
    const callers = {
      matchLabels: release,
      matchExpressions: [
        { key: 'app.kubernetes.io/component', operator: 'In', values: ['api', 'worker'] },
      ],
    };

    expect(spec.podSelector.matchLabels).toEqual(hosts.spec.template.metadata.labels);
    expect(spec.ingress).toEqual([
      { ports: [{ port: 7418 }], from: [{ podSelector: callers }, scraper] },
    ]);
  });
});

test('the ingress lets a large body through', async () => {
  const objects = await render({ 'ingress.enabled': true, 'ingress.host': 'murmur.test' });
  const [{ metadata }] = objects('Ingress');

  expect(metadata.annotations['nginx.ingress.kubernetes.io/proxy-body-size']).toBe('0');
});

// With a quarter more of each service, rounded up, there are 3 + 3 + 2 + 3 pods, or 13 workers for 3.
test.each([
  [{}, Math.floor(90 / 11)],
  [{ 'autoscaling.enabled': true }, Math.floor(90 / 21)],
  [{ 'autoscaling.enabled': true, 'postgres.connections': 500 }, 10],
])('with %j, a pod opens %i connections at most', async (values, size) => {
  for (const { spec } of (await render(values))('Deployment')) {
    const pool = { name: 'DATABASE_POOL_SIZE', value: String(size) };
    expect(spec.template.spec.containers[0].env).toContainEqual(pool);
  }
});

test('the values take every setting of an endpoint that murmur.yaml takes', () => {
  const { definitions } = JSON.parse(readFileSync(`${chart}/values.schema.json`, 'utf8'));
  const settings = Object.keys(endpointSchema.shape).map((name) =>
    name.replace('key_env', 'key').replace('ca_file', 'ca'),
  );

  expect(Object.keys(definitions.endpoint.properties).sort()).toEqual(settings.sort());
});

test('the values take every setting of the Python hosts that the chart does not make', () => {
  const { properties } = JSON.parse(readFileSync(`${chart}/values.schema.json`, 'utf8'));
  const taken = [
    ...Object.keys(properties.python.properties.settings.properties),
    'urls',
    'key_env',
  ];

  expect(taken.sort()).toEqual(Object.keys(pythonSettingsSchema.shape).sort());
});

test.each([
  ['Python hosts without files', { 'python.image': 'episodes:1' }, 'python/files'],
  [
    "Python hosts with the API's token",
    { ...python, 'python.token': { name: 'murmur', key: 'token' } },
    'give them their own',
  ],
  ['a misspelt key', { 'worker.replica': 3 }, 'replica'],
  ['a secret given in place', { 'postgres.url': 'postgres://u:p@db/murmur' }, 'postgres/url'],
  ['SASL without a password', { 'kafka.sasl.mechanism': 'plain' }, 'kafka/sasl/password'],
  ['an Ingress without a host', { 'ingress.enabled': true }, 'ingress/host'],
  ['two models in one vLLM', { 'modelServers.qwen.models': ['a', 'b'] }, 'qwen/models'],
  [
    'a pool named like an endpoint',
    { 'endpoints.qwen': { api: 'openai', urls: ['https://llm.test/v1'] } },
    'rename one',
  ],
])('refuses %s', async (_, values, message) => {
  await expect(render(values, gpu)).rejects.toThrow(message);
});
