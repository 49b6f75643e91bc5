import { canonical } from '../values/hash.js';
import type { AnalysedCell } from './cell.js';

/** Few cells that have every value of every axis between them. */
export function covering<C extends AnalysedCell>({
  axes,
  cells,
}: {
  axes: string[];
  cells: C[];
}): C[] {
  const seen = new Set<string>();

  return cells.filter(({ labels }, at) => {
    const before = seen.size;
    for (const axis of axes) seen.add(canonical([axis, labels[axis]]));
    return at === 0 || seen.size > before;
  });
}
