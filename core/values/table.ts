import { z } from 'zod';

export const valueSchema = z.union([z.string(), z.number(), z.boolean(), z.null()]);
/** Null is a missing value. Numbers are finite. */
export type Value = z.infer<typeof valueSchema>;

export const rowSchema = z.record(z.string(), valueSchema);
export type Row = z.infer<typeof rowSchema>;

export const columnsSchema = z.record(z.string(), z.enum(['text', 'integer', 'number', 'boolean']));
/** Column names, in order, with their types. */
export type Columns = z.infer<typeof columnsSchema>;
export type ColumnType = Columns[string];

export interface RowStream {
  columns: Columns;
  /** Pages of rows, so that memory stays flat. */
  pages: AsyncIterable<Row[]> | Iterable<Row[]>;
}
