import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Murmur } from '../client/connect.js';
import { writeOut } from './output.js';

export function saveArchive(murmur: Murmur, sweep: string, file: string): Promise<void> {
  return writeOut(file, async (out) =>
    pipeline(await murmur.archive(sweep), createGzip(), out, { end: false }),
  );
}
