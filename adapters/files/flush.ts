import { mkdir, open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';

/** Waits until a file's content, or a folder's list of names, would survive a power cut. */
export async function flush(path: string): Promise<void> {
  // Windows flushes only what is open for writing, which a folder cannot be. It journals names itself.
  const isWindows = process.platform === 'win32';
  const handle = await open(path, isWindows ? 'r+' : 'r');
  try {
    if (!isWindows || (await handle.stat()).isFile()) await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Makes a folder and those above it, so that they would survive a power cut. */
export async function makeFolder(path: string): Promise<void> {
  const first = await mkdir(resolve(path), { recursive: true });
  for (let made = resolve(path); first && made.startsWith(first); made = dirname(made)) {
    await flush(dirname(made));
  }
}
