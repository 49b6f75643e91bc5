import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT, workspace, type Workspace } from '../support/murmur.js';
import { pluginGame } from '../support/plugin-game.js';

let space: Workspace;
let folder: string;
let game: string;

beforeAll(async () => {
  space = await workspace();
  folder = await realpath(space.folder);
  game = await pluginGame(join(ROOT, 'examples/plugins/minority-game.js'));
  await space.write('sweep.yaml', {
    study: 'network-games',
    params: { game: 'fewest', agents: 3, rounds: 2 },
  });
});
afterAll(() => space.close());

/** Runs a command with a project of these files, in which nothing is installed. */
async function withProject(name: string, files: Record<string, string>, command = 'plan') {
  for (const [file, text] of Object.entries(files)) await space.write(`${name}/${file}`, text);
  const MURMUR_CONFIG = await space.write(`${name}/murmur.yaml`, { plugins: ['./plugin.js'] });
  return {
    MURMUR_CONFIG,
    run: () => space.start([command, 'sweep.yaml'], { MURMUR_CONFIG }).ended,
  };
}

const plan = async (name: string, files: Record<string, string>) =>
  (await withProject(name, files)).run();

test.each([
  ['commonjs', '{ "type": "commonjs" }'],
  ['typeless', '{}'],
])('a plugin of two files loads in a %s project without Murmur in it', async (name, manifest) => {
  const planned = await plan(name, {
    'package.json': manifest,
    'plugin.js': "export { default } from './game.js';",
    'game.js': game,
  });
  expect(planned).toMatchObject({ code: 0, stderr: '' });
});

test('a plugin that is written as CommonJS still loads', async () => {
  const planned = await plan('required', {
    'plugin.js': "require('node:os'); module.exports = { games: [] };",
  });
  expect(planned.stderr).toMatch(/game: .*fewest/);
});

test.each([
  ['syntax', '\n\nexport default { games: [ };', "Unexpected token '}'"],
  ['linking', "\n\nimport { absent } from 'murmur-sim';", "export named 'absent'"],
  ['with é (spaces)', '\n\nexport default absent;', 'absent is not defined'],
])('a fault at loading has its file and line: %s', async (name, source, message) => {
  const { code, stderr } = await plan(name, { 'plugin.js': source });

  expect(code).toBe(2);
  expect(stderr).toContain(`${message} (${folder}/${name}/plugin.js:3)`);
});

test('an exception in a round has its file and line', async () => {
  const source = game.replace('const outcome =', 'const outcome = sides.absent.length +');
  const line = source.split('\n').findIndex((text) => text.includes('sides.absent')) + 1;
  const { MURMUR_CONFIG, run } = await withProject('round', { 'plugin.js': source }, 'run');
  await space.hold({ MURMUR_CONFIG });

  const { stdout, stderr } = await run();
  expect(stdout + stderr).toContain(`(reading 'length') (${folder}/round/plugin.js:${line})`);
});
