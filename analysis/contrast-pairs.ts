// What lies behind one row of a table of contrasts, found again without its test.
import type { AnalysedCell } from '../core/cells/cell.js';
import type { Contrast } from '../core/views/analysis.js';
import { difference } from '../stats/ties.js';
import { againstFirst } from './controls.js';
import { groupCells, valuesOf } from './groups.js';

/** Each treated cell of a contrast with its control, as the report sets them against each other. */
export function cellsIn(
  { axes, cells }: { axes: string[]; cells: AnalysedCell[] },
  measured: Set<string>,
  { axis, value, control, held }: Contrast,
): [treated: AnalysedCell, control: AnalysedCell][] {
  const order = [...valuesOf(cells, axis)];
  const labelOf = ({ labels }: AnalysedCell, key = axis) => labels[key] ?? null;
  const within = cells.filter(
    (cell) =>
      measured.has(cell.id) && Object.entries(held).every(([key, it]) => labelOf(cell, key) === it),
  );

  return groupCells({ axes, cells: within }, { tested: [axis] })
    .groups.flatMap((alike) => againstFirst(alike.cells, (cell) => order.indexOf(labelOf(cell))))
    .filter(([treated, first]) => labelOf(treated) === value && labelOf(first) === control);
}

/** Values that differ only by rounding have no difference, as in the report. */
export function pairOf<Side extends { value: number }>(
  treated: Side,
  control: Side,
): { treated: Side; control: Side; difference: number } {
  return { treated, control, difference: difference(treated.value, control.value) };
}
