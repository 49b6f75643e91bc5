import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chmod, open, readdir, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sum } from 'd3-array';
import { tryLock } from 'fs-native-extensions';
import { makeHome } from '../../services/embedded/home.js';
import { holdAfter } from '../e2e/site.js';
import { startModelServer } from '../support/model-server.js';
import { until, workspace } from '../support/murmur.js';
import { configFor, writeSweep } from '../support/sweeps.js';

let server, space, home, kept;

beforeAll(async () => {
  server = await startModelServer();
  space = await workspace(configFor(server));
  home = space.env.MURMUR_HOME;
  await space.ok('run', await writeSweep(space, 'kept', 'network-games'));
  kept = await space.ok('export', 'kept', 'actions');
});
beforeEach(() => server.reset());
afterAll(async () => {
  await space.close();
  await server.stop();
});

async function files() {
  const names = ['.', ...(await readdir(home, { recursive: true }))];
  // The lease's file changes its name.
  const stats = await Promise.all(names.map((name) => stat(join(home, name)).catch(() => null)));
  return stats.flatMap((stats, at) => (stats ? { name: names[at], ...stats } : []));
}
const openToOthers = async () =>
  (await files()).filter(({ mode }) => mode & 0o077).map(({ name }) => name);

test("a new folder is its owner's alone, and so is one that was open to all", async () => {
  expect(await openToOthers()).toEqual([]);

  // As earlier releases left it.
  await rm(join(home, 'lease'), { recursive: true });
  execFileSync('chmod', ['-R', 'a+rwX', home]);
  await space.ok('status');
  expect(await openToOthers()).toEqual([]);
});

test('a folder that holds other things too keeps its mode', async () => {
  await chmod(space.folder, 0o755);
  await chmod(await space.write('.gitignore', 'mine'), 0o644);
  await makeHome(space.folder);
  expect((await stat(join(space.folder, '.gitignore'))).mode & 0o777).toBe(0o644);
  expect((await stat(space.folder)).mode & 0o777).toBe(0o755);
});

test('a removed sweep gives its space back, and no file holds its replies', async () => {
  const size = async () => sum(await files(), ({ size }) => size);
  const holders = () =>
    spawnSync('grep', ['-rlF', 'a-private-reply', home], { encoding: 'utf8' }).stdout;
  // Postgres keeps short texts in their rows, and long ones apart.
  server.script.chat = () =>
    `<think>a-private-reply ${randomBytes(server.counts.calls % 2 ? 80_000 : 8).toString('hex')}</think>{"action": 0}`;

  const before = await size();
  const holder = await space.hold();
  const sweep = { grid: {}, seeds: 4, params: { game: 'pgg', links: 0 } };
  await space.ok('run', await writeSweep(space, 'private', 'network-games', sweep));
  expect(await size()).toBeGreaterThan(before + 15e6);
  expect(holders()).not.toBe('');

  await space.ok('remove', 'private', '--yes');
  expect(await size()).toBeLessThan(before + 1e6);
  expect(holders()).toBe('');

  await holder.signal('SIGKILL');
  expect(await space.ok('export', 'kept', 'actions')).toBe(kept);
});

test('a copy of an open folder opens at once, and no command on it reaches the original', async () => {
  const holder = await space.hold();
  const copy = join(space.folder, 'copy');
  holder.child.kill('SIGSTOP');
  execFileSync('cp', ['-a', home, copy]);
  holder.child.kill('SIGCONT');
  const remove = () => space.start(['remove', 'kept', '--yes'], { MURMUR_HOME: copy }).ended;

  // As while another command is opening the copy.
  const lock = await open(join(copy, 'lock'), 'a');
  expect(tryLock(lock.fd)).toBe(true);
  expect((await remove().finally(() => lock.close())).code).toBe(2);

  expect(await remove()).toMatchObject({ code: 0, stderr: '' });
  expect((await space.status('kept')).state).toBe('complete');
  await holder.release();
});

describe('on another machine', () => {
  const preload = `import os from 'node:os'; import { syncBuiltinESMExports } from 'node:module';
    os.hostname = () => 'node17'; syncBuiltinESMExports();`;
  const node17 = {
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(preload)}`,
    MURMUR_LEASE_SECONDS: '1',
  };
  /** The next process then locks a file of its own, as where locks do not reach other machines. */
  const partLocks = () => rm(join(home, 'lock'));
  const refusal = (pid) => ({
    code: 2,
    stderr: expect.stringMatching(`process ${pid} on node17 has .* open`),
  });

  test('a holder whose lock reaches this one is refused with its name, though a plan is still made', async () => {
    const notice = {
      url: server.ollamaUrl,
      token: 't',
      pid: 7,
      place: '',
      endpoints: {},
      keys: {},
    };
    await space.write(
      'home/host.json',
      JSON.stringify({ ...notice, machine: 'node17', boot: 'b' }),
    );
    const lock = await open(join(home, 'lock'), 'a');

    expect(tryLock(lock.fd)).toBe(true);
    const planned = await space.cli('plan', 'kept.yaml');
    expect(await space.cli('status').finally(() => lock.close())).toMatchObject(refusal(7));
    expect(planned.code).toBe(0);
    expect(planned.stdout + planned.stderr).toMatch(/no stored one was read: process 7 on node17/);
  });

  test('a holder whose lock does not is refused too; frozen, it is replaced and writes no more', async () => {
    const release = holdAfter(server, 40);
    const run = space.start(['run', await writeSweep(space, 'moved', 'network-games')], node17);
    await until('its calls are held', () => server.counts.calls === 48);
    await partLocks();
    expect(await space.cli('status')).toMatchObject(refusal(run.child.pid));

    run.child.kill('SIGSTOP');
    release();
    expect(await space.cli('run', 'moved.yaml')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('on node17 did not close'),
    });

    const written = async () => (await files()).map(({ name, mtimeMs }) => [name, mtimeMs]);
    const before = await written();
    expect(await run.signal('SIGCONT')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('another machine took it over'),
    });
    expect(await written()).toEqual(before);
    expect(await space.ok('export', 'moved', 'actions')).toBe(kept);
  });
});

test("files that a power cut left empty are no obstacle, and real damage gives Postgres's reason", async () => {
  for (const name of ['postgres/postmaster.pid', 'host.json'])
    await writeFile(join(home, name), '');
  expect(await space.ok('export', 'kept', 'actions')).toBe(kept);

  await truncate(join(home, 'postgres/global/pg_control'), 0);
  expect((await space.cli('status')).stderr).toMatch(
    /Postgres says: could not read file .*pg_control/,
  );
});
