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
export function mixedSeats({ agent, reply, forget = [] }: ForkOrder, parents: Seating[]): string[] {
  const seats = [agent, ...forget].filter((it) => typeof it === 'number');
  const cells = groups(parents, ({ cell }) => cell);

  // A reply is forced in one seat, however its agent is named.
  const byName = reply === undefined ? 'give its name, or a role that it alone has, or ' : '';

  return seats.flatMap((seat) => {
    const holders = cells
      .map(([, own]) => new Set(own.map(({ agents }) => agents[seat]?.name ?? agents[seat]?.role)))
      .find(({ size }) => size > 1);
    if (!holders) return [];

    const who = excerpt(sort(holders).join(', '), 200);
    return `Seat ${seat} is not the same agent in all parents (${who}), so the effect is a mean over those. For the effect on one, ${byName}fork only the episodes in which it has that seat.`;
  });
}
