import { chmod, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { makeFolder } from '../../adapters/files/flush.js';
import { InputError, messageOf } from '../../core/input/errors.js';

/** The names that Murmur gives to files in the folder, and hidden ones such as a file manager leaves. */
const OWN = /^(postgres|lease|lock|host\.json)(\.\w+)?$|^\.(gitignore|DS_Store|nfs\w+)$/;

/**
 * Makes the embedded folder, or one that is there, its owner's alone. Where `MURMUR_HOME` names a folder
 * that holds other things too, such as /tmp, only what Murmur keeps in it is closed.
 */
export async function makeHome(home: string): Promise<void> {
  try {
    await makeFolder(home);

    const names = await readdir(home);
    if (!names.includes('.gitignore'))
      await writeFile(join(home, '.gitignore'), '*\n', { mode: 0o600, flush: true });
    await writeFile(join(home, 'lock'), '', { flag: 'a', mode: 0o600 });

    // Whoever can read the lock file can hold a lock on it.
    await chmod(join(home, 'lock'), 0o600);
    if (names.every((name) => OWN.test(name))) {
      await chmod(join(home, '.gitignore'), 0o600);
      await chmod(home, 0o700);
    }
  } catch (error) {
    throw new InputError(
      `${home} cannot be used (${messageOf(error)}); set MURMUR_HOME to a folder of your own`,
    );
  }
}
