// What the engine and a host of Python episodes say to each other. The other side is in
// python/src/murmur_sim/_host.
//
// A host keeps an episode that is under way by its trail, which is a digest of all that it has been
// handed. So it can only ever go on from the very place that the engine means, and one that it has
// lost is simply missing.
import { z } from 'zod';
import { causeSchema } from '../events/cause.js';

const mapping = z.record(z.string(), z.unknown());

export const hostMessageSchema = z.looseObject({
  op: z.enum(['describe', 'step', 'perform', 'drop', 'ping']),
  /** The digest of the function's code. */
  code: z.string(),
  /** Messages with the same one go to the same process. */
  episode: z.string(),
  /** Picks the process, where two have to differ. */
  lane: z.int().min(0).optional(),
  from: z.string().optional(),
});
export type HostMessage = z.infer<typeof hostMessageSchema>;

export const failedSchema = z.object({
  state: z.literal('failed'),
  message: z.string(),
  traceback: z.string(),
  /** It would also happen with other replies. */
  is_certain: z.boolean(),
});

/** What any message may come to. */
export const troubleSchema = z.discriminatedUnion('state', [
  z.object({ state: z.literal('missing') }),
  failedSchema,
  z.object({ state: z.literal('away'), isLasting: z.boolean(), reason: causeSchema }),
]);
export type Trouble = z.infer<typeof troubleSchema>;

export const programSchema = z.strictObject({
  function: z.string().max(200),
  code: z
    .string()
    .regex(/^[0-9a-f]{16}$/)
    .describe('A digest that only comments and layout leave alone.'),
});
export type Program = z.infer<typeof programSchema>;

/** Where a function is: in a file, or packed by the Python process that made it. */
export const sourceSchema = z.union([
  z.strictObject({ file: z.string(), function: z.string().optional() }),
  z.strictObject({
    pickle: z.string(),
    lines: mapping,
    path: z.array(z.string()),
    python: z.string(),
    values: mapping,
  }),
]);
export type Source = z.infer<typeof sourceSchema>;

/** Whatever plays Python episodes. It answers a failure with a Trouble, and never throws. */
export interface Hosts {
  send(message: HostMessage): Promise<unknown>;
}

export function away(isLasting: boolean, code: string, cause: string, cure: string): Trouble {
  return { state: 'away', isLasting, reason: { code, cause, cure } };
}

export const NO_HOST = away(
  true,
  'no_python_host',
  "no host has this sweep's Python code",
  'Run its file or its function again, which starts one and goes on. On a cluster, serve the file with "murmur serve python", and list that under python.urls in murmur.yaml.',
);

export const NO_HOSTS: Hosts = { send: async () => NO_HOST };
