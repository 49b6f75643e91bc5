import { group, mean, rollup, sum } from 'd3-array';
import type { Arm } from '../../../analysis/arms.js';
import { controlsAmong, heldStill } from '../../../analysis/controls.js';
import { groupCells } from '../../../analysis/groups.js';
import type { SweepData } from '../../../core/study/sweep-data.js';
import type { Columns, Row } from '../../../core/values/table.js';
import type { Total } from '../../../stats/mean-interval.js';
import { TREATMENT_PARAMS, TREATMENT_PROMPTS, type Params } from '../params.js';
import type { LabelSource } from './labels.js';
import type { Options } from './options.js';
import type { Outcome } from './outcome.js';

/** One cell's episodes. Their values say whether they recovered. */
export interface Sample extends Arm<Outcome> {
  id: string;
  params: Params;
  /** The leading columns of its rows. */
  labels: Row;
  /** In figures, samples that can share a control share a panel, and are its series. */
  place: { panel: string; series: string };
  /** The paired cell of the condition `baseline`. */
  control?: Sample | undefined;
  /** For monitored dissent, its second control: dissent in random rounds. */
  random?: Sample | undefined;
}

/** What every result is computed from. */
export interface Corpus {
  samples: Sample[];
  /** The columns of a sample's `labels`. */
  columns: Columns;
  options: Options;
  source: LabelSource;
}

const UNUSED_AT_RANDOM = TREATMENT_PARAMS.filter((it) => !['angles', 'dissent_when'].includes(it));

/** Finds a sample's control, which may differ only in settings and templates that it does not use. */
function controlsIn(samples: Sample[], condition: 'baseline' | 'random_dissent') {
  const [unused, templates] =
    condition === 'baseline' ? [TREATMENT_PARAMS, TREATMENT_PROMPTS] : [UNUSED_AT_RANDOM, []];
  const setting = ({ labels, params }: Sample): string =>
    heldStill(labels, ['prompts', ...unused]) + heldStill(params.prompts, templates);
  const candidates = samples.filter((it) => is(it, condition));
  const find = controlsAmong(candidates, setting);

  return (sample: Sample) =>
    find(setting(sample), ({ labels }) =>
      sum(Object.keys(labels), (axis) => Number(labels[axis] !== sample.labels[axis])),
    );
}

export function samplesOf(
  data: SweepData<Params>,
  all: Outcome[],
): Pick<Corpus, 'samples' | 'columns'> {
  const { groups, columns } = groupCells(data, { always: ['model', 'condition'] });
  const panels = groupCells(data, { always: ['model'], tested: TREATMENT_PARAMS });
  const byCell = group(all, ({ unit }) => unit.cell.id);

  const samples = groups.flatMap(({ cells, labels, name }) =>
    cells.map((cell): Sample => {
      const panel = panels.of(cell);
      const beside = { axes: data.axes, cells: panel?.cells ?? [] };
      const series = groupCells(beside, { always: ['condition'] }).of(cell)?.name ?? name;
      const place = { panel: panel?.name ?? name, series };
      return { ...cell, labels, name, place, observations: byCell.get(cell.id) ?? [] };
    }),
  );

  const controlOf = controlsIn(samples, 'baseline');
  const randomOf = controlsIn(samples, 'random_dissent');

  for (const sample of samples.filter((it) => !is(it, 'baseline'))) {
    sample.control = controlOf(sample);
    if (is(sample, 'dissent')) sample.random = randomOf(sample);
  }
  return { samples, columns };
}

export function is({ params }: Sample, ...conditions: Params['condition'][]): boolean {
  return conditions.includes(params.condition);
}

export function intervenes(sample: Sample): boolean {
  return is(sample, 'dissent', 'random_dissent');
}

/** Interventions per episode. */
export function budgetOf(sample: Sample | undefined): number | undefined {
  return mean(sample?.observations ?? [], ({ interventions }) => interventions.length);
}

export function only(sample: Sample, keep: (outcome: Outcome) => boolean): Sample {
  return { ...sample, observations: sample.observations.filter(keep) };
}

/** Each premise's total of its episodes' values, since the seeds of one premise are alike. */
export function byPremise(
  { observations }: Sample,
  valuesOf: (outcome: Outcome) => (number | boolean | null)[],
): Total[] {
  const totalOf = (same: Outcome[]): Total => {
    const known = same.flatMap(valuesOf).filter((value) => value !== null);
    return { sum: sum(known, Number), count: known.length };
  };
  const totals = rollup(observations, totalOf, ({ unit }) => unit.cluster);
  return [...totals.values()].filter(({ count }) => count > 0);
}
