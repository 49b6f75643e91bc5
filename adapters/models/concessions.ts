// Servers differ in what they take, and say so only by refusing. What Murmur adds to a request by
// itself can give way. A setting that the sweep gives is part of the experiment, and never does.
import { LRUCache } from 'lru-cache';
import type { ChatRequest, Reply } from '../../core/calls/call.js';
import { changesIn, servedAs } from '../../core/calls/served.js';
import { digest } from '../../core/values/hash.js';
import { joinNeighbours } from './as-sent.js';
import { ModelFault, ROLES } from './fault.js';
import type { ModelServer, Terms } from './server.js';

/** Something that a request can go without. */
export interface Concession {
  field: string;
  /** How a refusal asks for it. */
  named: RegExp;
  applies?(request: ChatRequest, unsent: string[]): boolean;
  /** What a later request to the model must share with the refused one, to go without it too. */
  scope?(request: ChatRequest): unknown;
  /** It changes what the model does, so each reply says that it was made. */
  isNoted?: boolean;
}

export interface Sending extends Terms {
  model: string;
  seed: number;
  unsent: string[];
}

export const SCHEMA: Concession = {
  field: 'response_format',
  named:
    /response_format|json_schema|response_schema|output_(format|config)\b(?!\.effort)|text\.format|(schema|grammar) is too/i,
  applies: ({ schema }) => schema !== null,
  scope: ({ schema }) => schema,
  isNoted: true,
};

/** The same words in fewer messages, for a template whose roles must alternate. */
const NEIGHBOURS: Concession = {
  field: 'neighbours',
  named: ROLES,
  applies: ({ messages }) => joinNeighbours(messages).length < messages.length,
};

const REFUSALS = ['request_refused', 'roles_refused', 'no_provider'];

/**
 * Makes a refused call again with the concessions that the refusal names, from the first tier that has
 * any. Those that led to a reply are remembered.
 */
export function conceding(
  ownTiers: Concession[][],
  attempt: (request: ChatRequest, sending: Sending, signal?: AbortSignal) => Promise<Reply>,
): ModelServer['chat'] {
  const tiers = [[NEIGHBOURS], ...ownTiers];
  const learnt = new Set<Concession>();
  const remembered = new LRUCache<string, true>({ max: 10_000 });

  return async (model, request, seed, signal, terms) => {
    const keyOf = ({ field, scope }: Concession): string =>
      `${model} ${terms?.isFirstEdition} ${field} ${scope ? digest(scope(request)) : ''}`;
    const made = [...learnt].filter((concession) => remembered.get(keyOf(concession)));

    for (;;) {
      const unsent = [...(request.omit ?? []), ...made.map(({ field }) => field)];
      const messages = unsent.includes(NEIGHBOURS.field)
        ? joinNeighbours(request.messages)
        : request.messages;

      try {
        const sending = { ...terms, model, seed, unsent };
        const reply = await attempt({ ...request, messages }, sending, signal);
        for (const concession of made) {
          learnt.add(concession);
          remembered.set(keyOf(concession), true);
        }

        const noted = made.filter(({ isNoted }) => isNoted).map(({ field }) => field);
        return { ...reply, served: alsoWithout(reply.served, noted) };
      } catch (error) {
        if (!(error instanceof ModelFault && REFUSALS.includes(error.reason.code))) throw error;

        const isAsked = ({ field, named, applies }: Concession): boolean =>
          named.test(error.message) &&
          !unsent.includes(field) &&
          (applies?.(request, unsent) ?? true);
        const asked = tiers.map((tier) => tier.filter(isAsked)).find(({ length }) => length > 0);
        if (!asked) throw error;
        made.push(...asked);
      }
    }
  };
}

function alsoWithout(served: string, fields: string[]): string {
  return servedAs(served, { unsent: [...changesIn(served).unsent, ...fields] });
}
