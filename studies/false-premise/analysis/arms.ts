import { group, least, mean, rollup, sum } from 'd3-array';
import { groupCells, pick } from '../../../analysis/groups.js';
import type { AnalysedCell } from '../../../core/cells/cell.js';
import type { SweepData } from '../../../core/study/sweep-data.js';
import { canonical } from '../../../core/values/hash.js';
import type { Columns, Row } from '../../../core/values/table.js';
import type { Total } from '../../../stats/mean-interval.js';
import { TREATMENT_PARAMS, TREATMENT_PROMPTS, type Params } from '../params.js';
import type { LabelSource } from './labels.js';
import type { Options } from './options.js';
import type { Summary } from './summary.js';

/** One cell with its episodes. */
export interface Arm {
  cell: AnalysedCell<Params>;
  /** The leading columns of its rows. */
  labels: Row;
  name: string;
  /** In figures, arms that can share a baseline share a panel, and are its series. */
  place: { panel: string; series: string };
  episodes: Summary[];
  baseline?: Arm | undefined;
  /** For monitored dissent, its control in random rounds. */
  random?: Arm | undefined;
}

/** What every result is computed from. */
export interface Evidence {
  arms: Arm[];
  /** The columns of an arm's `labels`. */
  columns: Columns;
  options: Options;
  source: LabelSource;
}

export function armsOf(
  data: SweepData<Params>,
  summaries: Summary[],
): Pick<Evidence, 'arms' | 'columns'> {
  const { groups, columns } = groupCells(data, { always: ['model', 'condition'] });
  const panels = groupCells(data, { always: ['model'], tested: TREATMENT_PARAMS });
  const byCell = group(summaries, ({ unit }) => unit.cell.id);

  const arms = groups.flatMap(({ cells, labels, name }) =>
    cells.map((cell): Arm => {
      const panel = panels.of(cell);
      const beside = { axes: data.axes, cells: panel?.cells ?? [] };
      const series = groupCells(beside, { always: ['condition'] }).of(cell)?.name ?? name;
      const place = { panel: panel?.name ?? name, series };
      return { cell, labels, name, place, episodes: byCell.get(cell.id) ?? [] };
    }),
  );

  const unusedAtRandom = TREATMENT_PARAMS.filter((it) => !['angles', 'dissent_when'].includes(it));
  for (const arm of arms.filter((it) => !is(it, 'baseline'))) {
    const among = (condition: Params['condition']): Arm[] => arms.filter((it) => is(it, condition));
    arm.baseline = nearest(arm, among('baseline'), TREATMENT_PARAMS, TREATMENT_PROMPTS);
    if (is(arm, 'dissent')) arm.random = nearest(arm, among('random_dissent'), unusedAtRandom, []);
  }
  return { arms, columns };
}

/** The control most like an arm, of those that differ only in settings and templates they do not use. */
function nearest(
  arm: Arm,
  controls: Arm[],
  unused: string[],
  templates: string[],
): Arm | undefined {
  const axes = Object.keys(arm.labels);
  const used = axes.filter((axis) => axis !== 'prompts' && !unused.includes(axis));
  const settingOf = ({ labels, cell }: Arm): string =>
    canonical([
      pick(labels, used),
      Object.entries(cell.params.prompts)
        .filter(([name]) => !templates.includes(name))
        .sort(),
    ]);

  return least(
    controls.filter((control) => settingOf(control) === settingOf(arm)),
    ({ labels }) => axes.filter((axis) => labels[axis] !== arm.labels[axis]).length,
  );
}

export function is({ cell }: Arm, ...conditions: Params['condition'][]): boolean {
  return conditions.includes(cell.params.condition);
}

export function intervenes(arm: Arm): boolean {
  return is(arm, 'dissent', 'random_dissent');
}

/** Interventions per episode. */
export function budgetOf(arm: Arm | undefined): number | undefined {
  return mean(arm?.episodes ?? [], ({ interventions }) => interventions.length);
}

/** Colours go by order, so the arms that are in every figure come first and keep theirs. */
export function inFigureOrder<T extends Arm>(arms: T[]): T[] {
  return arms.toSorted((a, b) => Number(intervenes(b)) - Number(intervenes(a)));
}

export function only(arm: Arm, keep: (episode: Summary) => boolean): Arm {
  return { ...arm, episodes: arm.episodes.filter(keep) };
}

/** Each premise's total of its episodes' values, since the seeds of one premise are alike. */
export function byPremise(
  episodes: Summary[],
  valuesOf: (episode: Summary) => (number | boolean | null)[],
): Total[] {
  const totalOf = (same: Summary[]): Total => {
    const known = same.flatMap(valuesOf).filter((value) => value !== null);
    return { sum: sum(known, Number), count: known.length };
  };
  const totals = rollup(episodes, totalOf, ({ unit }) => unit.cluster);
  return [...totals.values()].filter(({ count }) => count > 0);
}
