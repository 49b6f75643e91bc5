import { max, sum } from 'd3-array';
import { episodeBytes, replyBytes } from '../../adapters/postgres/stored-bytes.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { cellsByParent } from '../../core/fork/branches.js';
import { inheritedRounds, treatmentOf } from '../../core/fork/treatment.js';
import type { Context } from '../context.js';
import type { ResolvedFork } from './resolve.js';

/**
 * What a fork will take on the disk once it is complete. Every branch is an episode as large as its
 * parent. Replies are stored for the calls after the fork, and once for each parent's before it.
 */
export async function bytesOfFork(
  { db }: Context,
  sweep: SweepRow,
  { study, parents, cells, branches, needs }: ResolvedFork,
): Promise<number> {
  const heads = parents.map(({ head }) => head);
  const sizes = await episodeBytes(db, study, sweep.name, heads);
  const cellsOf = cellsByParent(cells);
  let [bytes, replies] = [0, sum(needs, ({ calls }) => calls)];

  for (const { parent, head } of parents) {
    const own = cellsOf(parent);
    const size = sizes.get(head.id) ?? { bytes: 0, calls: 0 };
    const inherited =
      max(
        own.flatMap((cell) => treatmentOf(cell) ?? []),
        inheritedRounds,
      ) ?? 0;

    bytes += branches * own.length * size.bytes;
    replies += (size.calls * inherited) / parent.rounds;
  }
  return Math.round(bytes + replies * (await replyBytes(db, sweep.id)));
}
