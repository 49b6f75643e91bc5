import { cross, range } from 'd3-array';
import type { AnyData } from '../../analysis/units/read-units.js';
import { labelCells } from '../../core/cells/cell-labels.js';
import { cellOf, type Cell } from '../../core/cells/cell.js';
import { branchId } from '../../core/fork/branches.js';
import type { Branch, Parent } from '../../core/fork/parent.js';
import { forkedCell } from '../../core/fork/treat.js';
import type { Treatment } from '../../core/fork/treatment.js';
import { measureRows } from './measured-study.js';

export const PARENT_CELL = cellOf({});

export interface MadeUpParent {
  parent: Parent;
  /** The measure `outcome` of one of its branches. */
  outcomeOf(treatment: Treatment, cell: Cell, branch: Branch): number | Promise<number>;
}

export function parentOf(own: Pick<Parent, 'item' | 'seed' | 'rounds' | 'outcome'>): Parent {
  const episode = `${PARENT_CELL.id}-${own.item}-${own.seed}`;
  return { episode, cell: PARENT_CELL.id, branches: [], ...own };
}

/** A fork as an analysis reads it, with a cell for each treatment. */
export async function madeUpFork(
  treatments: Treatment[],
  parents: MadeUpParent[],
  branches: number,
): Promise<AnyData> {
  const { axes, cells } = labelCells(treatments.map((it) => forkedCell(PARENT_CELL, it)));
  const arms = cells.flatMap(
    (cell) => cell.fork?.treatments.map((treatment) => ({ cell, treatment })) ?? [],
  );

  const episodes = await Promise.all(
    cross(parents, cross(arms, range(1, branches + 1))).map(
      async ([{ parent, outcomeOf }, [{ cell, treatment }, number]]) => {
        const branch = { parent, number };
        const item = parent.item === null ? null : { id: parent.item, text: parent.item };
        const rows = {
          measures: measureRows({ outcome: await outcomeOf(treatment, cell, branch) }),
        };
        const counts = { calls: 0, questions: 0, invalid: 0 };
        return {
          id: branchId(cell, branch),
          cell,
          item,
          seed: parent.seed,
          branch,
          ...counts,
          rows,
        };
      },
    ),
  );

  return {
    axes,
    cells,
    async *episodes() {
      yield* episodes;
    },
  };
}
