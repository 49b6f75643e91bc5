import { labelCells } from '../core/cells/cell-labels.js';
import type { Cell } from '../core/cells/cell.js';
import { splitAxes } from '../core/cells/split-axes.js';
import { InputError, suggest } from '../core/input/errors.js';
import type { ResolvedSweep } from '../core/sweep/design.js';
import type { Primary } from '../core/sweep/primary.js';
import { heldStill } from './controls.js';
import { measuresIn, type NamedMeasure } from './measures.js';

/** By its name, or by that of a table that holds no other. */
export function namedMeasure(measures: NamedMeasure[], written: string): NamedMeasure | undefined {
  const ofTable = measures.filter(({ table, where }) => table === written && !where);
  return (
    measures.find(({ name }) => name === written) ?? (ofTable.length === 1 ? ofTable[0] : undefined)
  );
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

  const refuse = (key: keyof Primary, message: string): InputError =>
    new InputError({ path: ['primary', key], message });

  const measures = measuresIn(study, cells);
  const measure = namedMeasure(measures, written.measure);
  if (!measure) {
    const cure = suggest(
      written.measure,
      measures.map(({ name }) => name),
    );
    throw refuse('measure', `"${written.measure}" is no measure of this sweep; ${cure}`);
  }

  const { axes } = splitAxes(labelCells(cells));
  const axis = namedAxis(axes, written.axis);
  if (!axes.includes(axis)) {
    const cure = axes.length > 0 ? suggest(axis, axes) : 'give it two values in the grid';
    throw refuse('axis', `"${written.axis}" does not vary in this sweep; ${cure}`);
  }
  if (study.incomparable?.includes(axis)) {
    throw refuse('axis', `${measure.label} cannot be compared across ${axis}; name another axis`);
  }

  if (contrastCount(cells, axis) === 0) {
    throw refuse(
      'axis',
      `no two cells differ in ${axis} alone, so it cannot be tested; add such cells to the grid`,
    );
  }
  return { ...sweep, primary: { measure: measure.name, axis } };
}
