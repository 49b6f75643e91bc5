// How a fork names agents: by seat, or where they have names by name, since a seat may differ by episode.
import { z } from 'zod';

export const seatOrName = z.union([z.int(), z.string().max(200)]);
export type SeatOrName = z.infer<typeof seatOrName>;

/** In `--forget`, every agent. */
export const ALL = 'all';

export function agentText(agent: SeatOrName): string {
  return typeof agent === 'string' ? agent : `agent ${agent}`;
}
