import { tallyCells } from '../../adapters/postgres/episode-lists.js';
import { shapesOf } from '../../adapters/postgres/metric-schema.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { measuresIn } from '../../analysis/measures.js';
import { isBaseline } from '../../core/calls/model.js';
import { labelCells } from '../../core/cells/cell-labels.js';
import type { Cell } from '../../core/cells/cell.js';
import { describer } from '../../core/fork/describe.js';
import { withLaterParams } from '../../core/fork/lineage.js';
import { ARM, FROM_ROUND } from '../../core/fork/treatment.js';
import type { ModelUse } from '../../core/study/rules.js';
import type { Study } from '../../core/study/study.js';
import { ADDED_MEASURES, standing } from '../../core/sweep/added-measure.js';
import type { Definition } from '../../core/sweep/definition.js';
import type { Cells } from '../../core/views/cells.js';
import { studyOf, type Context } from '../context.js';
import { fittedStudy } from './fitted-study.js';
import { ruledOut } from './ruled-out.js';

type Labelled = ReturnType<typeof labelCells<unknown>>;
const labelled = new WeakMap<Definition, Labelled>();

export async function labelledCells(context: Context, sweep: SweepRow): Promise<Labelled> {
  const definition = await context.definitionOf(sweep);
  const cells = labelled.get(definition) ?? labelCells([...definition.cells.values()]);
  labelled.set(definition, cells);
  return cells;
}

export function baselinesOf(study: Study, { cells, items }: Definition): ModelUse[] {
  const [item = null] = items.values();
  const uses = withLaterParams([...cells.values()]).flatMap(({ params }) =>
    study.models(params, item),
  );
  return uses.filter(({ model }) => isBaseline(model));
}

export function filtersOf(study: Study): string[] {
  return ['failed', 'invalid', ...Object.keys(study.filters ?? {})];
}

/** The primary axis, a fork's own, or else those across which the measures keep their meaning. */
export async function comparedAxes(context: Context, sweep: SweepRow): Promise<string[]> {
  const { axes } = await labelledCells(context, sweep);
  const { incomparable = [] } = studyOf(context, sweep);

  const designed = sweep.kind === 'fork' ? [ARM, FROM_ROUND] : [sweep.primary_test?.axis];
  const chosen = axes.filter((axis) => designed.includes(axis));
  return chosen.length > 0 ? chosen : axes.filter((axis) => !incomparable.includes(axis));
}

function changesIn(study: Study, cells: Cell[]): NonNullable<Cells['fork']> {
  const treated = cells
    .flatMap(({ fork }) => fork?.treatments ?? [])
    .filter(({ arm }) => arm === 'treated');
  const changed = treated.flatMap(({ params = {}, seat }) =>
    seat ? 'model' : Object.keys(params),
  );

  return {
    treatments: [...new Set(treated.map(describer(study)))],
    changed: [...new Set(changed)],
  };
}

export async function summariseCells(context: Context, sweep: SweepRow): Promise<Cells> {
  const study = await fittedStudy(context, sweep);
  const { axes, cells } = await labelledCells(context, sweep);
  const [headline] = measuresIn(study, cells);
  const missing = headline ? await ruledOut(context, sweep, study, headline.name) : [];
  const counted = await tallyCells(context.db, sweep.id, study, headline, missing);
  const tallies = new Map(counted.map(({ cell, ...tally }) => [cell, tally]));
  const definition = await context.definitionOf(sweep);
  const baselines = baselinesOf(study, definition);

  return {
    axes,
    compared: await comparedAxes(context, sweep),
    headline: headline?.label ?? 'value',
    cells: cells.flatMap(({ id, labels }) => {
      const tally = tallies.get(id);
      return tally ? [{ id, labels, ...tally }] : [];
    }),
    ...(sweep.kind === 'fork' && { fork: changesIn(study, cells) }),
    baselines: [...new Set(baselines.map(({ model }) => model))],
    filters: filtersOf(study),
    tables: [
      ...shapesOf(study).keys(),
      ...Object.keys({ ...study.views, ...study.logTables }),
      ...(standing(definition.added).length > 0 ? [ADDED_MEASURES] : []),
    ],
  };
}
