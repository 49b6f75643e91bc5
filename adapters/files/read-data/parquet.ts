import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import type { DataFile } from '../../../core/items/data-file.js';
import { isRecord } from '../../../core/values/is-record.js';
import { asWritten, fileOf } from './document.js';
import { checkBytes, checkRecords } from './limits.js';

/** A Parquet file's rows. It has no lines, so a row's number from 1 stands in. */
export async function readParquet(bytes: Uint8Array, path: string): Promise<DataFile> {
  const file = new Uint8Array(bytes).buffer;
  const metadata = parquetMetadata(file);

  checkRecords(Number(metadata.num_rows), path);
  checkBytes(
    metadata.row_groups.reduce((sum, group) => sum + Number(group.total_byte_size), 0),
    path,
  );

  const rows = await parquetReadObjects({ file, metadata, compressors });
  return fileOf(
    rows.map((row, at) => ({ line: at + 1, value: plain(row) })),
    path,
  );
}

function plain(value: unknown): unknown {
  if (typeof value === 'bigint') return asWritten(Number(value), String(value));
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Uint8Array) return null;
  if (Array.isArray(value)) return value.map(plain);
  if (!isRecord(value)) return value ?? null;

  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, plain(entry)]));
}
