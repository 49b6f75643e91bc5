import { statfs } from 'node:fs/promises';

/** What can still be written to the disk that holds this folder. */
export async function freeBytes(folder: string): Promise<number> {
  const { blocks, bavail, bsize } = await statfs(folder);
  // Some virtual file systems give no size at all.
  return blocks === 0 ? Infinity : bavail * bsize;
}
