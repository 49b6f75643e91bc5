import { startApiServer } from './api-server.js';
import { asFlags, chart } from './render.js';

const secret = (key) => ({ name: 'lab', key });
const mutualTls = { ca: secret('ca'), cert: secret('cert'), key: secret('key') };

const everyOption = {
  'postgres.ca': secret('ca'),
  'kafka.tls': mutualTls,
  'kafka.sasl': { mechanism: 'plain', username: 'murmur', password: secret('password') },
  'temporal.tls': mutualTls,
  'temporal.apiKey': secret('temporal'),
  'endpoints.hosted': { api: 'openai', urls: ['https://llm.test/v1'], key: secret('llm') },
  'worker.nodeSelector': { pool: 'cpu' },
  'worker.env': [{ name: 'NODE_OPTIONS', value: '--max-old-space-size=1500' }],
  'autoscaling.enabled': true,
  'networkPolicy.enabled': true,
  'networkPolicy.metricsFrom': [{ namespaceSelector: { matchLabels: { team: 'monitoring' } } }],
  ingress: { enabled: true, host: 'murmur.test', className: 'traefik', tlsSecretName: 'site' },
};

const groups = {
  'api/v1': ['configmaps', 'secrets?labelSelector=!owner', 'services', 'serviceaccounts'],
  'apis/apps/v1': ['deployments', 'statefulsets'],
  'apis/policy/v1': ['poddisruptionbudgets'],
  'apis/autoscaling/v2': ['horizontalpodautoscalers'],
  'apis/networking.k8s.io/v1': ['ingresses', 'networkpolicies'],
};

const withServers = [
  `--values=${chart}/values-gpu.yaml`,
  ...asFlags({ 'python.image': 'episodes:1', 'python.files': ['audit.py'] }),
];

let cluster;

beforeAll(async () => {
  cluster = await startApiServer();
});

afterAll(() => cluster?.close());

/** Everything in the namespace, by resource, leaving out those it has none of. */
async function contents(namespace) {
  const found = {};

  for (const [group, resources] of Object.entries(groups)) {
    for (const resource of resources) {
      const { items } = await cluster.request(`/${group}/namespaces/${namespace}/${resource}`);
      if (items.length > 0) found[resource.split('?')[0]] = items;
    }
  }
  return found;
}

/** Asks the server to admit the pod that a controller would make for this workload. */
function admit({ metadata, spec: { template, volumeClaimTemplates = [] } }, changes = {}) {
  const claims = volumeClaimTemplates.map(({ metadata: { name } }) => ({
    name,
    persistentVolumeClaim: { claimName: name },
  }));

  return cluster.request(`/api/v1/namespaces/${metadata.namespace}/pods?dryRun=All`, {
    metadata: { ...template.metadata, name: metadata.name },
    spec: { ...template.spec, volumes: [...template.spec.volumes, ...claims], ...changes },
  });
}

describe.each([
  { namespace: 'plain', flags: [], workloads: 4, policies: 0, keys: 0 },
  { namespace: 'gpu', flags: withServers, workloads: 7, policies: 3, keys: 2 },
])('the $namespace values', ({ namespace, flags, workloads, policies, keys }) => {
  const helm = (command, ...args) => cluster.helm(command, 'lab', ...args, '-n', namespace);

  async function expectRestrictedPods() {
    const { deployments, statefulsets = [] } = await contents(namespace);
    const pods = await Promise.all([...deployments, ...statefulsets].map((one) => admit(one)));
    const containers = pods.flatMap(({ spec }) =>
      spec.containers.concat(spec.initContainers ?? []),
    );

    expect(pods).toHaveLength(workloads);
    expect(containers.filter((one) => !one.securityContext.readOnlyRootFilesystem)).toEqual([]);
    await expect(admit(deployments[0], { securityContext: {} })).rejects.toThrow('PodSecurity');
  }

  test('install, with pods that the restricted level admits', async () => {
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await cluster.request('/api/v1/namespaces', { metadata: { name: namespace, labels } });

    expect(await helm('install', chart, ...flags)).toContain('STATUS: deployed');
    await expectRestrictedPods();
  });

  test('upgrade to a new image with every option on', async () => {
    const { secrets: before = [] } = await contents(namespace);
    await helm('upgrade', chart, ...flags, ...asFlags({ ...everyOption, 'image.tag': 'next' }));
    const found = await contents(namespace);

    for (const { spec } of found.deployments) {
      const { initContainers, containers } = spec.template.spec;
      expect([initContainers[0].image, containers[0].image]).toEqual(Array(2).fill('murmur:next'));
    }
    expect(found.ingresses).toHaveLength(1);
    expect(found.horizontalpodautoscalers).toHaveLength(1);
    expect(found.networkpolicies).toHaveLength(2 + policies);
    expect(before).toHaveLength(keys);
    expect((found.secrets ?? []).map(({ data }) => data)).toEqual(before.map(({ data }) => data));
    expect(found.poddisruptionbudgets).toHaveLength(workloads);
    await expectRestrictedPods();
  });

  test('uninstall, leaving nothing', async () => {
    await helm('uninstall');
    expect(await contents(namespace)).toEqual({});
  });
});
