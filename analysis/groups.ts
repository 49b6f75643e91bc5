import { group } from 'd3-array';
import type { AnalysedCell } from '../core/cells/cell.js';
import type { Columns, ColumnType, Row, Value } from '../core/values/table.js';

/** Cells that differ only in what an analysis tests. */
export interface Group<Params = unknown> {
  /** What they share: the leading columns of the group's rows in a table. */
  labels: Row;
  /** For sentences and panels: `pgg, agents=20`, or `all episodes` when nothing sets it apart. */
  name: string;
  cells: AnalysedCell<Params>[];
}

export interface Grouping<Params = unknown> {
  /** The columns of `labels`. */
  columns: Columns;
  /** In the order of their first cells. */
  groups: Group<Params>[];
  /** Undefined for a cell that was not among those grouped. */
  of(cell: { id: string }): Group<Params> | undefined;
  /** Every group, also an empty one, with its episodes or their summaries. Others are left out. */
  split<T extends { cell: { id: string } }>(members: Iterable<T>): [Group<Params>, T[]][];
}

export interface GroupingRule {
  /** The parameters that the analysis compares. With none, each cell is a group. */
  tested?: readonly string[];
  /** Parameters that lead the columns even when they do not vary, such as `game` or `model`. */
  always?: readonly string[];
  /** Groups of fewer cells are left out, and names hold only what tells the others apart. */
  fewest?: number;
}

/**
 * Splits cells by every axis that is not tested, so that nothing is pooled by accident.
 * To analyse some cells only, pass `{ axes, cells: cells.filter(…) }`.
 */
export function groupCells<Params>(
  { axes, cells }: { axes: readonly string[]; cells: readonly AnalysedCell<Params>[] },
  { tested = [], always = [], fewest = 1 }: GroupingRule = {},
): Grouping<Params> {
  if (fewest > 1) {
    const all = groupCells({ axes, cells }, { tested, always }).groups;
    const kept = all.flatMap((found) => (found.cells.length >= fewest ? found.cells : []));
    return groupCells({ axes, cells: kept }, { tested, always });
  }

  const keys = [...new Set([...always, ...axes])].filter((key) => !tested.includes(key));
  const varying = keys.filter((key) => valuesOf(cells, key).size > 1);
  // A name holds what tells the groups apart, and always the first of `always`.
  const naming = keys.filter((key) => key === always[0] || varying.includes(key));

  const byLabels = group(cells, ({ labels }) => JSON.stringify(pick(labels, keys)));
  const groups = [...byLabels.values()].map((members) => {
    const labels = pick(members[0]?.labels ?? {}, keys);
    return { labels, name: nameOf(pick(labels, naming), always) || 'all episodes', cells: members };
  });
  const byCell = new Map(groups.flatMap((entry) => entry.cells.map(({ id }) => [id, entry])));

  return {
    columns: Object.fromEntries(keys.map((key) => [key, typeOf([...valuesOf(cells, key)])])),
    groups,
    of: ({ id }) => byCell.get(id),
    split(members) {
      const found = group(members, ({ cell }) => byCell.get(cell.id));
      return groups.map((entry) => [entry, found.get(entry) ?? []]);
    },
  };
}

/** `game=pgg, links=10`. The text of a parameter in `bare` speaks for itself: `pgg, links=10`. */
export function nameOf(labels: Row, bare: readonly string[] = []): string {
  return Object.entries(labels)
    .map(([key, value]) =>
      bare.includes(key) && typeof value === 'string' ? value : `${key}=${value ?? 'none'}`,
    )
    .join(', ');
}

export function pick(labels: Row, keys: readonly string[]): Row {
  return Object.fromEntries(keys.map((key) => [key, labels[key] ?? null]));
}

/** The distinct values of an axis, in the order of their first cells. */
export function valuesOf(cells: readonly { labels: Row }[], axis: string): Set<Value> {
  return new Set(cells.map(({ labels }) => labels[axis] ?? null));
}

function typeOf(values: Value[]): ColumnType {
  const present = values.filter((value) => value !== null);
  if (present.length === 0) return 'text';
  if (present.every((value) => typeof value === 'boolean')) return 'boolean';
  if (present.every(Number.isSafeInteger)) return 'integer';
  return present.every((value) => typeof value === 'number') ? 'number' : 'text';
}

/** Values of several axes as one column: of their own type if they share one, and else as text. */
export function asColumn(values: Value[]): { type: ColumnType; cast(value: Value): Value } {
  const type = typeOf(values);
  return { type, cast: (value) => (type === 'text' && value !== null ? String(value) : value) };
}
