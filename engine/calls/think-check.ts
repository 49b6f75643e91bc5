// A trace under `think: false` means that the server ignores the switch, or only that the model slipped.
// A slip comes again with its seed, so pausing at it would end the sweep for good. A probe tells the two
// apart, and until then no trace stands, so that a mended server's replies are the only ones.
import { randomInt } from 'node:crypto';
import { ModelFault } from '../../adapters/models/fault.js';
import { callOf, type Call, type ChatRequest, type Reply } from '../../core/calls/call.js';
import { excerpt } from '../../core/values/text.js';
import { hasUnwantedTrace, UNFINISHED, traceOf } from './obedience.js';
import { sharedProbes, type Finding, type SendProbe } from './probes.js';

/** A model that thinks does so here, and one that does not is done in a few tokens. */
const PROBE = { role: 'user', content: 'What is 17 times 23? Give the number alone.' } as const;
const PROBE_TOKENS = 256;

/** One worker's knowledge of one sweep's replicas. */
export interface ThinkCheck {
  /** Whether the reply has to be set aside, and its call made again after a probe. */
  doubts(call: Call, url: string, reply: Reply): boolean;
  /** Probes a replica that is in doubt. */
  faultOf(call: Call, url: string, send: SendProbe): Finding;
}

async function probe(request: ChatRequest, trace: string, send: SendProbe): Finding {
  // A system prompt can turn thinking on. Tools would make a small model ramble.
  const messages = [...request.messages.filter(({ role }) => role === 'system'), PROBE];
  const max_tokens = Math.max(request.max_tokens, PROBE_TOKENS);
  const asked = { ...request, max_tokens, tools: undefined, messages };
  const reply = await send(callOf(asked, randomInt(2 ** 31), 'probe'));

  if (reply instanceof ModelFault) return reply;
  if (!hasUnwantedTrace(asked, reply) && !UNFINISHED.includes(reply.finish)) return undefined;
  return new ModelFault('lasting', {
    code: 'think_ignored',
    cause: `${request.model} thinks although it has think: false: ${excerpt(trace, 100)}`,
    cure: 'Start the server with a chat template that can turn thinking off, and resume. For a model that always thinks, give think a level, under a new name.',
  });
}

export function createThinkCheck(): ThinkCheck {
  /** By replica and model, the trace that raised the doubt. */
  const doubted = new Map<string, string>();
  const cleared = new Set<string>();
  const shared = sharedProbes();

  return {
    doubts({ request }, url, reply) {
      const key = `${url} ${request.model}`;
      if (request.kind !== 'chat' || !hasUnwantedTrace(request, reply) || cleared.has(key))
        return false;

      doubted.set(key, traceOf(reply));
      return true;
    },

    async faultOf({ request }, url, send) {
      const key = `${url} ${request.model}`;
      const trace = doubted.get(key);
      if (!trace || request.kind !== 'chat' || request.think !== false) return undefined;

      const fault = await shared(key, () => probe(request, trace, send));
      if (!fault) cleared.add(key);
      return fault;
    },
  };
}
