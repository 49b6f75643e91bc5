import { z } from 'zod';
import type { Disk } from '../../adapters/files/disk.js';
import { isTable, readData } from '../../adapters/files/read-data.js';
import { readEdges } from '../../adapters/files/read-edges.js';
import { readText } from '../../adapters/files/read-yaml.js';
import type { Path } from '../../core/cells/cell.js';
import { InputError } from '../../core/input/errors.js';
import { parseInput } from '../../core/input/parse-input.js';
import type { Naming } from '../../core/items/column-names.js';
import { recordsOf } from '../../core/items/records.js';
import { typedRows, typingColumns, type Typing } from '../../core/items/typed-rows.js';
import { edgeListSchema, linksIn } from '../../core/networks/edge-list.js';
import { MAX_ALTERNATIVES, type Submission } from '../../core/sweep/file.js';
import { isRecord } from '../../core/values/is-record.js';

type Alternatives = NonNullable<Submission['alternatives']>;

export interface FileReading {
  beside(path: string): string;
  disk: Disk;
  /** With it, rows are typed as items are. Without, a grid's cells are text, for a study's schema to read. */
  naming?: Naming | undefined;
}

const BINARY = /\.(xlsx|parquet)$/i;

const typedFileSchema = z.object({ file: z.string(), columns: z.strictObject(typingColumns) });

async function readRows(
  file: string,
  { disk, naming }: FileReading,
  typing: Typing = {},
): Promise<unknown> {
  const files = await readData(file, disk);
  if (!naming) return files.flatMap((data) => recordsOf(data));

  const slips = files.flatMap((data) => data.slips ?? []);
  if (slips.length > 0) throw new InputError(slips);

  const rows = typedRows(files, typing, naming);
  if (rows.length === 0) throw new InputError({ file, message: 'there are no rows of data' });
  return rows.map(({ columns }) => columns);
}

/** What a file can be read as, the likelier first. If nothing, throws the likelier one's error. */
async function readingsOf(file: string, reading: FileReading): Promise<unknown[]> {
  const rows = (): Promise<unknown> => readRows(file, reading);
  const text = (): Promise<unknown> => readText(file, reading.disk);
  if (BINARY.test(file)) return [await rows()];

  const results = await Promise.allSettled(isTable(file) ? [rows(), text()] : [text(), rows()]);
  const readings = results.flatMap((result) =>
    result.status === 'fulfilled' ? [result.value] : [],
  );

  const [first] = results;
  if (first?.status === 'rejected' && (isTable(file) || readings.length === 0)) throw first.reason;
  return readings;
}

/** The readings of a mapping that names a file, and undefined for any other. */
async function readingsAt(
  value: Record<string, unknown>,
  path: Path,
  reading: FileReading,
): Promise<unknown[] | undefined> {
  const { file, ...rest } = value;
  if (typeof file !== 'string') return undefined;

  const { beside, disk, naming = (names) => names } = reading;
  const locate = (inner: Path): Path => [...path, ...inner];
  const keys = Object.keys(rest);

  if (keys.length === 0) return readingsOf(beside(file), reading);
  if (keys.includes('directed')) {
    const list = parseInput(edgeListSchema, value, locate);
    return [linksIn(await readEdges(beside(file), disk), list)];
  }
  if (keys.join() !== 'columns' || !isRecord(rest.columns)) return undefined;

  const { columns } = parseInput(typedFileSchema, value, locate);
  return [await readRows(beside(file), { ...reading, naming }, columns)];
}

/** Replaces each `{ file: path }` with that file's text, rows or links, since workers share no disk. */
export async function withFiles(
  sections: Record<string, unknown>,
  reading: FileReading,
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

    const readings = await readingsAt(value, path, reading);
    if (!readings) return inRecord(value, path);

    const [likelier, ...others] = readings;
    alternatives.push(...others.map((other) => ({ path, value: other })));
    return likelier;
  }

  const values = await inRecord(sections, []);
  return { values, alternatives: alternatives.slice(0, MAX_ALTERNATIVES) };
}
