import { createHash } from 'node:crypto';
import { z } from 'zod';
import { InputError } from '../../core/errors.js';
import { jsonExcess } from '../../core/json-size.js';
import { ARCHIVE_VERSION, headerSchema, recordSchema, type ArchiveRecord } from './format.js';

const MAX_LINE_BYTES = 128 * 2 ** 20;

interface Entry {
  record: Exclude<ArchiveRecord, { record: 'end' }>;
  /** The length of its line. */
  size: number;
}

export function damaged(how: string): InputError {
  return new InputError(
    `the archive is damaged: ${how}. Nothing was imported; archive the sweep again`,
  );
}

export async function* linesOf(bytes: AsyncIterable<Buffer>): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let size = 0;

  for await (let chunk of bytes) {
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n')) {
      const line = Buffer.concat([...parts, chunk.subarray(0, end)]).toString();
      [parts, size, chunk] = [[], 0, chunk.subarray(end + 1)];

      const excess = jsonExcess(line);
      if (excess) throw damaged(`a line has ${excess}`);
      yield line;
    }
    parts.push(chunk);
    size += chunk.length;
    if (size > MAX_LINE_BYTES) throw damaged('a line is longer than 128 MiB');
  }
}

/** `validate` stops at the first flaw, where `parse` would describe millions of them. */
export function parsed<T>(schema: z.ZodType<T>, value: unknown): T | undefined {
  return z.validate(schema, value) ? schema.parse(value) : undefined;
}

function parsedLine<T>(schema: z.ZodType<T>, line: string): T | undefined {
  try {
    return parsed(schema, JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** The next sweep's header, and its records. They end without an error only if the archive is whole. */
export async function openArchive(lines: AsyncGenerator<string>): Promise<{
  header: z.infer<typeof headerSchema>;
  records: AsyncGenerator<Entry>;
}> {
  const first: string = (await lines.next()).value ?? '';

  const header = parsedLine(headerSchema, first);
  if (!header) throw new InputError('this is no archive that "murmur archive" wrote');
  if (header.murmur_archive > ARCHIVE_VERSION) {
    throw new InputError(
      `the archive has format ${header.murmur_archive}, from a later Murmur; upgrade this one`,
    );
  }

  async function* records(): AsyncGenerator<Entry> {
    const checksum = createHash('sha256').update(`${first}\n`);
    let number = 1;

    // Leaving a `for await` would end the lines, of which the sweep's scores need the rest.
    for (let next = await lines.next(); !next.done; next = await lines.next()) {
      const line = next.value;
      const record = parsedLine(recordSchema, line);
      number++;
      if (!record) throw damaged(`line ${number} cannot be read`);

      if (record.record === 'end') {
        if (record.sha256 !== checksum.digest('hex')) throw damaged('its checksum does not match');
        return;
      }
      checksum.update(`${line}\n`);
      yield { record, size: line.length };
    }
    throw damaged('it is cut short');
  }

  return { header, records: records() };
}
