import { labelCells } from '../../core/cells/cell-labels.js';
import { cellOf } from '../../core/cells/cell.js';
import { episodeOf, type Episode } from '../../core/episode/episode.js';
import type { Item } from '../../core/items/item.js';
import type { Study } from '../../core/study/study.js';
import type { SweepData } from '../../core/study/sweep-data.js';
import type { Row } from '../../core/values/table.js';

export interface MadeUp {
  /** Unparsed parameters, one entry per cell. */
  cells: unknown[];
  items?: Item[] | undefined;
  seeds: number[];
  /** An episode's metric tables, `calls` among them if wanted. Null for one that did not finish. */
  rows(episode: Episode): Record<string, Row[]> | null;
}

/** A sweep as an analysis reads it, from rows that were never played: far quicker than `rehearse`. */
export function madeUp(study: Study, design: MadeUp): SweepData<unknown, Item | null> {
  const { axes, cells } = labelCells(
    design.cells.map((params) => cellOf(study.params.parse(params))),
  );

  const episodes = cells.flatMap((cell) =>
    (design.items ?? [null]).flatMap((item) =>
      design.seeds.flatMap((seed) => {
        const episode = episodeOf(cell, item, seed);
        const tables = design.rows(episode);
        if (!tables) return [];

        const { calls = [] } = tables;
        const counts = {
          calls: calls.length,
          questions: calls.filter(({ attempt }) => attempt === 1).length,
          invalid: calls.filter(({ attempt, valid }) => attempt === 2 && !valid).length,
        };
        return [{ id: episode.id, cell, item, seed, ...counts, tables }];
      }),
    ),
  );

  return {
    axes,
    cells,
    async *episodes(...names) {
      for (const { tables, ...episode } of episodes) {
        yield {
          ...episode,
          rows: Object.fromEntries(names.map((name) => [name, tables[name] ?? []])),
        };
      }
    },
  };
}
