// Builds the Dockerfiles as they are, with no registry. Debian and conda-forge stand in for their base images.
import { appendFile, cp, mkdir, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { cached } from '../stack/cache.js';
import { findConda } from '../stack/conda.js';
import { pythonTools } from '../stack/python-tools.js';
import { run } from '../stack/run.js';

/** By the image that it stands in for, what is added to Debian. */
const BASES = {
  'node:24-bookworm-slim': ['nodejs=24'],
  'python:3.13-slim-bookworm': ['python=3.13', 'pip'],
};
const EPISODES = 'examples/python/audit.py';

type Buildah = (...args: string[]) => Promise<string>;

function buildahIn(store: string): Buildah {
  const storage = ['--root', join(store, 'root'), '--runroot', join(store, 'run')];
  const env = { ...process.env, BUILDAH_ISOLATION: 'chroot', STORAGE_DRIVER: 'overlay' };
  // In a mount namespace of its own, so that a failed build leaves nothing mounted.
  return async (...args) =>
    (await run('unshare', ['--mount', 'buildah', ...storage, ...args], { env })).trim();
}

async function commitFolder(buildah: Buildah, root: string, name: string, ...config: string[]) {
  const container = await buildah('from', 'scratch');
  await buildah('copy', container, root, '/');
  await buildah('config', '--env', 'PATH=/usr/local/bin:/usr/bin:/bin', ...config, container);
  await buildah('commit', '--rm', container, name);
}

async function addBases(store: string): Promise<void> {
  const buildah = buildahIn(store);
  const debian = join(store, 'debian');
  const uris = await run('apt-get', ['download', '--print-uris', 'hostname']);
  const [, mirror = ''] = /^'(.*)\/pool\//.exec(uris) ?? [];

  await run('unshare', ['-mpf', 'debootstrap', '--variant=minbase', 'bookworm', debian, mirror]);
  await rm(join(debian, 'var/cache/apt'), { recursive: true });
  await appendFile(join(debian, 'etc/passwd'), 'node:x:1000:1000::/home/node:/bin/sh\n');
  await commitFolder(buildah, debian, 'pause', '--entrypoint', '["sleep", "infinity"]');

  for (const [name, packages] of Object.entries(BASES)) {
    const prefix = join(debian, 'usr/local');
    const from = ['--override-channels', '--channel=conda-forge', '--relocate-prefix=/usr/local'];
    await rm(prefix, { recursive: true });
    await run(findConda() ?? 'micromamba', ['create', '-qy', '-p', prefix, ...from, ...packages]);
    await commitFolder(buildah, debian, name);
  }
  await rm(debian, { recursive: true });
}

/** Behind a TLS proxy, npm and pip are lent its CA while they run. */
async function trustedProxy(folder: string): Promise<string[]> {
  const ca = process.env.NODE_EXTRA_CA_CERTS;
  if (!ca) return [];

  await writeFile(join(folder, 'npmrc'), 'cafile=/run/ca.crt\n');
  await writeFile(join(folder, 'pip.conf'), '[global]\ncert = /run/ca.crt\n');
  const lent = [
    `${ca}:/run/ca.crt`,
    `${folder}/npmrc:/root/.npmrc`,
    `${folder}/pip.conf:/etc/pip.conf`,
  ];
  return lent.map((volume) => `--volume=${volume}:ro`);
}

/** A lab's folder, as docs/kubernetes.md describes it. */
async function labIn(folder: string): Promise<string> {
  const python = join(await pythonTools(), 'bin/python');
  await run(python, ['-m', 'hatchling', 'build', '--target', 'wheel', '--directory', folder], {
    cwd: 'python',
    env: { ...process.env, npm_node_execpath: process.execPath },
  });
  await cp(EPISODES, join(folder, 'audit.py'));
  await writeFile(join(folder, 'requirements.txt'), '');
  return folder;
}

/** Leaves an archive in `folder` for each of pause, murmur:release, murmur:new and episodes. */
export async function buildImages(folder: string, release: string): Promise<void> {
  const buildah = buildahIn(await cached('pod-images', JSON.stringify(BASES), addBases));
  await mkdir(folder);
  const scratch = `${folder}.build`;
  const lab = await labIn(join(scratch, 'lab'));

  // The limits that buildah would ask for may be above the caller's.
  const files = (await run('sh', ['-c', 'ulimit -Hn'])).trim();
  const options = [
    ...['--layers', '--pull-never', '--network=host', '--format=docker'],
    ...[`--ulimit=nofile=${files}:${files}`, '--ulimit=nproc=4096:4096'],
    ...(await trustedProxy(scratch)),
  ];
  const images = [
    ['murmur:release', join(release, 'infra/Dockerfile'), release],
    ['murmur:new', resolve('infra/Dockerfile'), '.'],
    ['episodes:1', resolve('infra/python.Dockerfile'), lab],
  ] as const;

  for (const [name, file, context] of images) {
    console.error(`Building ${name}`);
    await buildah('build', ...options, '--file', file, '--tag', name, context);
  }
  for (const [at, name] of ['pause:latest', ...images.map(([name]) => name)].entries())
    await buildah('push', name, `docker-archive:${folder}/${at}.tar:localhost/${name}`);

  await buildah('rmi', '--prune');
  await rm(scratch, { recursive: true });
}
