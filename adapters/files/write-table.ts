import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ByteWriter, ParquetWriter, schemaFromColumnData } from 'hyparquet-writer';
import type { Columns, Row, RowStream, Value } from '../../core/values/table.js';

export const TABLE_FORMATS = ['csv', 'jsonl', 'parquet'] as const;
export type TableFormat = (typeof TABLE_FORMATS)[number];

/** A Parquet row group ends at this many characters and numbers, which bounds the memory held. */
const ROW_GROUP_SIZE = 2_000_000;
const PARQUET_TYPES = {
  text: 'STRING',
  integer: 'INT64',
  number: 'DOUBLE',
  boolean: 'BOOLEAN',
} as const;

/** What a spreadsheet would run, after OWASP's list, with the full-width signs that Excel takes. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;
const NUMERAL = /^[+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;

/** Empty text is "" and a missing value is nothing. Spreadsheets also split at tabs and semicolons. */
const NEEDS_QUOTES = /^\s*$|[",\r\n\t;]/;

/** Writes a page at a time, as fast as `out` takes it, and leaves `out` open. */
export async function writeTable(
  table: RowStream,
  format: TableFormat,
  out: Writable,
): Promise<void> {
  const encode = { csv, jsonl, parquet }[format];
  await pipeline(encode(table), out, { end: false });
}

function valueOf(row: Row, column: string): Value {
  return Object.hasOwn(row, column) ? (row[column] ?? null) : null;
}

/**
 * Most columns repeat the row above, so each keeps the text of its latest value. That makes CSV
 * three times as fast as csv-stringify, whose encoding would otherwise be most of an export's time.
 */
function lineWriter(
  names: string[],
  encode: (value: Value, column: number) => string,
): (row: Row) => string {
  const columns: { name: string; at: number; value?: Value; text?: string }[] = names.map(
    (name, at) => ({ name, at }),
  );

  return (row) => {
    let line = '';
    for (const column of columns) {
      const value = valueOf(row, column.name);
      if (value !== column.value) {
        column.value = value;
        column.text = encode(value, column.at);
      }
      line += column.text;
    }
    return line;
  };
}

function csvField(value: Value): string {
  if (typeof value !== 'string') return String(value ?? '');

  const text = withoutFormula(value);
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

async function* csv({ columns, pages }: RowStream): AsyncGenerator<string> {
  const names = Object.keys(columns);
  const line = lineWriter(names, (value, at) => (at > 0 ? ',' : '') + csvField(value));

  yield `${names.map(csvField).join(',')}\n`;
  // Readers skip a blank line, which a missing value in the only column would leave.
  for await (const page of pages) yield page.map((row) => `${line(row) || '""'}\n`).join('');
}

function withoutFormula(text: string): string {
  return FORMULA.test(text) && !NUMERAL.test(text) ? `'${text}` : text;
}

async function* jsonl({ columns, pages }: RowStream): AsyncGenerator<string> {
  const names = Object.keys(columns);
  const line = lineWriter(
    names,
    (value, at) => `${at > 0 ? ',' : ''}${JSON.stringify(names[at])}:${JSON.stringify(value)}`,
  );

  for await (const page of pages) yield page.map((row) => `{${line(row)}}\n`).join('');
}

async function* parquet({ columns, pages }: RowStream): AsyncGenerator<Uint8Array> {
  const bytes = new ByteWriter();
  const typed = Object.entries(columns).map(([name, type]) => ({
    name,
    type: PARQUET_TYPES[type],
    data: [],
  }));
  const file = new ParquetWriter({
    writer: bytes,
    schema: schemaFromColumnData({ columnData: typed }),
  });

  function drain(): Uint8Array {
    const written = bytes.getBytes().slice();
    bytes.index = 0;
    return written;
  }

  for await (const rows of rowGroups(pages)) {
    await file.write({ columnData: byColumn(columns, rows), rowGroupSize: rows.length });
    yield drain();
  }
  await file.finish();
  yield drain();
}

async function* rowGroups(pages: RowStream['pages']): AsyncGenerator<Row[]> {
  let rows: Row[] = [];
  let size = 0;

  for await (const page of pages) {
    for (const row of page) {
      rows.push(row);
      for (const value of Object.values(row))
        size += 4 + (typeof value === 'string' ? value.length : 0);
      if (size < ROW_GROUP_SIZE) continue;

      yield rows;
      rows = [];
      size = 0;
    }
  }
  if (rows.length > 0) yield rows;
}

function byColumn(columns: Columns, rows: Row[]): { name: string; data: (Value | bigint)[] }[] {
  return Object.entries(columns).map(([name, type]) => ({
    name,
    data: rows.map((row) => {
      const value = valueOf(row, name);
      return type === 'integer' && value !== null ? BigInt(value) : value;
    }),
  }));
}
