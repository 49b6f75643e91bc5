import { failedByCell, type ListedEpisode } from '../../adapters/postgres/episode-lists.js';
import { rowsByEpisode } from '../../adapters/postgres/metric-rows.js';
import { readCalls } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { requestIn } from '../../core/calls/call.js';
import { branchOf } from '../../core/fork/branches.js';
import type { Item } from '../../core/items/item.js';
import type { SweepData } from '../../core/study/sweep-data.js';
import type { Row } from '../../core/values/table.js';
import { studyOf, type Context } from '../context.js';
import { labelledCells } from './cells.js';
import { episodePages } from './episodes.js';

export type Finished = Pick<
  ListedEpisode,
  'episode' | 'cell' | 'item' | 'seed' | 'calls' | 'questions' | 'invalid'
> & { rounds: number };

/** The episodes whose tables are whole. Fixed at the start, so that a running sweep adds none midway. */
export async function finishedEpisodes(context: Context, sweep: SweepRow): Promise<Finished[]> {
  const { cells } = await labelledCells(context, sweep);
  const finished: Finished[] = [];

  for (const { id } of cells) {
    for await (const page of episodePages(context, sweep, {
      cell: id,
      only: 'tabled',
      limit: 2000,
    })) {
      for (const { episode, item, seed, calls, questions, invalid, round } of page) {
        finished.push({ episode, cell: id, item, seed, calls, questions, invalid, rounds: round });
      }
    }
  }
  return finished;
}

/** What a study analyses. Rows are read a few episodes at a time, so memory stays flat. */
export async function dataOf(
  context: Context,
  sweep: SweepRow,
  finished: Finished[],
): Promise<SweepData<unknown, Item | null>> {
  const study = studyOf(context, sweep);
  const definition = await context.definitionOf(sweep);
  const { items } = definition;
  const { axes, cells } = await labelledCells(context, sweep);
  const cellsById = new Map(cells.map((cell) => [cell.id, cell]));

  return {
    axes,
    cells,
    failed: await failedByCell(context.db, sweep.id, definition.seeds),
    async requests(calls) {
      const stored = await readCalls(context.db, sweep.id, [...new Set(calls)]);
      return new Map(Array.from(stored, ([hash, { body }]) => [hash, requestIn(body)]));
    },
    async *episodes(...tables) {
      const ids = finished.map(({ episode }) => episode);
      const readers = tables.map((table) => ({
        table,
        reader: rowsByEpisode(context.db, { study, sweep: sweep.name, table }, ids),
      }));

      for (const { episode: id, cell: cellId, item, ...counts } of finished) {
        const rows: Record<string, Row[]> = {};
        for (const { table, reader } of readers) rows[table] = (await reader.next()).value ?? [];

        const cell = cellsById.get(cellId);
        const branch = branchOf(definition, id);
        if (cell) yield { id, cell, item: items.get(item ?? '') ?? null, branch, ...counts, rows };
      }
    },
  };
}
