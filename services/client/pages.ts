import type { Row, RowStream } from '../../core/values/table.js';
import type { TablePage } from '../../core/views/cells.js';
import type { Status, StatusPage } from '../../core/views/status.js';

/** A page is handed on in pieces of this many rows, so that the request for the next gets a turn between them. */
const PIECE = 500;

/** Every page of a route, each read from the `next` of the one before while that one is in use. */
export async function* pagesOf<Page extends { next: string | null }>(
  read: (after?: string) => Promise<Page>,
  first?: Page,
): AsyncGenerator<Page> {
  let page = first ?? (await read());

  while (page.next !== null) {
    const next = read(page.next);
    // It fails where it is awaited, and not at all if the reader stops early.
    next.catch(() => {});
    yield page;
    page = await next;
  }
  yield page;
}

export async function everySweep(read: (after?: string) => Promise<StatusPage>): Promise<Status[]> {
  const all: Status[] = [];
  for await (const { sweeps } of pagesOf(read)) all.push(...sweeps);
  return all;
}

/** A sweep's table from its pages, of which the first is read at once. */
export async function tableFrom(
  sweep: string,
  read: (after?: string) => Promise<TablePage>,
): Promise<RowStream> {
  const first = await read();

  async function* pages(): AsyncGenerator<Row[]> {
    for await (const page of pagesOf(read, first)) {
      if (JSON.stringify(page.columns) !== JSON.stringify(first.columns)) {
        throw new Error(`sweep "${sweep}" was extended while it was read; read it again`);
      }
      for (let at = 0; at < page.rows.length; at += PIECE) yield page.rows.slice(at, at + PIECE);
    }
  }
  return { columns: first.columns, pages: pages() };
}
