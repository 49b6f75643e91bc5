import { matchesOf, withoutCopies, type Arm } from '../../../analysis/arms.js';
import { groupCells, nameOf, pick, type Group } from '../../../analysis/groups.js';
import { digest } from '../../../core/values/hash.js';
import type { Columns } from '../../../core/values/table.js';
import type { Blocked } from '../../../stats/blocked-permutation.js';
import { summarise, type Summary } from '../../../stats/summarise.js';
import type { Params } from '../params.js';
import type { GameCell, Outcome, Results } from './results.js';

/** The parameters that decide who observes whom. */
export const WIRING = ['links', 'topology', 'schedule', 'manager'];

/** One cell's episodes. `n` and `mean` are of all of them, and the spread is of the distinct ones. */
export interface Sample extends Arm, Summary {
  cell: GameCell;
  observations: Outcome[];
  distinct: Outcome[];
}

/** Cells that differ only in what is tested, with a sample for each, even an empty one. */
export interface Series extends Group<Params> {
  samples: Sample[];
}

export function onRandomLinks({ params }: GameCell): boolean {
  return params.topology === 'random' && params.schedule === 'constant' && !params.manager;
}

export function hasLinks({ params }: GameCell): boolean {
  return params.links > 0;
}

/** A list of pairs that the sweep file did not name goes by a short hash. */
export function topologyOf({ params, labels }: GameCell): string {
  const label = String(labels.topology);
  const unnamed = Array.isArray(params.topology) && /^[[#\d]/.test(label);
  return unnamed ? `own #${digest(params.topology, 6)}` : label;
}

/** Groups the cells that pass `among` by every axis that is not `tested`. */
export function seriesOf(
  { axes, cells, outcomes }: Results,
  tested: string[],
  { among = () => true, fewest = 2 }: { among?: (cell: GameCell) => boolean; fewest?: number } = {},
): { columns: Columns; series: Series[] } {
  const rule = { tested, always: ['game'], fewest };
  const { columns, groups } = groupCells({ axes, cells: cells.filter(among) }, rule);

  const series = groups.map((group) => {
    const varies = (axis: string): boolean =>
      new Set(group.cells.map(({ labels }) => labels[axis])).size > 1;
    const varying = tested.filter(varies);

    const samples = group.cells.map((cell): Sample => {
      const observations = outcomes.get(cell.id) ?? [];
      const distinct = observations.filter(({ unit }) => unit.original === unit.id);
      const { n, mean } = summarise(observations.map(({ value }) => value));
      const { sd, sem } = summarise(distinct.map(({ value }) => value));
      const name = nameOf(pick({ ...cell.labels, topology: topologyOf(cell) }, varying));
      return { name, cell, observations, distinct, n, mean, sd, sem };
    });
    return { ...group, samples };
  });
  return { columns, series };
}

/** Each sample's welfare by seed, without the seeds that repeat another in every sample. */
export function blocksOf(samples: Sample[]): Blocked<number>[][] {
  const matches = withoutCopies(matchesOf(samples));

  return samples.map((_, condition) =>
    matches.flatMap(({ cluster, values }) => {
      const value = values[condition] ?? null;
      return value === null ? [] : [{ block: cluster, condition, value }];
    }),
  );
}

export function valuesOf(blocks: Blocked<number>[]): number[] {
  return blocks.map(({ value }) => value);
}

/** Whether the cells with finished episodes have finished the same seeds. */
export function shareSeeds(samples: Sample[]): boolean {
  const seeds = samples.map(({ observations }) => observations.map(({ seed }) => seed).join());
  return new Set(seeds.filter(Boolean)).size <= 1;
}
