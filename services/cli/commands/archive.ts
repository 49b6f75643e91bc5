import { createReadStream } from 'node:fs';
import { pipeline as chain, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError, messageOf } from '../../../core/input/errors.js';
import type { JsonFlag } from '../flags.js';
import { print } from '../output.js';
import { statusText } from '../print/status.js';
import type { Program } from '../program.js';
import { saveArchive } from '../save-archive.js';

async function* unpacked(file: string): AsyncGenerator<Buffer> {
  try {
    // An error of either stream ends the last one, and is thrown here.
    yield* chain(createReadStream(file), createGunzip(), () => {});
  } catch (error) {
    throw new InputError({
      file,
      message: `is no whole archive from "murmur archive": ${messageOf(error)}`,
    });
  }
}

export function archiveCommands(program: Program): void {
  program
    .command('archive')
    .description('write a whole sweep, prompts included, to one file')
    .argument('<sweep>')
    .requiredOption('--out <file>', 'gzipped JSON Lines')
    .withSweeps(async (murmur, sweep: string, flags: JsonFlag & { out: string }) => {
      await saveArchive(murmur, sweep, flags.out);
      print(flags, { archive: flags.out }, ({ archive }) => `Archived ${sweep} in ${archive}.`);
    });

  program
    .command('import')
    .description('take in an archive; "murmur resume" then goes on with an unfinished one')
    .argument('<file>')
    .option('--name <name>', "in place of the archive's")
    .withMurmur((murmur, file: string, { name }: { name?: string }) => {
      const lines = (): Readable => Readable.from(unpacked(file), { objectMode: false });
      return murmur.import(lines, name);
    }, statusText);
}
