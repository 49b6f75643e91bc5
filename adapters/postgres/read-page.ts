import { sum } from 'd3-array';
import { quoted, type Sql } from './database.js';

/**
 * How much text is read or written at once. A reply may be 20 bytes or 256 KiB long, so a count of
 * rows bounds nothing. On its way through the driver and JSON, a page takes about ten times its size.
 */
export const PAGE_BYTES = 2 * 2 ** 20;

export interface PageQuery<Row> {
  columns: string;
  /** With its `where`. */
  from: string;
  params: unknown[];
  /** The columns of an index. */
  order: string;
  limit: number;
  /** The columns whose text counts toward the page's size. */
  texts: (keyof Row & string)[];
  /** The columns that give the length of more text, which is compressed. */
  lengths?: (keyof Row & string)[];
}

export interface Page<Row> {
  rows: Row[];
  /** The page is full, so more rows may follow. */
  full: boolean;
}

/** The first rows of a query: up to `limit`, and up to the one that takes them past PAGE_BYTES. */
export async function readPage<Row>(
  sql: Sql,
  { columns, from, params, order, limit, texts, lengths = [] }: PageQuery<Row>,
): Promise<Page<Row>> {
  // Postgres knows a text's length without reading it.
  const sizes = [...texts.map((name) => `octet_length(${quoted(name)})`), ...lengths.map(quoted)];
  const size = ['0', ...sizes.map((bytes) => `coalesce(${bytes}, 0)`)];
  const rows = await sql.query<Row>(
    `select ${columns} from (
       select *, sum(${size.join(' + ')}) over (order by ${order} rows unbounded preceding)
         - (${size.join(' + ')}) as "bytes before"
       from ${from} order by ${order} limit $${params.length + 1}) as page
     where "bytes before" < ${PAGE_BYTES} order by ${order}`,
    [...params, limit],
  );

  const bytesIn = (name: keyof Row): number =>
    sum(rows, (row) => Buffer.byteLength(String(row[name] ?? '')));
  const packed = sum(lengths, (name) => sum(rows, (row) => Number(row[name])));
  return { rows, full: rows.length === limit || sum(texts, bytesIn) + packed >= PAGE_BYTES };
}
