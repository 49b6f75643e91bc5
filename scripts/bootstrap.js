// Plain JavaScript on Node alone: this runs before anything is installed or compiled.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const stamp = 'dist/.sources';

/** Installs the packages, unless node_modules already has the locked versions. */
export function install() {
  const record = 'node_modules/.package-lock.json';
  const installed = existsSync(record) ? readJson(record).packages : {};
  const isCurrent = Object.entries(readJson('package-lock.json').packages).every(
    ([path, locked]) =>
      path === '' || locked.optional || installed[path]?.version === locked.version,
  );
  if (isCurrent) return;

  // No dependency needs its install script, and ours would build.
  const command = existsSync(record) ? ['install', '--no-save'] : ['ci'];
  npm('Installing packages', [...command, '--include=dev', '--ignore-scripts']);
}

/** Builds dist/, unless it is as the last build left it, and no source has changed since. */
export function build() {
  const roots = ['package.json', 'package-lock.json', 'tsconfig.json'];
  const sources = fingerprint([...roots, ...readJson('tsconfig.json').include]);
  // The compiler alone puts an unbundled command there, which a wheel could not run.
  const state = () => sources + fingerprint(['dist/services/cli/main.js']);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === state()) return;

  npm('Building', ['run', 'build']);
  writeFileSync(stamp, state());
}

function fingerprint(paths) {
  const files = paths.flatMap(walk);
  const hash = createHash('sha256');

  for (const file of files.sort()) {
    const { size, mtimeMs } = statSync(file);
    hash.update(`${file} ${size} ${mtimeMs}\n`);
  }
  return hash.digest('hex');
}

function walk(path) {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    return existsSync(path) ? [path] : [];
  }
  return readdirSync(path).flatMap((name) => walk(join(path, name)));
}

/** Shows npm's output only if it fails. */
function npm(doing, args) {
  console.error(`${doing}...`);

  const cli = process.env.npm_execpath;
  const [program, ...before] = cli?.endsWith('npm-cli.js') ? [process.execPath, cli] : ['npm'];
  const { status, stdout, stderr, error } = spawnSync(program, [...before, ...args], {
    encoding: 'utf8',
  });
  if (status === 0) return;

  console.error(error?.message ?? stdout + stderr);
  console.error(`npm ${args.join(' ')} failed.`);
  process.exit(1);
}

function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}
