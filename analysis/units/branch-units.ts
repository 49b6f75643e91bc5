import { group } from 'd3-array';
import type { Branch } from '../../core/fork/parent.js';
import type { Unit } from '../../core/study/unit.js';

export interface Branched {
  unit: Unit;
  branch: Branch;
  /** Equal for duplicate items. */
  subject: string;
}

/**
 * Pairs a fork's episodes by parent and branch, and clusters them by the first of these that varies
 * among a cell's parents: the item, the episode that they go back to, the parent, or else the branch. No
 * key holds a cell, since cells share their seeds and so depend on each other.
 */
export function pairBranches(episodes: Branched[]): void {
  const levels = [
    { by: 'item', of: ({ subject }: Branched) => `item ${subject}` },
    { by: 'parent', of: ({ branch, subject }: Branched) => `${branch.parent.seed} ${subject}` },
    { by: 'parent', of: ({ branch }: Branched) => `from ${branch.parent.branches}` },
  ];
  const finest = { by: 'branch', of: ({ branch }: Branched) => `branch ${branch.number}` };

  for (const own of group(episodes, ({ branch }) => branch.parent.cell).values()) {
    const level = levels.find(({ of }) => new Set(own.map(of)).size > 1) ?? finest;

    for (const episode of own) {
      const { unit, branch } = episode;
      unit.pair = `${unit.pair} ${[...branch.parent.branches, branch.number]}`;
      unit.cluster = level.of(episode);
      unit.clusteredBy = level.by;
      unit.branch = branch;
    }
  }
}
