import type { Row } from '../../core/values/table.js';
import type { Murmur } from './connect.js';

/** The rows of a metric or analysis table, as `murmur export` gives them. `options` are the analysis's. */
export async function* readTable(
  murmur: Murmur,
  sweep: string,
  table: string,
  options?: Record<string, unknown>,
): AsyncGenerator<Row> {
  for await (const page of (await murmur.table(sweep, table, options)).pages) yield* page;
}
