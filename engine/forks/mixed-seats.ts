import { groups, sort } from 'd3-array';
import type { ForkOrder } from '../../core/fork/request.js';
import type { SeatedAgent } from '../../core/study/rules.js';
import { excerpt } from '../../core/values/text.js';

export interface Seating {
  /** The parent's cell. */
  cell: string;
  agents: SeatedAgent[];
}

/** A warning for each seat that the fork names, and that is not the same agent in all of a cell's parents. */
export function mixedSeats({ agent, forget = [] }: ForkOrder, parents: Seating[]): string[] {
  const seats = [agent, ...forget].filter((it) => typeof it === 'number');
  const cells = groups(parents, ({ cell }) => cell);

  return seats.flatMap((seat) => {
    const holders = cells
      .map(([, own]) => new Set(own.map(({ agents }) => agents[seat]?.name ?? agents[seat]?.role)))
      .find(({ size }) => size > 1);
    if (!holders) return [];

    const who = excerpt(sort(holders).join(', '), 200);
    return `Seat ${seat} is not the same agent in all parents (${who}), so the effect is a mean over those. For the effect on one, give its name in Python, or fork only the episodes in which it has that seat.`;
  });
}
