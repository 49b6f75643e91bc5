import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { ROOT } from '../support/murmur.js';

/** `npm test` points these at the checkout, whose packages an install must not lean on. */
function outsideEnv() {
  const { NODE_ENV, npm_config_local_prefix, PATH, ...env } = process.env;
  const folders = PATH.split(delimiter).filter((path) => !path.includes('node_modules'));
  return { ...env, PATH: folders.join(delimiter), npm_config_prefer_offline: 'true' };
}

async function run(cwd: string, program: string, ...args: string[]) {
  return (await promisify(execFile)(program, args, { cwd, env: outsideEnv() })).stdout;
}

/** What `npm pack` takes of the repository of `gitUrl`, in which nothing is installed. */
export async function packedFiles(folder: string): Promise<string[]> {
  const args = ['pack', '--json', '--silent'];
  const [{ files }] = JSON.parse(await run(join(folder, 'repository'), 'npm', ...args));
  return files.map(({ path }) => path);
}

export async function tarball(folder: string) {
  const args = ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder];
  return join(folder, (await run(ROOT, 'npm', ...args)).trim());
}

/** A repository of the working tree, which has no build in it. */
export async function gitUrl(folder: string) {
  const repository = join(folder, 'repository');
  const listed = await run(ROOT, 'git', 'ls-files', '-zco', '--exclude-standard');

  for (const file of listed.split('\0').filter((file) => file && existsSync(join(ROOT, file)))) {
    await cp(join(ROOT, file), join(repository, file));
  }
  const author = ['-c', 'user.name=Murmur', '-c', 'user.email=murmur@example.invalid'];
  await run(repository, 'git', 'init', '--quiet');
  await run(repository, 'git', 'add', '.');
  await run(repository, 'git', ...author, 'commit', '--quiet', '--no-gpg-sign', '-m', 'Snapshot');

  return `git+${pathToFileURL(repository)}`;
}

/** Installs into a new project, without our lockfile. A package that excludes this Node fails it. */
export async function install(project: string, source: string) {
  await mkdir(project, { recursive: true });
  await writeFile(join(project, 'package.json'), '{ "type": "module" }');
  await run(project, 'npm', 'install', '--engine-strict', '--no-audit', '--no-fund', source);
}
