import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A build that counts its runs, and whose product prints its arguments and exits with 2. */
const fakeBuild = `
  import fs from 'node:fs';
  if (fs.existsSync('core/broken.ts')) throw new Error('core/broken.ts does not compile');
  fs.appendFileSync('builds', 'x');
  fs.mkdirSync('dist/services/cli', { recursive: true });
  fs.writeFileSync(
    'dist/services/cli/main.js',
    'console.log(process.argv.slice(2).join(" ")); process.exitCode = 2',
  );`;

let project;

const write = (path, text) => writeFileSync(join(project, path), text);
const builds = () => readFileSync(join(project, 'builds'), 'utf8').length;
const start = (...args) =>
  spawnSync(process.execPath, ['scripts/start.js', ...args], { cwd: project, encoding: 'utf8' });

beforeEach(() => {
  project = mkdtempSync(join(tmpdir(), 'murmur-bootstrap-'));
  mkdirSync(join(project, 'core'));

  for (const file of ['scripts/start.js', 'scripts/bootstrap.js']) {
    cpSync(file, join(project, file));
  }
  write('package.json', '{ "type": "module", "scripts": { "build": "node build.js" } }');
  write('package-lock.json', '{ "packages": { "": {} } }');
  write('tsconfig.json', '{ "include": ["core"] }');
  write('build.js', fakeBuild);
});

afterEach(() => rmSync(project, { recursive: true }));

test('npm start passes its arguments in, and the exit code out', () => {
  expect(start('--model', 'ollama/x')).toMatchObject({
    stdout: 'run examples/quickstart.yaml --model ollama/x --report\n',
    status: 2,
  });
});

test('it builds again only when a source has changed', () => {
  start();
  start();
  expect(builds()).toBe(1);

  write('core/new.ts', '');
  start();
  expect(builds()).toBe(2);
});

test('it builds again when something else has written the command', () => {
  start();
  write('dist/services/cli/main.js', '');

  expect([start().status, builds()]).toEqual([2, 2]);
});

test('a failed build is shown every time, and the old one is not run', () => {
  start();
  write('core/broken.ts', '');

  for (const { status, stdout, stderr } of [start(), start()]) {
    expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
    expect(stderr).toContain('core/broken.ts does not compile');
  }
});
