import { ModelFault, promptRefused } from '../../adapters/models/fault.js';
import type { Call, Request } from '../../core/calls/call.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { handlerOf } from '../../core/calls/kinds.js';
import { canonical } from '../../core/values/hash.js';
import type { SendProbe } from './probes.js';

/** How often one call may fail while the endpoint answers others. */
const LONE_FAILURES = 10;

const BRING_BACK =
  'Bring the model server back, or wait for its rate limit to pass; then resume the sweep.';

/** One call's part of the budget, from its first fault. */
export interface Retries {
  failures: number;
  /** What a fault at `url` comes to: `passing` while the budget lasts. It may `send` a probe there. */
  spend(fault: ModelFault, url: string, send: SendProbe): Promise<ModelFault>;
  /** The call was answered or given up, so the sweep's next fault begins a new wait. */
  close(): void;
}

/** Decides whether a failed call is tried again, fails its episode, or pauses its sweep. */
export interface RetryBudget {
  answered(call: Call, url: string): void;
  open(sweep: number, call: Call): Retries;
}

const settingsOf = ({ request }: Call): string => canonical(handlerOf(request).about(''));

/** The same request with a harmless prompt. */
const probeFor = ({ request }: Call): Request => handlerOf(request).about('Reply with OK.');

export function createRetryBudget(name: string, { patience_seconds }: EndpointConfig): RetryBudget {
  // Per sweep, not per call: a server that is down gets one call at a time, and in a long queue none
  // would come round twice.
  const failingSince = new Map<number, number>();
  const refusals = new Set<{ settings: string; answering: Set<string> }>();
  let answeredAt = 0;

  function open(sweep: number, call: Call): Retries {
    const refusal = { settings: settingsOf(call), answering: new Set<string>() };
    let previousAt = Infinity;
    let loneFailures = 0;

    /**
     * An unknown 400 or 403 may be about one prompt, or about the key or a setting. It is the prompt's
     * if one replica answers a request that differs in the prompt alone, and refuses this one again.
     */
    async function blame(fault: ModelFault, url: string, send: SendProbe): Promise<ModelFault> {
      if (!refusals.has(refusal)) {
        refusals.add(refusal);
        return new ModelFault('passing', fault.reason);
      }
      if (refusal.answering.has(url)) return promptRefused(fault.message);

      const probed = await send(probeFor(call));
      if (!(probed instanceof ModelFault)) return promptRefused(fault.message);
      return probed.kind === 'passing' ? probed : fault;
    }

    function escalate(fault: ModelFault): ModelFault {
      const now = Date.now();
      const since = Math.max(failingSince.get(sweep) ?? now, answeredAt);
      failingSince.set(sweep, since);
      if (answeredAt > previousAt && fault.reason.code !== 'rate_limited') loneFailures++;
      previousAt = now;

      if (now + fault.retryAfter - since > patience_seconds * 1000) {
        return new ModelFault('lasting', {
          code: 'endpoint_down',
          cause: `endpoint "${name}" gives no reply within ${patience_seconds} s: ${fault.message}`,
          cure: fault.reason.code === 'timeout' ? fault.reason.cure : BRING_BACK,
        });
      }
      if (loneFailures < LONE_FAILURES) return fault;

      return new ModelFault('episode', {
        code: 'call_keeps_failing',
        cause: `one call keeps failing while others are answered: ${fault.message}`,
        cure: "See the model server's log, or raise timeout_seconds; then resume, or give up on the episode.",
      });
    }

    const retries: Retries = {
      failures: 0,
      async spend(met, url, send) {
        retries.failures++;
        const fault = met.isAmbiguous ? await blame(met, url, send) : met;
        return fault.kind === 'passing' ? escalate(fault) : fault;
      },
      close() {
        failingSince.delete(sweep);
        refusals.delete(refusal);
      },
    };
    return retries;
  }

  return {
    open,
    answered(call, url) {
      answeredAt = Date.now();
      const settings = refusals.size > 0 && settingsOf(call);
      for (const refusal of refusals) if (refusal.settings === settings) refusal.answering.add(url);
    },
  };
}
