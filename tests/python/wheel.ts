import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installOffline, pythonTools } from '../../scripts/stack/python-tools.js';
import { run } from '../../scripts/stack/run.js';
import { copyEmptyDatabase } from '../support/empty-database.js';
import { ROOT, type Env } from '../support/murmur.js';

/** Builds the wheel as `npm run wheel` does, and installs it in a new virtual environment, offline. */
export async function installWheel() {
  const tools = await pythonTools();
  const folder = await mkdtemp(join(tmpdir(), 'murmur-wheel-'));
  const [venv, alone, dist] = ['venv', 'alone', 'dist'].map((name) => join(folder, name));
  const python = join(tools, 'bin/python');

  await run(python, ['-m', 'hatchling', 'build', '--target', 'wheel', '--directory', dist], {
    cwd: join(ROOT, 'python'),
    env: { ...process.env, npm_node_execpath: process.execPath },
  });
  const wheel = join(dist, (await readdir(dist))[0]);

  await run(python, ['-m', 'venv', '--without-pip', venv]);
  await installOffline(tools, venv, [wheel]);
  await run(python, ['-m', 'zipfile', '--extract', wheel, alone]);

  return {
    folder,
    wheel,
    /** The wheel, unpacked. */
    files: alone,
    /** Has the wheel and what it depends on, and nothing else. */
    bin: join(venv, 'bin'),

    /** Runs python/tests against the wheel's files, and returns pytest's last line. */
    async pytest(args: string[], env: Env = {}) {
      const database = join(folder, 'database');
      await copyEmptyDatabase(database);

      const flags = ['--quiet', '--tb=short', '-p', 'no:cacheprovider', `--basetemp=${folder}/tmp`];
      const output = await run(python, ['-m', 'pytest', ...flags, ...args], {
        cwd: join(ROOT, 'python'),
        env: { HOME: folder, PYTHONPATH: alone, MURMUR_TEST_DATABASE: database, ...env },
      });
      return output.trim().split('\n').at(-1);
    },

    remove: () => rm(folder, { recursive: true, force: true }),
  };
}
export type Installed = Awaited<ReturnType<typeof installWheel>>;
