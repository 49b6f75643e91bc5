// What a server remembers between its starts, in files that only their owner can read.
import { randomBytes } from 'node:crypto';
import { chmod, mkdir, readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError, messageOf } from '../../core/input/errors.js';

export interface State {
  folder: string;
  /** Empty if there is none. */
  read(name: string): Promise<string>;
  write(name: string, text: string): Promise<void>;
}

export function stateIn(folder: string): State {
  return {
    folder,
    read: async (name) => (await readFile(join(folder, name), 'utf8').catch(() => '')).trim(),
    write: (name, text) => writeFile(join(folder, name), `${text}\n`, { mode: 0o600 }),
  };
}

export async function openUserState(env: NodeJS.ProcessEnv): Promise<State> {
  const folder = resolve(env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'murmur');

  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await chmod(folder, 0o700);
  } catch (error) {
    throw new InputError(
      `a token cannot be kept in ${folder} (${messageOf(error)}); ` +
        'set XDG_STATE_HOME to a folder that you can write to',
    );
  }
  return stateIn(folder);
}

export function newSecret(): string {
  return randomBytes(24).toString('hex');
}

/** The secret of this name, which is made the first time. */
export async function keptSecret(state: State, name: string): Promise<string> {
  const kept = await state.read(name);
  if (/^[0-9a-f]{48}$/.test(kept)) return kept;

  const made = newSecret();
  await state.write(name, made);
  return made;
}
