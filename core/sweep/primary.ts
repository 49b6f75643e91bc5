import type { Primary } from '../analysis.js';
import { labelCells } from '../cell-labels.js';
import type { Cell } from '../episode.js';
import { InputError, suggest } from '../errors.js';
import { canonical } from '../hash.js';
import { measuresIn } from '../measures.js';
import { splitAxes } from '../split-axes.js';
import type { Study } from '../study.js';

/** The test that a sweep file names, under the names that the tables use. Throws an InputError. */
export function resolvePrimary(study: Study, cells: Cell[], written: Primary): Primary {
  const refuse = (key: keyof Primary, message: string): InputError =>
    new InputError({ path: ['primary', key], message });

  const measures = measuresIn(study, cells);
  const ofTable = measures.filter(({ table, where }) => table === written.measure && !where);
  const measure =
    measures.find(({ name }) => name === written.measure) ??
    (ofTable.length === 1 ? ofTable[0] : undefined);
  if (!measure) {
    const cure = suggest(
      written.measure,
      measures.map(({ name }) => name),
    );
    throw refuse('measure', `"${written.measure}" is no measure of this sweep; ${cure}`);
  }

  // A dotted key of the grid is an axis of its own only where it is crossed with another.
  const { axes, cells: labelled } = splitAxes(labelCells(cells));
  const [param = ''] = written.axis.split('.');
  const isField = axes.some((name) => name.startsWith(`${param}.`));
  const axis = isField ? written.axis.replace(/\.name$/, '') : param;
  if (!axes.includes(axis)) {
    const cure = axes.length > 0 ? suggest(axis, axes) : 'give it two values in the grid';
    throw refuse('axis', `"${written.axis}" does not vary in this sweep; ${cure}`);
  }
  if (study.incomparable?.includes(axis)) {
    throw refuse('axis', `${measure.label} cannot be compared across ${axis}; name another axis`);
  }

  const others = labelled.map(({ labels }) => canonical({ ...labels, [axis]: null }));
  if (new Set(others).size === cells.length) {
    throw refuse(
      'axis',
      `no two cells differ in ${axis} alone, so it cannot be tested; add such cells to the grid`,
    );
  }
  return { measure: measure.name, axis };
}
