import { greatest } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { nameOf, pick, valuesOf } from '../groups.js';
import type { Evidence } from './evidence.js';

/** More colours than this cannot be told apart. */
export const MOST_SERIES = 6;

/** The comparable axes, led by the one that the experiment is about: the primary, or the longest. */
export function axesByInterest({ axes, cells, incomparable, primary }: Evidence): string[] {
  const comparable = axes.filter((axis) => !incomparable.includes(axis));
  const lead = primary?.axis ?? greatest(comparable, (axis) => valuesOf(cells, axis).size);
  return [
    ...comparable.filter((axis) => axis === lead),
    ...comparable.filter((axis) => axis !== lead),
  ];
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
