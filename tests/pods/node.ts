// A Kubernetes cluster of one node. It may start only under scripts/pods/isolate.sh.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { launch } from '../../scripts/stack/launch.js';
import { run } from '../../scripts/stack/run.js';
import { until } from '../support/murmur.js';

/** The node's address, and the ranges of pods and of services. */
export const NODE = '10.77.0.1';
const [PODS, SERVICES] = ['10.78.0.0/24', '10.79.0.0/24'];

export const FOLDER = `${process.env.PODS_FOLDER}`;
const file = (name: string) => join(FOLDER, name);
const KUBECONFIG = file('kubeconfig');
const env = { PATH: process.env.PATH, HOME: FOLDER, KUBECONFIG };

export const kubectl = (...args: string[]) => run('kubectl', args, { env });
export const helm = (...args: string[]) => run('helm', args, { env });
export const ctr = (...args: string[]) => run('ctr', ['--namespace=k8s.io', ...args]);

export async function write(name: string, content: string | object) {
  await writeFile(file(name), typeof content === 'string' ? content : stringify(content));
  return file(name);
}

function start(name: string, flags: Record<string, string | number | boolean>, ready = '') {
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  const [log, isReady] = [file(`log/${name}.log`), (output: string) => output.includes(ready)];
  return launch({ name, command: [name, ...args], env, cwd: FOLDER, log, isReady });
}

/** Lets pods reach a server on loopback, at the node's address and the same port. */
export async function expose(port: number) {
  const server = createServer((pod) => {
    const local = connect(port, '127.0.0.1');
    pod.pipe(local).pipe(pod);
    pod.on('error', () => local.destroy());
    local.on('error', () => pod.destroy());
  });
  await once(server.listen(port, NODE).unref(), 'listening');
}

async function startNetwork() {
  const isApart = Object.keys(networkInterfaces()).join() === 'lo';
  if (!isApart || !(await readFile('/proc/1/cmdline', 'utf8')).includes('isolate.sh'))
    throw new Error('a kubelet would change this machine; use "npm run pods"');

  await run('ip', ['link', 'add', 'node', 'type', 'bridge']);
  await run('ip', ['address', 'add', `${NODE}/24`, 'dev', 'node']);
  await run('ip', ['link', 'set', 'node', 'up']);
  await run('ip', ['route', 'add', SERVICES, 'dev', 'node']);
  await writeFile('/proc/sys/net/ipv4/ip_forward', '1');
}

async function startControlPlane() {
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const key = await write('accounts.pem', `${privateKey.export({ type: 'pkcs1', format: 'pem' })}`);
  const cluster = { server: 'https://127.0.0.1:6443', 'insecure-skip-tls-verify': true };
  await write('kubeconfig', {
    clusters: [{ name: 'own', cluster }],
    users: [{ name: 'own', user: { token } }],
    contexts: [{ name: 'own', context: { cluster: 'own', user: 'own', namespace: 'murmur' } }],
    'current-context': 'own',
  });

  await start('etcd', { 'data-dir': '/dev/shm/etcd' }, 'ready to serve client requests');
  await start('kube-apiserver', {
    'etcd-servers': 'http://127.0.0.1:2379',
    'advertise-address': NODE,
    'cert-dir': file('certificates'),
    'token-auth-file': await write('tokens.csv', `${token},admin,1,system:masters\n`),
    'authorization-mode': 'RBAC',
    'service-account-issuer': cluster.server,
    'service-account-key-file': key,
    'service-account-signing-key-file': key,
    'service-cluster-ip-range': SERVICES,
    'kubelet-preferred-address-types': 'InternalIP',
  });
  await until(
    'the API server is ready',
    () => kubectl('get', '--raw=/readyz').catch(() => ''),
    300,
  );

  const alone = { kubeconfig: KUBECONFIG, 'leader-elect': false, 'secure-port': 0 };
  await start('kube-scheduler', alone);
  await start('kube-controller-manager', {
    ...alone,
    'service-account-private-key-file': key,
    'flex-volume-plugin-dir': file('volumes'),
    'node-monitor-grace-period': '10m',
  });

  const zones = `.:53 {\nbind ${NODE}\nkubernetes cluster.local {\nkubeconfig ${KUBECONFIG} own\nttl 1\n}\n}\n`;
  await start('coredns', { conf: await write('Corefile', zones) });
}

async function startRuntime() {
  const ipam = { type: 'host-local', subnet: PODS, routes: [{ dst: '0.0.0.0/0' }] };
  const network = { cniVersion: '0.4.0', name: 'pods', plugins: [{ type: 'ptp', ipam }] };
  await mkdir(file('cni'));
  await write('cni/pods.conflist', JSON.stringify(network));

  const config = [
    'version = 2',
    // It would make a folder in the machine's /opt, and these would load kernel modules.
    `disabled_plugins = ${JSON.stringify([
      'io.containerd.internal.v1.opt',
      ...['aufs', 'btrfs', 'devmapper', 'zfs'].map((it) => `io.containerd.snapshotter.v1.${it}`),
    ])}`,
    '[plugins."io.containerd.grpc.v1.cri"]',
    'sandbox_image = "localhost/pause:latest"',
    'disable_apparmor = true',
    'restrict_oom_score_adj = true',
    `cni = { bin_dir = "/usr/lib/cni", conf_dir = "${file('cni')}" }`,
  ];
  await start(
    'containerd',
    { config: await write('containerd.toml', config.join('\n')) },
    'booted',
  );
  for (const image of await readdir(file('images')))
    await ctr('images', 'import', file(`images/${image}`));
}

export async function startNode() {
  await startNetwork();
  await Promise.all([startControlPlane(), startRuntime()]);

  const config = await write('kubelet.yaml', {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    containerRuntimeEndpoint: 'unix:///run/containerd/containerd.sock',
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    clusterDNS: [NODE],
    clusterDomain: 'cluster.local',
    resolvConf: await write('resolv.conf', ''),
    cgroupDriver: 'cgroupfs',
    volumePluginDir: file('volumes'),
    // The rest keeps it from asking more of the machine than the caller has.
    failSwapOn: false,
    oomScoreAdj: 0,
    maxOpenFiles: Number(await run('sh', ['-c', 'ulimit -Hn'])),
    makeIPTablesUtilChains: false,
    imageGCHighThresholdPercent: 100,
    localStorageCapacityIsolation: false,
    evictionHard: { 'memory.available': '10Mi' },
  });
  await start('kubelet', { config, kubeconfig: KUBECONFIG, 'node-ip': NODE });
  await start('kube-proxy', {
    kubeconfig: KUBECONFIG,
    'proxy-mode': 'nftables',
    'cluster-cidr': PODS,
    'oom-score-adj': 0,
    // Zero leaves the machine's table of connections as it is.
    'conntrack-max-per-core': 0,
    'conntrack-tcp-timeout-established': 0,
    'conntrack-tcp-timeout-close-wait': 0,
  });
  await kubectl('wait', '--for=create', 'node/node', '--timeout=5m');
  await kubectl('wait', '--for=condition=Ready', 'node/node', '--timeout=5m');
}
