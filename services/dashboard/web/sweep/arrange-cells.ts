import { extent, greatest, groups, max, min } from 'd3-array';
import type { Value } from '../../../../core/values/table.js';
import type { Cells } from '../../../../core/views/cells.js';

export type Cell = Cells['cells'][number];

export interface Arrangement {
  /** The axes that may run across, and the one that does. */
  choices: string[];
  across: string | undefined;
  columns: Value[];
  down: string[];
  /** Whether every mean lies from 0 to 1, as rates do, so that all cells share that scale. */
  sharedScale: boolean;
  /** A slot is empty where the sweep has no such cell. `level` is from 0 to 1. */
  rows: { labels: Value[]; slots: ({ cell: Cell; level: number | null } | undefined)[] }[];
}

const MOST_COLUMNS = 24;
/** A row's colours span at least this share of its size, so that 197.6 and 197.8 look alike. */
const LEAST_SPAN = 0.1;

/** Numbers in order; anything else as the sweep file has it. */
function valuesOf(cells: Cell[], axis: string): Value[] {
  const values = [...new Set(cells.map(({ labels }) => labels[axis] ?? null))];
  const areNumbers = values.every((value) => typeof value === 'number');
  return areNumbers ? values.toSorted((a, b) => a - b) : values;
}

/** One number of decimals for a whole grid, which gives its smallest row three or four digits. */
export function meanFormat({ rows }: Pick<Arrangement, 'rows'>): (mean: number | null) => string {
  const means = rows.map(({ slots }) => slots.flatMap((slot) => slot?.cell.mean ?? []));
  const smallest = min(means, (own) => max(own, Math.abs) || undefined) ?? 1;
  const needed = Math.max(
    0,
    Math.min(6, (smallest < 1 ? 2 : 3) - Math.floor(Math.log10(smallest))),
  );
  const digits = means.flat().every(Number.isInteger) ? 0 : needed;

  const format = new Intl.NumberFormat('en-US', {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: 'negative',
  });
  return (mean) => (mean === null ? '–' : format.format(mean).replace('-', '−'));
}

/** Cells as a grid: one axis across, and a row for each combination of the others. */
export function arrangeCells(
  { axes, cells, compared }: Pick<Cells, 'axes' | 'cells' | 'compared'>,
  chosen?: string,
): Arrangement {
  const sizeOf = (axis: string): number => valuesOf(cells, axis).length;
  const choices = axes.filter((axis) => sizeOf(axis) <= MOST_COLUMNS);
  const telling = choices.filter((axis) => compared.includes(axis));
  // Of equals the last wins, which varies fastest in the sweep file.
  const across =
    choices.find((axis) => axis === chosen) ??
    greatest((telling.length > 0 ? telling : choices).toReversed(), sizeOf);

  const columnOf = (cell: Cell): Value => (across ? (cell.labels[across] ?? null) : null);
  const columns = across ? valuesOf(cells, across) : [null];
  const down = axes.filter((axis) => axis !== across);
  const labelsOf = (cell: Cell): Value[] => down.map((axis) => cell.labels[axis] ?? null);
  const sharedScale = cells.every(({ mean }) => mean === null || (mean >= 0 && mean <= 1));

  const rows = groups(cells, (cell) => JSON.stringify(labelsOf(cell))).map(([, inRow]) => {
    const [low = 0, high = 0] = sharedScale ? [0, 1] : extent(inRow, ({ mean }) => mean);
    const span = Math.max(high - low, LEAST_SPAN * Math.max(high, -low)) || 1;
    const levelOf = (mean: number): number => 0.5 + (mean - (low + high) / 2) / span;

    return {
      labels: inRow.slice(0, 1).flatMap(labelsOf),
      slots: columns.map((column) => {
        const cell = inRow.find((other) => columnOf(other) === column);
        return cell && { cell, level: cell.mean === null ? null : levelOf(cell.mean) };
      }),
    };
  });
  return { choices, across, columns, down, sharedScale, rows };
}
