import { existsSync } from 'node:fs';
import { cp, readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { cluster, type Cluster } from '../support/cluster.js';
import { IS_LONG, longTest } from '../support/long.js';
import { ROOT, until, workspace, type Env, type Workspace } from '../support/murmur.js';
import { pluginGame } from '../support/plugin-game.js';
import { gitUrl, install, packedFiles, tarball } from './install.js';

const BIN = 'node_modules/.bin/murmur';

let project: Workspace;
let installed: string;
let lab: Cluster;

// From a git URL, npm builds a clone, packs it, and installs that tarball. That takes minutes.
beforeAll(async () => {
  project = await workspace({ plugins: ['./minority-game.js'] });
  installed = join(project.folder, 'node_modules/murmur-sim');
  await install(project.folder, await (IS_LONG ? gitUrl : tarball)(project.folder));

  const example = join(installed, 'examples/plugins/minority-game.js');
  await project.write('minority-game.js', await pluginGame(example));
  await project.write('minority.yaml', {
    study: 'network-games',
    params: { game: 'fewest', agents: 3, rounds: 2 },
  });
}, 600_000);

afterAll(() => Promise.all([lab?.close(), project?.close()]));

async function node(args: string[], env: Env = {}) {
  const { code, stdout, stderr } = await project.node(args, env).ended;
  if (code !== 0) throw new Error(`${args.join(' ')} ended with ${code}:\n${stdout}\n${stderr}`);
  return stdout;
}

longTest(
  'npm pack in a fresh clone has every file that a git URL installs',
  async () => {
    const entries = await readdir(installed, { recursive: true, withFileTypes: true });
    const files = entries
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => relative(installed, join(parentPath, name)))
      .filter((path) => !path.startsWith('node_modules/'));
    const packed = new Set(await packedFiles(project.folder));

    expect(files).toContain('dist/workflows/bundle.js');
    expect(files.filter((path) => !packed.has(path))).toEqual([]);
  },
  600_000,
);

test('the package has every file that its README links to', async () => {
  const readme = await readFile(join(installed, 'README.md'), 'utf8');
  const links = [...readme.matchAll(/\]\((?!\w+:)([^)#]+)/g)].map(([, path]) => path);

  expect(links).toContain('docs/sweeps.md');
  expect(links.filter((path) => !existsSync(join(installed, path)))).toEqual([]);
});

test('murmur serves the dashboard, runs a starter and a plugin, and writes a report', async () => {
  const ui = project.node([BIN, 'ui', '--port', '0']);
  const [url] = await until('the dashboard is up', () => {
    if (ui.child.exitCode !== null) throw new Error(ui.output.stderr);
    return /http:\S+(?=\n)/.exec(ui.output.stdout);
  });

  const page = await (await fetch(url)).text();
  const assets = [...page.matchAll(/(?:src|href)="([^"]+\.(?:js|css))"/g)];
  expect(assets.length).toBeGreaterThan(0);
  for (const [, path] of assets) expect((await fetch(new URL(path, url))).status).toBe(200);

  await node([BIN, 'init']);
  const starter = JSON.parse(await node([BIN, 'run', 'network-games.yaml', '--json']));
  expect(starter).toMatchObject({ state: 'complete', episodes: { completed: 2 * 3 * 6 } });

  await node([BIN, 'report', 'network-games', '--out', 'report']);
  expect(await readFile(join(project.folder, 'report/report.html'), 'utf8')).toContain('<svg');

  expect(JSON.parse(await node([BIN, 'run', 'minority.yaml', '--json'])).state).toBe('complete');
  await ui.signal('SIGTERM');
});

test("its worker plays a plugin's game on a cluster", async () => {
  lab = await cluster({ plugins: [join(project.folder, 'minority-game.js')] });
  await lab.services.worker.signal('SIGKILL');

  const env = { ...lab.env, MURMUR_CONFIG: 'murmur.yaml' };
  const worker = project.node([BIN, 'serve', 'worker', '--port', '0'], env);
  const ran = await Promise.race([
    node([BIN, 'run', 'minority.yaml', '--json'], env),
    worker.ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);

  expect(JSON.parse(ran).state).toBe('complete');
  expect((await worker.signal('SIGTERM')).code).toBe(0);
});

test('a strict TypeScript program compiles against the package, and runs', async () => {
  const { folder, node, write } = project;
  await cp(join(ROOT, 'tests/package/program.ts'), join(folder, 'program.ts'));
  await cp(join(installed, 'examples/consumers/games.ts'), join(folder, 'games.ts'));
  await write('games.yaml', { study: 'network-games', grid: { links: [0, 1, 2] } });
  await write(
    'tsconfig.json',
    JSON.stringify({
      compilerOptions: { strict: true, module: 'nodenext', target: 'es2023', types: ['node'] },
      files: ['program.ts', 'games.ts'],
    }),
  );

  const compiled = await node([join(ROOT, 'node_modules/typescript/bin/tsc')]).ended;
  expect(compiled).toMatchObject({ code: 0, stdout: '' });
  expect(await node(['program.js']).ended).toEqual({ code: 0, stdout: 'complete 6\n', stderr: '' });
});
