import { readdir, readFile, realpath, stat } from 'node:fs/promises';

/** Where a sweep file, and the files that it names, are read from. */
export interface Disk {
  stat(path: string): Promise<{ size: number; isFile(): boolean; isDirectory(): boolean }>;
  readFile(path: string): Promise<Buffer>;
  readdir(path: string): Promise<string[]>;
  realpath(path: string): Promise<string>;
}

export const localDisk: Disk = { stat, readFile, readdir, realpath };
