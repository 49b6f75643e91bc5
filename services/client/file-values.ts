import type { Disk } from '../../adapters/files/disk.js';
import { readData } from '../../adapters/files/read-data.js';
import { readText } from '../../adapters/files/read-yaml.js';
import type { Path } from '../../core/cells/cell.js';
import { recordsOf } from '../../core/items/records.js';
import { MAX_ALTERNATIVES, type Submission } from '../../core/sweep/file.js';
import { isRecord } from '../../core/values/is-record.js';

type Alternatives = NonNullable<Submission['alternatives']>;

const BINARY = /\.(xlsx|parquet)$/i;
const TABLE = /\.(csv|tsv|jsonl?|ndjson|ya?ml)$/i;

async function readRows(file: string, disk: Disk): Promise<unknown> {
  return (await readData(file, disk)).flatMap((data) => recordsOf(data));
}

/** What a file can be read as, the likelier first. If nothing, throws the likelier one's error. */
async function readingsOf(file: string, disk: Disk): Promise<unknown[]> {
  if (BINARY.test(file)) return [await readRows(file, disk)];

  const readers = TABLE.test(file) ? [readRows, readText] : [readText, readRows];
  const results = await Promise.allSettled(readers.map((read) => read(file, disk)));
  const readings = results.flatMap((result) =>
    result.status === 'fulfilled' ? [result.value] : [],
  );

  const [first] = results;
  if (first?.status === 'rejected' && (TABLE.test(file) || readings.length === 0))
    throw first.reason;
  return readings;
}

/** Replaces each `{ file: path }` with that file's text or rows, since workers share no disk. */
export async function withFiles(
  sections: Record<string, unknown>,
  beside: (path: string) => string,
  disk: Disk,
): Promise<{ values: Record<string, unknown>; alternatives: Alternatives }> {
  const alternatives: Alternatives = [];

  async function inRecord(record: object, path: Path): Promise<Record<string, unknown>> {
    const entries: [string, unknown][] = [];
    for (const [key, entry] of Object.entries(record)) {
      entries.push([
        key,
        await inValue(entry, [...path, Array.isArray(record) ? Number(key) : key]),
      ]);
    }
    return Object.fromEntries(entries);
  }

  async function inValue(value: unknown, path: Path): Promise<unknown> {
    if (Array.isArray(value)) return Object.values(await inRecord(value, path));
    if (!isRecord(value)) return value;
    if (typeof value.file !== 'string' || Object.keys(value).length > 1)
      return inRecord(value, path);

    const [likelier, ...others] = await readingsOf(beside(value.file), disk);
    alternatives.push(...others.map((other) => ({ path, value: other })));
    return likelier;
  }

  const values = await inRecord(sections, []);
  return { values, alternatives: alternatives.slice(0, MAX_ALTERNATIVES) };
}
