// A trace under `think: false` means that the server ignores the switch, or only that the model slipped.
// A slip comes again with its seed, so pausing at it would end the sweep for good. A probe tells the two
// apart. Until then no trace is stored, so that a mended server's replies are the only ones. After it,
// the slip is stored as a reply that cannot be read, so that it counts as a fault and gives no answer.
import { ModelFault } from '../../adapters/models/fault.js';
import type { Call, ChatRequest, Reply } from '../../core/calls/call.js';
import { UNWANTED_TRACE } from '../../core/replies/ending.js';
import { excerpt } from '../../core/values/text.js';
import { hasUnwantedTrace, traceOf } from './obedience.js';
import { sharedProbes, type Finding, type SendProbe } from './probes.js';
import type { Slot } from './slots.js';

/** A model that thinks does so here, and one that does not is done in a few tokens. */
const PROBE = { role: 'user', content: 'What is 17 times 23? Give the number alone.' } as const;
const PROBE_TOKENS = 256;

const CURE =
  'Start the server with a chat template that can turn thinking off, and resume. For a model that always thinks, give think a level, under a new name.';

type Replica = Pick<Slot, 'url' | 'host'>;

/** One worker's knowledge of one sweep's replicas. */
export interface ThinkCheck {
  /** Whether a marked reply has to be set aside, and its call made again after a probe. */
  doubts(call: Call, replica: Replica, reply: Reply): boolean;
  /** Probes a replica that is in doubt. */
  faultOf(call: Call, replica: Replica, send: SendProbe): Finding;
}

interface Doubt {
  request: ChatRequest;
  trace: string;
  /** The hashes of the calls that were set aside. */
  calls: Set<string>;
  shared: ReturnType<typeof sharedProbes>;
}

export function markedIfThought({ request }: Call, reply: Reply): Reply {
  const hasThought = request.kind === 'chat' && hasUnwantedTrace(request, reply);
  return hasThought ? { ...reply, finish: UNWANTED_TRACE } : reply;
}

async function probe({ request, trace }: Doubt, host: Replica['host'], send: SendProbe): Finding {
  // A system prompt can turn thinking on. Tools would make a small model ramble.
  const messages = [...request.messages.filter(({ role }) => role === 'system'), PROBE];
  const max_tokens = Math.max(request.max_tokens, PROBE_TOKENS);
  const asked = { ...request, max_tokens, tools: undefined, messages };
  const reply = await send(asked);

  // A probe that is refused or cut shows nothing, and a marked reply does no harm.
  if (reply instanceof ModelFault) return reply.kind === 'passing' ? reply : undefined;
  if (!hasUnwantedTrace(asked, reply)) return undefined;

  const cause = `${request.model} at ${host} thinks although it has think: false: ${excerpt(trace, 100)}`;
  return new ModelFault('lasting', { code: 'think_ignored', cause, cure: CURE });
}

export function createThinkCheck(): ThinkCheck {
  /** By replica and model. */
  const doubts = new Map<string, Doubt>();
  /** A probe speaks only for the calls that led to it, since the server may be another by the next. */
  const excused = new Set<string>();

  return {
    doubts({ request, hash }, { url }, reply) {
      if (request.kind !== 'chat' || request.think !== false) return false;
      if (excused.delete(`${url} ${hash}`) || reply.finish !== UNWANTED_TRACE) return false;

      const key = `${url} ${request.model}`;
      const { calls = new Set<string>(), shared = sharedProbes() } = doubts.get(key) ?? {};
      doubts.set(key, { request, trace: traceOf(reply), calls: calls.add(hash), shared });
      return true;
    },

    async faultOf({ request }, { url, host }, send) {
      const key = `${url} ${request.model}`;
      const doubt = doubts.get(key);
      if (!doubt) return undefined;

      return doubt.shared(key, async () => {
        const fault = await probe(doubt, host, send);
        if (fault) return fault;

        for (const hash of doubt.calls) excused.add(`${url} ${hash}`);
        doubts.delete(key);
        return undefined;
      });
    },
  };
}
