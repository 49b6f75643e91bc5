import { startPool } from '../../adapters/python/pool.js';
import { InputError } from '../../core/input/errors.js';
import { programSchema, type Program, type Source } from '../../core/python/hosts.js';
import { pythonSettingsSchema } from '../../core/python/settings.js';
import { createHosts } from '../python/local-hosts.js';
import type { Murmur } from './connect.js';
import type { SweepFile } from './sweep-file.js';

/** Which code a function has. Embedded, this also starts the hosts that play it. A cluster has its own. */
export async function programOf({ folder, env }: Murmur, source: Source): Promise<Program> {
  if (folder) return folder.config.python.lend(source);

  const pool = await startPool(
    createHosts(pythonSettingsSchema.parse({ processes: 2 }), env).launchOf([source]),
  );
  await pool.close();
  return programSchema.parse(pool.programs[0]);
}

/** A sweep file as the API takes it, which is never sent code or the path to any. */
export async function withProgram(
  murmur: Murmur,
  { python, ...file }: SweepFile,
): Promise<SweepFile> {
  if (!python) return file;

  const program = await programOf(murmur, python).catch((error: unknown) => {
    throw error instanceof InputError
      ? file.blame(new InputError({ path: ['python'], message: error.message }))
      : error;
  });
  return {
    ...file,
    submission: { ...file.submission, sweep: { ...file.submission.sweep, python: program } },
  };
}
