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
}

export interface Page<Row> {
  rows: Row[];
  /** The page is full, so more rows may follow. */
  full: boolean;
}

/** The first rows of a query: up to `limit`, and up to the one that takes them past PAGE_BYTES. */
export async function readPage<Row>(
  sql: Sql,
  { columns, from, params, order, limit, texts }: PageQuery<Row>,
): Promise<Page<Row>> {
  // Postgres knows a text's length without reading it.
  const size = ['0', ...texts.map((name) => `coalesce(octet_length(${quoted(name)}), 0)`)];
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
  return { rows, full: rows.length === limit || sum(texts, bytesIn) >= PAGE_BYTES };
}
