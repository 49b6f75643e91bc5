import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { builtInStudies } from '../../studies/index.js';
import { workspace, type Workspace } from '../support/murmur.js';

let space: Workspace;
beforeAll(async () => {
  space = await workspace();
});
afterEach(async () => {
  const written = (await readdir(space.folder)).filter((name) => name !== 'murmur.yaml');
  await Promise.all(written.map((name) => rm(join(space.folder, name), { recursive: true })));
});
afterAll(() => space.close());

const read = (file: string) => readFile(join(space.folder, file), 'utf8');

test.each(
  builtInStudies().flatMap(({ name, program, internal }) => (program || internal ? [] : name)),
)('init %s writes a sweep that plans within its own limit', async (study) => {
  const { written } = JSON.parse(await space.ok('init', study, '--json'));
  const plan = JSON.parse(await space.ok('plan', written[0], '--json'));

  expect(plan.study).toBe(study);
  expect(plan.calls).toBeLessThan(5000);
  expect(await read(written[0])).toMatch(/^# yaml-language-server: \$schema=sweep.schema.json\n/);
  expect(JSON.parse(await read('sweep.schema.json'))).toHaveProperty('properties.grid');
});

test('init writes an experiment of the gallery with all of its data', async () => {
  const { written } = JSON.parse(await space.ok('init', 'opinions', '--json'));
  const plan = JSON.parse(await space.ok('plan', 'opinions.yaml', '--json'));

  expect(written).toEqual([
    'opinions.yaml',
    'sweep.schema.json',
    'false-claims.csv',
    'personas.csv',
  ]);
  expect([plan.study, plan.episodes]).toEqual(['protocol', 18]);
});

test('init with no name writes the network games, and lists the rest', async () => {
  const stdout = await space.ok('init');

  expect(stdout).toMatch(/^Wrote network-games.yaml, sweep.schema.json.\n/);
  expect(stdout.match(/^ {2}[a-z-]+ +[A-Z].*\?$/gm)).toHaveLength(3 + 12 + 6);
  expect(stdout).toMatch(/commons +Can five fishers share a lake without emptying it\?/);
});

test('init --list writes nothing', async () => {
  const listed = JSON.parse(await space.ok('init', '--list', '--json'));

  expect(listed.map(({ name }) => name)).toContain('prisoners-dilemma');
  expect(await readdir(space.folder)).toEqual(['murmur.yaml']);
});

test("init leaves a user's sweep file alone, and writes nothing", async () => {
  await space.write('network-games.yaml', 'mine');
  const { code, stderr } = await space.cli('init');

  expect([code, stderr]).toEqual([2, expect.stringContaining('network-games.yaml: is already')]);
  expect(await read('network-games.yaml')).toBe('mine');
  expect((await readdir(space.folder)).sort()).toEqual(['murmur.yaml', 'network-games.yaml']);
});

test("init keeps a user's data, and says so", async () => {
  await space.write('premises.yaml', 'mine');

  expect(await space.ok('init', 'false-premise')).toContain('Kept the premises.yaml');
  expect(await read('premises.yaml')).toBe('mine');
});

test('init suggests the study that was meant', async () => {
  const { code, stderr } = await space.cli('init', 'false-premis');
  expect([code, stderr]).toEqual([2, expect.stringContaining('did you mean "false-premise"?')]);
});
