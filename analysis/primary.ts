import { labelCells, paramValues } from '../core/cells/cell-labels.js';
import type { AnalysedCell } from '../core/cells/cell.js';
import { splitAxes } from '../core/cells/split-axes.js';
import { InputError, suggest } from '../core/input/errors.js';
import { SHARE } from '../core/study/range.js';
import type { ResolvedSweep } from '../core/sweep/design.js';
import type { Primary, PrimaryTest } from '../core/sweep/primary.js';
import type { Ratings } from '../core/sweep/ratings.js';
import { canonical } from '../core/values/hash.js';
import { heldStill } from './controls.js';
import { FEWEST_DOSES } from './effects.js';
import { groupCells, pick, valuesOf } from './groups.js';
import { measuresIn, type NamedMeasure } from './measures.js';
import { present } from './wording.js';

/** By its name, or by that of a table that holds no other. Throws an InputError about `path`. */
export function namedMeasure(all: NamedMeasure[], written: string, path: string[]): NamedMeasure {
  const [ofTable, another] = all.filter(({ table, where }) => table === written && !where);
  const found = all.find(({ name }) => name === written) ?? (another ? undefined : ofTable);
  if (found) return found;

  const names = all.map(({ name }) => name);
  const message = `"${written}" is no measure of this sweep; ${suggest(written, names)}`;
  throw new InputError({ path, message });
}

/** A dotted key of the grid is an axis of its own only where it is crossed with another. */
export function namedAxis(axes: string[], written: string): string {
  const [param = ''] = written.split('.');
  const isField = axes.some((name) => name.startsWith(`${param}.`));
  return isField ? written.replace(/\.name$/, '') : param;
}

/** How many cells have a control that differs from them in this axis alone. */
function contrastCount(cells: AnalysedCell[], axis: string): number {
  return cells.length - new Set(cells.map(({ labels }) => heldStill(labels, [axis]))).size;
}

/** How many tests share a primary's 5%. */
export function primaryTestCount(
  { study, cells: all }: ResolvedSweep,
  { axis, test, byCell }: PrimaryTest,
): number {
  const { cells } = splitAxes(labelCells(all));
  if (axis !== undefined && byCell) return contrastCount(cells, axis);

  const apart = new Set(
    cells.map(({ labels }) => canonical(pick(labels, study.incomparable ?? []))),
  );
  return apart.size * (axis === undefined || test ? 1 : valuesOf(cells, axis).size - 1);
}

function primaryAxis(
  { study, cells: all }: ResolvedSweep,
  { axis: written = '', test }: Primary,
  label: string,
): string {
  const { axes, cells } = splitAxes(labelCells(all));
  const axis = namedAxis(axes, written);
  const cure = axes.length > 0 ? suggest(axis, axes) : 'give it two values in the grid';
  const numbers = cells.filter(({ labels }) => typeof labels[axis] === 'number');
  const doses = groupCells({ axes, cells: numbers }, { tested: [axis], fewest: FEWEST_DOSES });

  const [message] = present(
    !axes.includes(axis) && `"${written}" does not vary in this sweep; ${cure}`,
    study.incomparable?.includes(axis) &&
      `${label} cannot be compared across ${axis}; name another axis`,
    contrastCount(cells, axis) === 0 &&
      `no two cells differ in ${axis} alone, so it cannot be tested; add such cells to the grid`,
    test &&
      doses.groups.length === 0 &&
      `a trend needs ${FEWEST_DOSES} numbers or more along ${axis}, listed without names; add some, or remove "test"`,
  );
  if (message) throw new InputError({ path: ['primary', 'axis'], message });
  return axis;
}

function checkedPrimary(sweep: ResolvedSweep, written: Primary): Primary {
  const { name, label, range } = namedMeasure(
    measuresIn(sweep.study, sweep.cells),
    written.measure,
    ['primary', 'measure'],
  );
  const { against } = written;
  if (against === undefined)
    return { ...written, measure: name, axis: primaryAxis(sweep, written, label) };

  if (range && !(range[0] < against && against < range[1])) {
    const message = `${label} runs from ${range[0]} to ${range[1]}; give a number between those`;
    throw new InputError({ path: ['primary', 'against'], message });
  }
  return { ...written, measure: name };
}

function checkedRatings({ study, cells }: ResolvedSweep, { sides, outcome }: Ratings): Ratings {
  const { name, range = SHARE } = namedMeasure(measuresIn(study, cells), outcome, [
    'ratings',
    'outcome',
  ]);
  const params = Object.keys(paramValues(cells));
  const stranger = sides.find((side) => !params.includes(side));

  const [problem] = [
    ...present(
      stranger !== undefined &&
        `"${stranger}" is no parameter of this sweep; ${suggest(stranger, params)}`,
      sides[0] === sides[1] && 'name two different parameters, one for each side',
    ).map((message) => ({ path: ['ratings', 'sides'], message })),
    ...present(
      (range[0] < 0 || range[1] > 1) &&
        `${name} runs from ${range[0]} to ${range[1]}; give 1 for a win of the first side, 0 for a loss and 0.5 for a draw`,
    ).map((message) => ({ path: ['ratings', 'outcome'], message })),
  ];
  if (problem) throw new InputError(problem);
  return { sides, outcome: name };
}

/** The sweep with its primary test and its ratings under the names that the tables use. Throws an InputError. */
export function withPrimary(sweep: ResolvedSweep): ResolvedSweep {
  const { primary, ratings } = sweep;
  return {
    ...sweep,
    primary: primary && checkedPrimary(sweep, primary),
    ratings: ratings && checkedRatings(sweep, ratings),
  };
}
