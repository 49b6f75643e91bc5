import { group } from 'd3-array';
import type { Branch } from '../../core/fork/parent.js';
import type { Unit } from '../../core/study/unit.js';

export interface Branched {
  unit: Unit;
  branch: Branch;
  /** Equal for duplicate items. */
  subject: string;
}

type Drawn = Omit<Branched, 'unit'>;

/**
 * Clusters a fork's episodes by the first of these that varies among a cell's parents: the item, the
 * episode that they go back to, the parent, or else the branch. No key holds a cell, since cells share
 * their seeds and so depend on each other.
 */
export function clustered<T extends Drawn>(episodes: T[]): (T & { cluster: string; by: string })[] {
  const levels = [
    { by: 'item', of: ({ subject }: Drawn) => `item ${subject}` },
    { by: 'parent', of: ({ branch, subject }: Drawn) => `${branch.parent.seed} ${subject}` },
    { by: 'parent', of: ({ branch }: Drawn) => `from ${branch.parent.branches}` },
  ];
  const finest = { by: 'branch', of: ({ branch }: Drawn) => `branch ${branch.number}` };

  return [...group(episodes, ({ branch }) => branch.parent.cell).values()].flatMap((own) => {
    const { by, of } = levels.find(({ of }) => new Set(own.map(of)).size > 1) ?? finest;
    return own.map((episode) => ({ ...episode, cluster: of(episode), by }));
  });
}

/** Pairs a fork's episodes by parent and branch, and gives them their clusters. */
export function pairBranches(episodes: Branched[]): void {
  for (const { unit, branch, cluster, by } of clustered(episodes)) {
    unit.pair = `${unit.pair} ${[...branch.parent.branches, branch.number]}`;
    unit.cluster = cluster;
    unit.clusteredBy = by;
    unit.branch = branch;
  }
}
