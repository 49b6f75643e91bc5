import { createHash } from 'node:crypto';
import { brotliDecompressSync } from 'node:zlib';
import { z } from 'zod';
import { SWEEP_SUBJECT } from '../../core/events/event.js';
import { InputError } from '../../core/input/errors.js';
import { scoreStudy } from '../../core/score/study.js';
import { sweepFacts, type SweepFact } from '../../core/sweep/facts.js';
import { sweepName } from '../../core/sweep/file.js';
import { jsonExcess } from '../../core/values/json-size.js';
import {
  ARCHIVE_VERSION,
  headerSchema,
  MAX_LINE_BYTES,
  MAX_UNPACKED_BYTES,
  recordSchema,
  type ArchivedCommit,
  type ArchiveRecord,
} from './format.js';

interface Entry {
  record: Exclude<ArchiveRecord, { record: 'end' | 'packed' }>;
  /** The length of its line. */
  size: number;
}

/** One sweep of an archive. Its records end without an error only if it is whole. */
export interface Part {
  header: z.infer<typeof headerSchema>;
  records: AsyncGenerator<Entry>;
}

export function damaged(how: string): InputError {
  return new InputError(
    `the archive is damaged: ${how}. Nothing was imported; archive the sweep again`,
  );
}

async function* linesOf(bytes: AsyncIterable<Buffer>): AsyncGenerator<string> {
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

export function sweepFactsIn({ facts }: ArchivedCommit): SweepFact[] {
  const known = parsed(sweepFacts.array(), facts);
  if (!known) throw damaged("it holds an unknown event of the sweep's own");
  return known;
}

function parsedLine<T>(schema: z.ZodType<T>, line: string): T | undefined {
  try {
    return parsed(schema, JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Nothing else is stored packed, so a few bytes of it could fill the disk or the memory. */
function mayBePacked(record: ArchiveRecord | undefined): boolean {
  return record?.record === 'commit' && record.subject !== SWEEP_SUBJECT;
}

/** The line inside a packed one, or none if it is damaged or too large. */
function unpacked(brotli: string): string {
  try {
    const limit = { maxOutputLength: MAX_UNPACKED_BYTES };
    const line = brotliDecompressSync(Buffer.from(brotli, 'base64'), limit).toString();
    return jsonExcess(line) ? '' : line;
  } catch {
    return '';
  }
}

async function nextPart(lines: AsyncGenerator<string>): Promise<Part> {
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
      let line = next.value;
      let record = parsedLine(recordSchema, line);
      if (record?.record === 'packed') {
        line = unpacked(record.brotli);
        const inner = parsedLine(recordSchema, line);
        if (mayBePacked(inner)) record = inner;
      }
      number++;
      if (!record || record.record === 'packed') throw damaged(`line ${number} cannot be read`);

      if (record.record === 'end') {
        if (record.sha256 !== checksum.digest('hex')) throw damaged('its checksum does not match');
        return;
      }
      checksum.update(`${next.value}\n`);
      yield { record, size: line.length };
    }
    throw damaged('it is cut short');
  }

  return { header, records: records() };
}

/** The sweep, and then each of its scores. Read a part's records before you take the next. */
export async function* partsOf(
  bytes: AsyncIterable<Buffer>,
): AsyncGenerator<Part & { score?: string }> {
  const lines = linesOf(bytes);

  try {
    const sweep = await nextPart(lines);
    const { name, study, scores = [] } = sweep.header;
    if (!sweepName.safeParse(name).success || study === scoreStudy.name)
      throw damaged('it has a score without its sweep');
    if (new Set(scores).size < scores.length) throw damaged('it has a score twice');
    yield sweep;

    for (const score of scores) {
      const part = await nextPart(lines).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
      });
      if (part?.header.study !== scoreStudy.name) throw damaged(`it lacks the score ${score}`);
      yield { ...part, score };
    }
  } finally {
    await lines.return(undefined);
  }
}
