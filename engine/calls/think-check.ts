// A trace under `think: false` means that the server ignores the switch, or only that the model slipped.
// A slip comes again with its seed, so pausing at it would end the sweep for good. A probe tells the two
// apart, and until then no trace stands, so that a mended server's replies are the only ones.
import { ModelFault } from '../../adapters/models/fault.js';
import type { Call, ChatRequest, Reply } from '../../core/calls/call.js';
import { excerpt } from '../../core/values/text.js';
import type { Guard } from './guard.js';
import { hasUnwantedTrace, INSIST, UNFINISHED, traceOf } from './obedience.js';
import { sharedProbes, type Finding, type SendProbe } from './probes.js';

/** A model that thinks does so here, and one that does not is done in a few tokens. */
const PROBE = { role: 'user', content: 'What is 17 times 23? Give the number alone.' } as const;
const PROBE_TOKENS = 256;

const CURE =
  'Start the server with a chat template that can turn thinking off, and resume. For a model that always thinks, give think a level, under a new name.';

/** One worker's knowledge of one sweep's replicas. */
export interface ThinkCheck {
  /** Whether the reply has to be set aside, and its call made again after a probe. */
  doubts(call: Call, url: string, reply: Reply): boolean;
  /** Probes a replica that is in doubt. */
  faultOf(call: Call, url: string, send: SendProbe): Finding;
}

interface Doubt {
  request: ChatRequest;
  trace: string;
}

/** Servers refuse these in a request that has no tools. */
const withoutToolSettings = <Value>(extra: Record<string, Value>): Record<string, Value> =>
  Object.fromEntries(
    Object.entries(extra).filter(
      ([field]) => !['tool_choice', 'parallel_tool_calls'].includes(field),
    ),
  );

export function createThinkCheck(guard: Pick<Guard, 'mayRun'>): ThinkCheck {
  /** By replica and model. */
  const doubts = new Map<string, Doubt | 'cleared'>();
  const shared = sharedProbes();

  async function probe({ request, trace }: Doubt, send: SendProbe): Finding {
    // A system prompt can turn thinking on. Tools would make a small model ramble.
    const messages = [...request.messages.filter(({ role }) => role === 'system'), PROBE];
    const max_tokens = Math.max(request.max_tokens, PROBE_TOKENS);
    const extra = request.extra && withoutToolSettings(request.extra);
    const asked = { ...request, max_tokens, tools: undefined, extra, messages };
    const reply = await send(asked);
    if (reply instanceof ModelFault) return reply;

    const cause = `${request.model} thinks although it has think: false: ${excerpt(trace, 100)}`;
    const ignored = (cure: string): ModelFault =>
      new ModelFault('lasting', { code: 'think_ignored', cause, cure });

    if (hasUnwantedTrace(asked, reply)) return ignored(CURE);
    if (!UNFINISHED.includes(reply.finish)) return undefined;
    if ((await guard.mayRun()).limits.unusable === 1) return undefined;
    return ignored(`A probe was cut, so this may be a slip. If not: ${CURE} ${INSIST}`);
  }

  return {
    doubts({ request }, url, reply) {
      const key = `${url} ${request.model}`;
      if (request.kind !== 'chat' || doubts.get(key) === 'cleared') return false;
      if (!hasUnwantedTrace(request, reply)) return false;

      doubts.set(key, { request, trace: traceOf(reply) });
      return true;
    },

    async faultOf({ request }, url, send) {
      const key = `${url} ${request.model}`;
      const doubt = doubts.get(key);
      if (!doubt || doubt === 'cleared') return undefined;

      const fault = await shared(key, () => probe(doubt, send));
      if (!fault) doubts.set(key, 'cleared');
      return fault;
    },
  };
}
