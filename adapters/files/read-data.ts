import { join, parse } from 'node:path';
import { codeOf, InputError, messageOf } from '../../core/input/errors.js';
import type { DataFile } from '../../core/items/data-file.js';
import { decodeText } from './decode-text.js';
import { localDisk, type Disk } from './disk.js';
import { checkBytes, checkRecords } from './read-data/limits.js';

type Reader = (bytes: Buffer, path: string) => Promise<DataFile[]>;

const delimited: Reader = async (bytes, path) => [
  (await import('./read-data/delimited.js')).readDelimited(decodeText(bytes, path), path),
];
const json: Reader = async (bytes, path) => [
  (await import('./read-data/json.js')).readJson(decodeText(bytes, path), path),
];
const yaml: Reader = async (bytes, path) => [
  (await import('./read-data/yaml.js')).readYaml(decodeText(bytes, path), path),
];
const parquet: Reader = async (bytes, path) => [
  await (await import('./read-data/parquet.js')).readParquet(bytes, path),
];
const xlsx: Reader = async (bytes, path) =>
  (await import('./read-data/xlsx.js')).readXlsx(bytes, path);

const READERS: Record<string, Reader> = {
  '.csv': delimited,
  '.tsv': delimited,
  '.txt': delimited,
  '.json': json,
  '.jsonl': json,
  '.ndjson': json,
  '.yaml': yaml,
  '.yml': yaml,
  '.parquet': parquet,
  '.xlsx': xlsx,
};

/** What a file with these first bytes is, whatever its name says. */
const SIGNATURES = [
  {
    hex: '504b0304',
    extension: '.xlsx',
    is: 'an Excel workbook or another zip archive; rename it to .xlsx, or save it as CSV',
  },
  { hex: '5041523115', extension: '.parquet', is: 'a Parquet file; rename it to .parquet' },
  { hex: 'd0cf11e0', is: 'an old (.xls) or encrypted Excel workbook; save it as .xlsx or CSV' },
  { hex: '1f8b08', is: 'compressed with gzip; unpack it' },
];

/** In a folder, .txt is a licence or a note; other spreadsheets are refused, never passed over. */
const DATA_IN_FOLDER = /\.(csv|tsv|jsonl?|ndjson|ya?ml|parquet|xlsx?|ods)$/i;
/** Hidden files, Excel's lock files, and what macOS adds to a zip. */
const CLUTTER = /^(\.|~\$|__MACOSX$)/;

interface Found {
  path: string;
  group: string | null;
  size: number;
}

/** A data file, or every data file under a folder, decoded into plain JSON. */
export async function readData(path: string, disk = localDisk): Promise<DataFile[]> {
  const found = await orRefuse(path, () => filesAt(disk, path, null, new Set()));
  if (found.length === 0) {
    throw new InputError({ file: path, message: `the folder holds no ${extensions()} file` });
  }
  checkBytes(
    found.reduce((sum, { size }) => sum + size, 0),
    path,
  );

  const files: DataFile[] = [];
  let bytes = 0;
  let records = 0;

  for (const entry of found) {
    for (const file of await readOne(disk, entry)) {
      records += file.rows.length - (file.kind === 'grid' ? 1 : 0);
      checkRecords(records, path);

      // Row by row, as compression and aliases let a small file stand for a vast one.
      for (const row of file.rows) {
        bytes += Buffer.byteLength(JSON.stringify('cells' in row ? row.cells : row.values));
        checkBytes(bytes, path);
      }
      files.push({ ...file, group: entry.group ?? file.group });
    }
  }
  return files;
}

/** Whether a file's name says that it holds rows. One that ends in .txt may hold anything. */
export function isTable(path: string): boolean {
  return /\.(csv|tsv|jsonl?|ndjson|ya?ml|parquet|xlsx)$/i.test(path);
}

function extensions(): string {
  return new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(Object.keys(READERS));
}

async function filesAt(
  disk: Disk,
  path: string,
  group: string | null,
  seen: Set<string>,
): Promise<Found[]> {
  const entry = await disk.stat(path);
  if (entry.isFile()) return [{ path, group, size: entry.size }];

  const real = await disk.realpath(path);
  if (seen.has(real)) return [];
  seen.add(real);

  const found: Found[] = [];
  for (const name of (await disk.readdir(path)).filter((name) => !CLUTTER.test(name)).sort()) {
    const child = join(path, name);
    const isFolder = (await orRefuse(child, () => disk.stat(child))).isDirectory();
    if (!isFolder && !DATA_IN_FOLDER.test(name)) continue;

    found.push(
      ...(await filesAt(disk, child, group ?? (isFolder ? name : parse(name).name), seen)),
    );
  }
  return found;
}

async function readOne(disk: Disk, { path }: Found): Promise<DataFile[]> {
  const extension = parse(path).ext.toLowerCase();
  const reader = READERS[extension];
  if (!reader) throw new InputError({ file: path, message: `save the data as ${extensions()}` });

  const bytes = await orRefuse(path, () => disk.readFile(path));
  const format = SIGNATURES.find(({ hex }) => bytes.toString('hex', 0, 8).startsWith(hex));
  if (format && format.extension !== extension) {
    throw new InputError({ file: path, message: `despite its name, this is ${format.is}` });
  }

  const files = await orRefuse(path, () => reader(bytes, path));
  if (files.every(({ rows }) => rows.length === 0)) {
    throw new InputError({ file: path, message: 'the file is empty' });
  }
  return files;
}

/** Whatever stops a file from being read is the file's fault, and is reported under its name. */
async function orRefuse<T>(file: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof InputError) throw error;

    const missing = codeOf(error) === 'ENOENT';
    const message = missing ? 'no such file or folder' : `cannot be read: ${messageOf(error)}`;
    throw new InputError({ file, message });
  }
}
