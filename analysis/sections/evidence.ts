import { group } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { splitAxes } from '../../core/cells/split-axes.js';
import { withLaterParams } from '../../core/fork/lineage.js';
import type { Study } from '../../core/study/study.js';
import type { SweepData } from '../../core/study/sweep-data.js';
import type { Unit } from '../../core/study/unit.js';
import type { Primary } from '../../core/sweep/primary.js';
import type { Stopping } from '../../core/sweep/stop.js';
import type { Observation } from '../arms.js';
import type { Field, Fields, Result } from '../fields.js';
import { groupCells } from '../groups.js';
import { measuresIn, measuresOf, type NamedMeasure } from '../measures.js';

/** What every section of the common analysis is computed from. */
export interface Evidence {
  axes: string[];
  cells: AnalysedCell[];
  /** The axes across whose values the measures mean different things. */
  incomparable: string[];
  measures: NamedMeasure[];
  primary: Primary | undefined;
  stop: Stopping | undefined;
  /** The sweep is a fork, whose episodes are paired by parent and branch. */
  forked: boolean;
  /** The study states findings of its own, so the common ones keep short. */
  brief: boolean;
  /** What else the study says sets these cells apart. */
  confoundIn(cells: AnalysedCell[]): string | undefined;
  unitsIn(cell: AnalysedCell): Unit[];
  observed(cell: AnalysedCell, measure: NamedMeasure): Observation[];
  /** The cells that have this measure. */
  cellsWith(measure: NamedMeasure): AnalysedCell[];
}

export function evidenceOf(
  study: Study,
  data: SweepData,
  units: Unit[],
  given: Partial<Pick<Evidence, 'primary' | 'stop' | 'brief'> & { scored: NamedMeasure[] }>,
): Evidence {
  const { primary, stop, brief = false, scored = [] } = given;
  const { axes, cells } = splitAxes(data);
  const byCell = group(units, ({ cell }) => cell.id);

  return {
    axes,
    cells,
    incomparable: axes.filter((axis) => study.incomparable?.includes(axis)),
    measures: [...measuresIn(study, cells), ...scored],
    primary,
    stop,
    forked: cells.some(({ fork }) => fork),
    brief,
    confoundIn: (some) =>
      study.confound?.(some.map((cell) => withLaterParams([cell]).at(-1)?.params)),
    unitsIn: ({ id }) => byCell.get(id) ?? [],
    observed: ({ id }, { name }) =>
      (byCell.get(id) ?? []).map((unit) => ({ unit, value: unit.measures.get(name) ?? null })),
    cellsWith: ({ name }) =>
      cells.filter(({ params }) =>
        [...measuresOf(study, params), ...scored].some((it) => it.name === name),
      ),
  };
}

/**
 * A table's own columns with the axes' after the first `lead` of them. An axis that bears the name of
 * one becomes `param_NAME`, as in exports, and one that no row has is left out.
 */
export function besideAxes<T extends Result>(
  evidence: Evidence,
  results: T[],
  lead: number,
  own: Fields<NoInfer<T>>,
): Fields<T> {
  const axes = Object.entries(groupCells(evidence).columns)
    .filter(([axis]) => results.some(({ labels }) => axis in labels))
    .map(([axis, type]): [string, Field<T>] => [
      Object.hasOwn(own, axis) ? `param_${axis}` : axis,
      [type, ({ labels }) => labels[axis]],
    ]);
  return Object.fromEntries(Object.entries(own).toSpliced(lead, 0, ...axes));
}

/** A figure's name, which is also a file's. */
export function figureName(kind: string, { name }: NamedMeasure): string {
  return `${kind}_${name.toLowerCase().replace(/[^a-z0-9]+/g, '_')}`;
}

/** How many findings a family of tests gets. Those on the primary or headline measure get the most. */
export function roomFor(
  { brief, forked, primary, measures }: Evidence,
  { name }: NamedMeasure,
): { most: number; mostWithheld: number } {
  if (name !== (primary?.measure ?? measures[0]?.name)) return { most: 2, mostWithheld: 0 };
  return brief && !forked ? { most: 2, mostWithheld: 1 } : { most: 6, mostWithheld: 2 };
}
