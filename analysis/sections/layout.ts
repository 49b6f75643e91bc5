import type { AnalysedCell } from '../../core/cells/cell.js';
import { nameOf, pick, valuesOf } from '../groups.js';
import type { Evidence } from './evidence.js';

/** More colours than this cannot be told apart. */
export const MOST_SERIES = 6;

/** The comparable axes, led by the one that the experiment is about: the primary, or the first. */
export function axesByInterest({ axes, incomparable, primary }: Evidence): string[] {
  const comparable = axes.filter((axis) => !incomparable.includes(axis));
  const lead = primary?.axis ?? comparable[0];
  return [
    ...comparable.filter((axis) => axis === lead),
    ...comparable.filter((axis) => axis !== lead),
  ];
}

/** For a figure of a line per cell: the axis that colours them, and those that part the panels. */
export function linesOf(evidence: Evidence): Record<'series' | 'panel', string[]> {
  const series = axesByInterest(evidence)
    .filter((axis) => valuesOf(evidence.cells, axis).size <= MOST_SERIES)
    .slice(0, 1);
  return { series, panel: evidence.axes.filter((axis) => !series.includes(axis)) };
}

/** `{ panel: 'game=pgg' }`, or nothing where no axis is given to that channel. */
export function channel<Name extends string>(
  name: Name,
  { labels }: Pick<AnalysedCell, 'labels'>,
  axes: readonly string[],
): Partial<Record<Name, string>> {
  const channels: Partial<Record<Name, string>> = {};
  const own = axes.filter((axis) => axis in labels);
  if (own.length > 0) channels[name] = nameOf(pick(labels, own));
  return channels;
}
