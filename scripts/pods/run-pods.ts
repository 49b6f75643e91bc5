// npm run pods: builds the images, and runs tests/pods on a Kubernetes node of its own. See CONTRIBUTING.md.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { isRoot, makePassable } from '../stack/cache.js';
import { condaEnvironment } from '../stack/conda.js';
import { findProgram } from '../stack/find-program.js';
import { kafkaJars } from '../stack/kafka-jars.js';
import { runCommand } from '../stack/run-command.js';
import { StackError } from '../stack/stack-error.js';
import { buildImages } from './images.js';

const PROGRAMS = ['buildah', 'containerd', 'runc', 'debootstrap', 'nft', 'conntrack', 'ip'];
const PACKAGES =
  'buildah containerd runc containernetworking-plugins debootstrap nftables conntrack iproute2';

function checkedRelease(): string {
  const release = process.env.MURMUR_RELEASE;
  if (!isRoot || !existsSync('/sys/fs/cgroup/pids'))
    throw new StackError('the node needs root, on Linux with cgroup v1');
  if (!PROGRAMS.every((program) => findProgram(program)))
    throw new StackError(`the node needs more programs: apt-get install ${PACKAGES}`);
  if (!release || !existsSync(join(release, 'dist')))
    throw new StackError('set MURMUR_RELEASE to a checkout of the last release, after "npm ci"');
  return resolve(release);
}

await runCommand(async () => {
  const release = checkedRelease();
  const folder = await mkdtemp(join(tmpdir(), 'murmur-pods-'));
  await makePassable(folder);

  // Nothing can be downloaded once the test has its own network.
  await kafkaJars(await condaEnvironment('services'));
  const tools = [await condaEnvironment('test-tools'), await condaEnvironment('pods')];
  await buildImages(join(folder, 'images'), release);

  const PATH = [process.env.PATH, ...tools.map((prefix) => join(prefix, 'bin'))].join(delimiter);
  // The node's programs end with its namespaces, and so after jest.
  const jest = [
    'npm',
    'run',
    'jest',
    '--',
    '--testMatch=**/*.pods.ts',
    '--forceExit',
    ...process.argv.slice(2),
  ];
  const { status } = spawnSync('bash', ['scripts/pods/isolate.sh', folder, ...jest], {
    env: { ...process.env, PATH, MURMUR_RELEASE: release, PODS_FOLDER: folder },
    stdio: 'inherit',
  });

  if (status === 0) await rm(folder, { recursive: true });
  else console.error(`The logs of the node and its pods are in ${join(folder, 'log')}`);
  return status ?? 1;
});
