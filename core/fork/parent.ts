import { z } from 'zod';
import { digest } from '../values/hash.js';
import type { ForkOrder } from './request.js';

/** All that a fork keeps of a parent, beside the rounds and replies that its branches take over. */
export const parentSchema = z.object({
  episode: z.string(),
  cell: z.string(),
  item: z.string().nullable(),
  seed: z.int(),
  rounds: z.int(),
  branches: z.array(z.int()).describe('Its own branch in each fork behind it.'),
  outcome: z.number().nullable().describe('Its headline measure.'),
  preceding: z
    .array(z.array(z.string()).nullable())
    .optional()
    .describe(
      'For each fork up to this one that forces a reply, the asks of that round which were put before the reply came, as `purpose/agent`. ' +
        "They keep the parent's seeds, and each branch draws the others anew. Without it, the whole round keeps them.",
    ),
  purposes: z
    .array(z.string().nullable())
    .optional()
    .describe(
      "For each fork up to this one that forces a reply in a Python episode, the turn that is forced in this parent's branches. Without it, the treatment names the turn.",
    ),
});
export type Parent = z.infer<typeof parentSchema>;

export interface ForkDesign {
  sweep: string;
  order: ForkOrder;
  branches: number;
  /** By `parentKey`. */
  parents: Map<string, Parent>;
}

export interface Branch {
  parent: Parent;
  /** From 1. */
  number: number;
}

export function parentKey({ episode }: Pick<Parent, 'episode'>): string {
  return digest(episode, 12);
}
