import { matchesOf, withoutCopies } from '../../../analysis/arms.js';
import { groupCells, nameOf, pick, valuesOf } from '../../../analysis/groups.js';
import type { Columns, Row } from '../../../core/values/table.js';
import type { Blocked } from '../../../stats/blocked-permutation.js';
import type { Sample, Samples } from './samples.js';

/** The parameters that decide who observes whom. */
export const WIRING = ['links', 'topology', 'schedule', 'manager'];

/** Samples that differ only in what is tested, and are named for that. */
export interface Series {
  name: string;
  /** What they share: the leading columns of their rows. */
  labels: Row;
  columns: Columns;
  samples: Sample[];
}

/** Groups the samples that pass `among` by every axis that is not `tested`. */
export function seriesOf(
  { axes, samples }: Samples,
  tested: string[],
  { among = () => true, fewest = 2 }: { among?: (sample: Sample) => boolean; fewest?: number } = {},
): Series[] {
  const cells = samples.filter(among).map(({ cell }) => cell);
  const { columns, split } = groupCells({ axes, cells }, { tested, always: ['game'], fewest });

  return split(samples).map(([{ name, labels, cells }, own]) => {
    const varying = tested.filter((axis) => valuesOf(cells, axis).size > 1);
    const nameFor = ({ cell, topology }: Sample): string =>
      nameOf(pick({ ...cell.labels, topology }, varying));
    return { name, labels, columns, samples: own.map((it) => ({ ...it, name: nameFor(it) })) };
  });
}

/** Each sample's welfare by seed, without the seeds that repeat another in every sample. */
export function blocksOf(samples: Sample[]): { blocks: Blocked<number>[]; values: number[][] } {
  const matches = withoutCopies(matchesOf(samples));
  const bySample = samples.map((_, condition) =>
    matches.flatMap(({ cluster, values }) => {
      const value = values[condition] ?? null;
      return value === null ? [] : [{ block: cluster, condition, value }];
    }),
  );
  return { blocks: bySample.flat(), values: bySample.map((own) => own.map((it) => it.value)) };
}

/** Whether the cells with finished episodes have finished the same seeds. */
export function shareSeeds(samples: Sample[]): boolean {
  const seeds = samples.map(({ observations }) => observations.map(({ unit }) => unit.seed).join());
  return new Set(seeds.filter(Boolean)).size <= 1;
}
