import { labelCells } from '../core/cells/cell-labels.js';
import type { Cell } from '../core/cells/cell.js';
import { splitAxes } from '../core/cells/split-axes.js';
import { InputError, suggest } from '../core/input/errors.js';
import type { ResolvedSweep } from '../core/sweep/design.js';
import { heldStill } from './controls.js';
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
export function contrastCount(cells: Cell[], axis: string): number {
  const { cells: labelled } = splitAxes(labelCells(cells));
  return cells.length - new Set(labelled.map(({ labels }) => heldStill(labels, [axis]))).size;
}

/** The sweep with its primary test under the names that the tables use. Throws an InputError. */
export function withPrimary(sweep: ResolvedSweep): ResolvedSweep {
  const { study, cells, primary: written } = sweep;
  if (!written) return sweep;

  const measure = namedMeasure(measuresIn(study, cells), written.measure, ['primary', 'measure']);
  const { axes } = splitAxes(labelCells(cells));
  const axis = namedAxis(axes, written.axis);
  const cure = axes.length > 0 ? suggest(axis, axes) : 'give it two values in the grid';

  const [message] = present(
    !axes.includes(axis) && `"${written.axis}" does not vary in this sweep; ${cure}`,
    study.incomparable?.includes(axis) &&
      `${measure.label} cannot be compared across ${axis}; name another axis`,
    contrastCount(cells, axis) === 0 &&
      `no two cells differ in ${axis} alone, so it cannot be tested; add such cells to the grid`,
  );
  if (message) throw new InputError({ path: ['primary', 'axis'], message });
  return { ...sweep, primary: { measure: measure.name, axis } };
}
