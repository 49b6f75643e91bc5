import type { Cell } from '../cells/cell.js';
import type { Lineage } from '../fork/lineage.js';
import type { Item } from '../items/item.js';
import { digest } from '../values/hash.js';
import { randomFrom, type Label, type Random } from '../values/random.js';

export function episodeOf<Params, I extends Item | null>(
  cell: Cell<Params>,
  item: I,
  seed: number,
): Episode<Params, I> {
  const itemId = item?.id ?? null;

  return {
    id: itemId === null ? `${cell.id}-${seed}` : `${cell.id}-${digest(itemId, 12)}-${seed}`,
    params: cell.params,
    item,
    seed,
    random: (purpose, ...labels) => randomFrom(seed, itemId, purpose, ...labels),
  };
}

export interface Episode<Params = unknown, I = Item | null> {
  id: string;
  params: Params;
  /** Null in a study that takes no items. */
  item: I;
  seed: number;
  /** Draws that depend on the seed, the item and these labels, never on the cell. */
  random(purpose: string, ...labels: Label[]): Random;
  /** Only in a fork. `episodeAt` gives the parameters that are in force in a round. */
  fork?: Lineage<Params> | undefined;
}
