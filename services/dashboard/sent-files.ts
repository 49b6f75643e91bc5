import { basename } from 'node:path';
import type { Disk } from '../../adapters/files/disk.js';

/**
 * The files that a browser sent, in place of the server's disk. A browser tells a file's name and not
 * its folder, so a path finds the file of its last part.
 */
export function sentFiles(files: ReadonlyMap<string, Buffer>): Disk {
  const askedAs = new Map<string, string>();

  async function readFile(path: string): Promise<Buffer> {
    const name = basename(path);
    const content = files.get(name);
    if (!content) throw new Error(`no file named ${name} came with the sweep file; add it`);

    const earlier = askedAs.get(name) ?? path;
    if (earlier !== path) throw new Error(`${earlier} has the same name; rename one of them`);
    askedAs.set(name, path);
    return content;
  }

  return {
    readFile,
    async stat(path) {
      return { size: (await readFile(path)).length, isFile: () => true, isDirectory: () => false };
    },
    // No path is a folder.
    readdir: async () => [],
    realpath: async (path) => path,
  };
}
