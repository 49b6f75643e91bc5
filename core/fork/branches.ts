// The episodes of a fork: parents × cells × branches.
import { group, range } from 'd3-array';
import type { Cell } from '../cells/cell.js';
import { episodeOf, type Episode } from '../episode/episode.js';
import type { Item } from '../items/item.js';
import type { Definition } from '../sweep/definition.js';
import { parentKey, type Branch, type ForkDesign, type Parent } from './parent.js';
import { forcing, treatmentOf } from './treatment.js';

export function branchId(cell: Pick<Cell, 'id'>, { parent, number }: Branch): string {
  return `${cell.id}-${parentKey(parent)}-b${number}`;
}

export function branchOf({ fork }: Definition, episode: string): Branch | undefined {
  const [, key = '', number = ''] = episode.split('-');
  const parent = fork?.parents.get(key);
  return parent && { parent, number: Number(number.slice(1)) };
}

export function branchEpisode(cell: Cell, item: Item | null, branch: Branch): Episode {
  const { parent, number } = branch;
  return {
    ...episodeOf(cell, item, parent.seed),
    id: branchId(cell, branch),
    fork: {
      parent: parent.episode,
      params: cell.params,
      treatments: (cell.fork?.treatments ?? []).map((it, at) => forcing(it, parent.purposes?.[at])),
      branches: [...parent.branches, number],
      preceding: parent.preceding,
    },
  };
}

/** Gives the cells in which a parent has branches: those from a round that it reached. */
export function cellsByParent(cells: Iterable<Cell>): (parent: Parent) => Cell[] {
  const byParent = group(cells, ({ fork }) => fork?.cell);
  return ({ cell, rounds }) =>
    (byParent.get(cell) ?? []).filter((own) => (treatmentOf(own)?.round ?? 0) <= rounds);
}

/** Branch by branch, so that a half-done fork has whole pairs of every parent. */
export function* branchesOf(
  cells: Iterable<Cell>,
  { parents, branches }: ForkDesign,
): Generator<{ episode: string; cell: string; item: string | null; seed: number }> {
  const cellsOf = cellsByParent(cells);

  for (const number of range(1, branches + 1)) {
    for (const parent of parents.values()) {
      const { item, seed } = parent;
      for (const cell of cellsOf(parent)) {
        yield { episode: branchId(cell, { parent, number }), cell: cell.id, item, seed };
      }
    }
  }
}
