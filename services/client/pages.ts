import type { Row, RowStream } from '../../core/table.js';
import type { TablePage } from '../../core/views/cells.js';

/** Every page of a route, each read from the `next` of the one before. */
export async function* pagesOf<Page extends { next: string | null }>(
  read: (after?: string) => Promise<Page>,
  first?: Page,
): AsyncGenerator<Page> {
  for (let page = first ?? (await read()); ; page = await read(page.next)) {
    yield page;
    if (page.next === null) return;
  }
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
      yield page.rows;
    }
  }
  return { columns: first.columns, pages: pages() };
}
