// A trace under `think: false` means that the server ignores the switch, or only that the model slipped.
// A slip comes again with its seed, so pausing at it would end the sweep for good. A probe tells the two
// apart, and until then no trace stands, so that a mended server's replies are the only ones.
import { randomInt } from 'node:crypto';
import { ModelFault } from '../../adapters/models/fault.js';
import { callOf, type Call, type Reply } from '../../core/calls/call.js';
import { excerpt } from '../../core/values/text.js';
import { hasUnwantedTrace, UNFINISHED, traceOf } from './obedience.js';

/** A model that thinks does so here, and one that does not is done in a few tokens. */
const PROBE = { role: 'user', content: 'What is 17 times 23? Give the number alone.' } as const;

/** One worker's knowledge of one sweep's replicas. */
export interface ThinkCheck {
  /** Whether the reply has to be set aside, and its call made again after a probe. */
  doubts(call: Call, url: string, reply: Reply): boolean;
  /** Probes a replica that is in doubt. */
  faultOf(
    call: Call,
    url: string,
    send: (probe: Call) => Promise<Reply | ModelFault>,
  ): Promise<ModelFault | undefined>;
}

export function createThinkCheck(): ThinkCheck {
  /** By replica and model, the trace that raised the doubt. */
  const doubted = new Map<string, string>();
  const cleared = new Set<string>();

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

      // A system prompt can turn thinking on.
      const messages = [...request.messages.filter(({ role }) => role === 'system'), PROBE];
      const asked = { ...request, messages };
      const reply = await send(callOf(asked, randomInt(2 ** 31), 'probe'));
      if (reply instanceof ModelFault) return reply;

      if (hasUnwantedTrace(asked, reply) || UNFINISHED.includes(reply.finish)) {
        return new ModelFault('lasting', {
          code: 'think_ignored',
          cause: `${request.model} thinks although it has think: false: ${excerpt(trace, 100)}`,
          cure: 'Start the server with a chat template that can turn thinking off, and resume. For a model that always thinks, give think a level, under a new name.',
        });
      }
      doubted.delete(key);
      cleared.add(key);
      return undefined;
    },
  };
}
