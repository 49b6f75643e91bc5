import { Readable } from 'node:stream';
import { errorSchema, messageOf, UnavailableError } from '../../core/input/errors.js';

/** Holds an error's line, which is the last. */
const TAIL_BYTES = 16_384;

/** Passes on an archive from the API, and fails with the cause if it was not finished. */
export function wholeArchive(sweep: string, bytes: AsyncIterable<Buffer>): Readable {
  async function* checked(): AsyncGenerator<Buffer> {
    let tail = Buffer.from('\n');
    let failure: string | undefined;
    try {
      for await (const chunk of bytes) {
        tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
        failure = /\n\{"error":[^\n]*\n$/.exec(String(tail))?.[0];
        if (failure) break;
        yield chunk;
      }
    } catch (error) {
      throw new UnavailableError(
        `the API stopped while it sent the archive of "${sweep}" (${messageOf(error)}); try again`,
      );
    }
    if (failure === undefined) return;

    const { error } = errorSchema.parse(JSON.parse(failure));
    throw new Error(
      `sweep "${sweep}" cannot be archived: ${error}. Unless it was just removed, its stored data ` +
        `is damaged: run "murmur verify ${sweep}", and restore a backup`,
    );
  }
  return Readable.from(checked(), { objectMode: false });
}
