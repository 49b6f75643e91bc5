import { randomUUID } from 'node:crypto';
import { open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { deflate, inflate } from 'node:zlib';
import { InputError, messageOf } from '../../core/input/errors.js';

/** Lets a stream be read twice, without holding it in memory. */
export interface Spool {
  /** Passes the stream on, and keeps what has passed. */
  record(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer>;
  replay(): AsyncGenerator<Buffer>;
  close(): Promise<void>;
}

function refuse(error: unknown): never {
  throw new InputError(
    `a compressed copy cannot be kept in ${tmpdir()} (${messageOf(error)}); make room there, or set TMPDIR`,
  );
}

export async function openSpool(): Promise<Spool> {
  const path = join(tmpdir(), `murmur-${randomUUID()}`);
  const file = await open(path, 'ax+', 0o600).catch(refuse);
  // A file without a name ends with its process, however that ends.
  await rm(path);
  const lengths: number[] = [];

  return {
    async *record(bytes) {
      for await (const chunk of bytes) {
        const packed = await promisify(deflate)(chunk, { level: 1 });
        await file.appendFile(packed).catch(refuse);
        lengths.push(packed.length);
        yield chunk;
      }
    },

    async *replay() {
      let position = 0;
      for (const length of lengths) {
        const { buffer } = await file.read(Buffer.alloc(length), 0, length, position);
        position += length;
        yield await promisify(inflate)(buffer);
      }
    },

    close: () => file.close(),
  };
}
