// A reply's `served`: the model's digest or name, and then how the request was sent otherwise than it
// is hashed. That is their only trace.
import { z } from 'zod';
import type { Reply, Request } from './call.js';
import type { Endpoints } from './endpoint.js';
import { splitModelName, thinkSchema, type Think } from './model.js';

/** For a reply that came as an error, which names no model. */
export const UNNAMED = '(not named)';
/** For a reply that was paid for and not used, since the server ignored `think` or left a tool call unparsed. */
export const SET_ASIDE = '(set aside)';

export const isVersion = (served: string): boolean => served !== UNNAMED && served !== SET_ASIDE;

/** A server's refusal leaves a field unsent. The rest is from sweeps that ran under an endpoint's `think` or `omit`. */
export interface Changes {
  think?: Think | undefined;
  unsent: string[];
}

export const keptSchema = z.array(
  z.object({
    name: z
      .string()
      .describe('A model, or an endpoint for those of its models that are not named.'),
    think: thinkSchema.optional(),
    unsent: z.array(z.string()),
  }),
);
/** The changes that a sweep goes on under. */
export type Kept = z.infer<typeof keptSchema>;

const NOTES = / \((?:think: \w+|sent no [^)]+)\)/g;

/** `served` with these changes in place of any that it had. */
export function servedAs(served: string, { think, unsent }: Changes): string {
  const thought = think === undefined ? '' : ` (think: ${think})`;
  const lost = unsent.length > 0 ? ` (sent no ${[...new Set(unsent)].sort().join(', ')})` : '';
  return served.replace(NOTES, '') + thought + lost;
}

/** A model's name with the provider that a router chose, if it names one. */
export function servedBy(name: string, provider: string | null | undefined): string {
  return provider ? `${name} via ${provider}` : name;
}

export function providerIn(served: string): string | undefined {
  return / via (.+)$/.exec(served.replace(NOTES, ''))?.[1];
}

export function changesIn(served: string): Changes {
  const word = / \(think: (\w+)\)/.exec(served)?.[1];
  return {
    think: word
      ? thinkSchema.safeParse(word === 'true' || (word !== 'false' && word)).data
      : undefined,
    unsent: / \(sent no (.+)\)$/.exec(served)?.[1]?.split(', ') ?? [],
  };
}

/** Whether another sweep's reply was made as this sweep would ask for it, which is with these changes. */
export function isReusable(
  reply: Reply,
  request: Request,
  endpoints: Endpoints,
  wanted: Changes = { unsent: [] },
): boolean {
  if (request.kind !== 'chat') return true;

  const { think, unsent } = changesIn(reply.served);
  const api = endpoints.get(splitModelName(request.model).endpoint)?.api;

  // A reply without a note may be older than the notes, and then its trace tells.
  const isUnnoted = api === 'ollama' && request.think === undefined && think === undefined;
  const thinksAlike =
    unsent.includes('think') || (think === wanted.think && !(isUnnoted && reply.thinking));

  // The other fields may be missing because the server refused them, as it would again.
  return (
    thinksAlike &&
    wanted.unsent.every((field) => unsent.includes(field)) &&
    unsent.includes('temperature') === wanted.unsent.includes('temperature')
  );
}
