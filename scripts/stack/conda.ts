import { readFile } from 'node:fs/promises';
import { cached } from './cache.js';
import { findProgram } from './find-program.js';
import { run } from './run.js';
import { StackError } from './stack-error.js';

export const installConda = 'install micromamba, mamba or conda (https://mamba.readthedocs.io)';

/** An activated shell has these as shell functions, and names the program in a variable. */
export function findConda(): string | undefined {
  const { MAMBA_EXE, CONDA_EXE } = process.env;
  return findProgram('micromamba', 'mamba', 'conda') ?? (MAMBA_EXE || CONDA_EXE || undefined);
}

/** The prefix of an environment with the packages that infra/stack/NAME.txt pins. */
export async function condaEnvironment(
  name: 'services' | 'test-tools' | 'bench' | 'pods',
): Promise<string> {
  const pins = await readFile(`infra/stack/${name}.txt`, 'utf8');
  const packages = pins.split('\n').filter((line) => line !== '' && !line.startsWith('#'));

  return cached(name, packages.join(), async (prefix) => {
    const conda = findConda();
    if (conda === undefined) {
      throw new StackError(`The local stack comes from conda-forge: ${installConda}.`);
    }

    const channel = ['--override-channels', '--channel', 'conda-forge'];
    await run(conda, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...packages]);
  });
}
