import { extent, group } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { splitAxes } from '../../core/cells/split-axes.js';
import { describer, type Describe } from '../../core/fork/describe.js';
import { withLaterParams } from '../../core/fork/lineage.js';
import type { Study } from '../../core/study/study.js';
import type { SweepData } from '../../core/study/sweep-data.js';
import type { Unit } from '../../core/study/unit.js';
import type { PrimaryTest } from '../../core/sweep/primary.js';
import type { Stopping } from '../../core/sweep/stop.js';
import type { Observation } from '../arms.js';
import type { Field, Fields, Result } from '../fields.js';
import { groupCells } from '../groups.js';
import { healthOfAsks } from '../health.js';
import { measuresIn, measuresOf, type NamedMeasure } from '../measures.js';

/** What every section of the common analysis is computed from. */
export interface Evidence {
  axes: string[];
  cells: AnalysedCell[];
  /** The axes across whose values the measures mean different things. */
  incomparable: string[];
  /** The parameter that holds the user's protocol or code. */
  program: string | undefined;
  measures: NamedMeasure[];
  primary: PrimaryTest | undefined;
  /** The primary was named before any result was known, so it is corrected only for its own tests. */
  isPlanned: boolean;
  stop: Stopping | undefined;
  /** Earlier sizes at which the results could have been seen, with no plan for it. */
  unplanned: number;
  /** The sweep is a fork, whose episodes are paired by parent and branch. */
  forked: boolean;
  describe: Describe;
  /** The study states findings of its own, so the common ones keep short. */
  brief: boolean;
  /** What else the study says sets these cells apart. */
  confoundIn(cells: AnalysedCell[]): string | undefined;
  /** Why a measure can carry no claim at all. */
  obstacleTo(measure: NamedMeasure): string | undefined;
  unitsIn(cell: AnalysedCell): Unit[];
  /** The episodes that failed or were given up. */
  failedIn(cell: AnalysedCell): number;
  observed(cell: AnalysedCell, measure: NamedMeasure): Observation[];
  /** The cells that have this measure. */
  cellsWith(measure: NamedMeasure): AnalysedCell[];
  definitionIn(cell: AnalysedCell, measure: NamedMeasure): string | undefined;
}

interface Given extends Partial<
  Pick<Evidence, 'primary' | 'isPlanned' | 'stop' | 'unplanned' | 'brief'>
> {
  scored?: NamedMeasure[];
  /** That of the study's own measures. */
  obstacle?: string | undefined;
}

/** A fork can set a variable to what its definition rules out. */
function withinRange(measure: NamedMeasure, units: Unit[]): NamedMeasure {
  const [least, most] = measure.range ?? [];
  const [low, high] = extent(units, ({ measures }) => measures.get(measure.name));
  const strays = Number(low) < Number(least) - 1e-9 || Number(high) > Number(most) + 1e-9;
  return strays ? { ...measure, range: undefined } : measure;
}

function markedIfSurvival(measure: NamedMeasure, units: Unit[]): NamedMeasure {
  const isLength = units.every(({ measures, rounds }) => measures.get(measure.name) === rounds);
  if (!isLength || new Set(units.map(({ rounds }) => rounds)).size < 2) return measure;
  return { ...measure, label: `${measure.label} (survival time)`, isSurvival: true };
}

export function evidenceOf(study: Study, data: SweepData, units: Unit[], given: Given): Evidence {
  const {
    primary,
    isPlanned = true,
    stop,
    unplanned = 0,
    brief = false,
    scored = [],
    obstacle,
  } = given;
  const { axes, cells } = splitAxes(data);
  const byCell = group(units, ({ cell }) => cell.id);
  const measuresBy = new Map(cells.map(({ id, params }) => [id, measuresOf(study, params)]));
  const measureIn = ({ id }: AnalysedCell, { name }: NamedMeasure): NamedMeasure | undefined =>
    [...(measuresBy.get(id) ?? []), ...scored].find((it) => it.name === name);

  return {
    axes,
    cells,
    incomparable: axes.filter((axis) => study.incomparable?.includes(axis)),
    measures: [
      ...measuresIn(study, cells).map((it) => markedIfSurvival(withinRange(it, units), units)),
      ...scored,
    ],
    program: study.program,
    primary,
    isPlanned,
    stop,
    unplanned,
    forked: cells.some(({ fork }) => fork),
    describe: describer(study),
    brief,
    confoundIn: (some) =>
      study.confound?.(some.map((cell) => withLaterParams([cell]).at(-1)?.params)),
    obstacleTo: (measure) => (scored.includes(measure) ? measure.obstacle : obstacle),
    unitsIn: ({ id }) => byCell.get(id) ?? [],
    failedIn: ({ id }) => data.failed?.get(id) ?? 0,
    observed(cell, measure) {
      const { name, healthOf, restsOn, standInFor } = measureIn(cell, measure) ?? measure;
      return (byCell.get(cell.id) ?? []).map((unit) => ({
        unit,
        value: unit.measures.get(name) ?? null,
        health: healthOf?.(unit) ?? healthOfAsks(unit.health, restsOn),
        standInFor,
      }));
    },
    cellsWith: (measure) => cells.filter((cell) => measureIn(cell, measure)),
    definitionIn: (cell, measure) => measureIn(cell, measure)?.definition,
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
