import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, open, rm, stat, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { waitForLock } from 'fs-native-extensions';

export const isRoot = process.getuid?.() === 0;

/** Postgres refuses to run as root, and the account it gets instead cannot enter root's home. */
export function cacheFolder(): string {
  const usual = isRoot ? '/var/cache/murmur' : join(homedir(), '.cache', 'murmur');
  return resolve(process.env.MURMUR_CACHE || usual);
}

/** Makes a folder that the account of Postgres can pass through, when that is not ours. */
export async function makePassable(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  if (isRoot) await chmod(folder, (await stat(folder)).mode | 0o011);
}

/** Makes a folder that others cannot list, and cannot enter unless the account of Postgres has to. */
export async function makePrivate(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await chmod(folder, isRoot ? 0o711 : 0o700);
}

/**
 * Returns the cache's folder for `pins`, filling it first if no earlier run finished doing so.
 * The folder is named for the pins, so checkouts that pin different versions share one cache.
 */
export async function cached(
  name: string,
  pins: string,
  fill: (folder: string) => Promise<void>,
): Promise<string> {
  const version = createHash('sha256').update(pins).digest('hex').slice(0, 10);
  const folder = join(cacheFolder(), `${name}-${version}`);
  const complete = join(folder, '.complete');
  if (existsSync(complete)) return folder;

  await makePassable(cacheFolder());
  const lock = await open(`${folder}.lock`, 'a');

  try {
    await waitForLock(lock.fd);
    if (existsSync(complete)) return folder;

    console.error(`Installing ${name} in ${folder}`);
    await rm(folder, { recursive: true, force: true });
    await fill(folder);
    await writeFile(complete, '');
    return folder;
  } finally {
    await lock.close();
  }
}
