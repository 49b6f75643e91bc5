import { spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { cached } from './cache.js';
import { findProgram } from './find-program.js';
import { run } from './run.js';

const PINS = 'infra/stack/python.txt';
const IS_FIT = 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))';

/** A Python that the pinned tools run on. */
export function findPython(): string | undefined {
  const python = findProgram('python3');
  return python && spawnSync(python, ['-c', IS_FIT]).status === 0 ? python : undefined;
}

/**
 * A virtual environment with the packages that infra/stack/python.txt pins. Its folder `wheels` has
 * them too, so that a test can make further environments without a network.
 */
export async function pythonTools(): Promise<string> {
  return cached('python', await readFile(PINS, 'utf8'), async (folder) => {
    const wheels = join(folder, 'wheels');
    const pip = join(folder, 'bin', 'pip');
    const pinned = ['--quiet', '--no-deps', '--requirement', PINS];

    await run('python3', ['-m', 'venv', folder]);
    await run(pip, ['download', '--only-binary=:all:', '--dest', wheels, ...pinned]);
    await run(pip, ['install', '--quiet', '--no-index', '--find-links', wheels, 'uv']);
    await installOffline(folder, folder, ['--no-deps', '--requirement', resolve(PINS)]);
  });
}

/** Installs from the tools' wheels. uv links what it has unpacked before, where pip would unpack it again. */
export async function installOffline(tools: string, venv: string, what: string[]): Promise<void> {
  const offline = ['--no-config', '--offline', '--no-index', '--find-links', join(tools, 'wheels')];
  await run(join(tools, 'bin/uv'), ['pip', 'install', '--python', venv, ...offline, ...what], {
    env: { UV_CACHE_DIR: join(tools, 'uv-cache') },
  });
}
