import { randomInt } from 'node:crypto';
import type { ModelFault } from '../../adapters/models/fault.js';
import { callOf, type Call, type Reply, type Request } from '../../core/calls/call.js';

/** Makes a call that no episode asks for. It counts in the spend. */
export type SendProbe = (probe: Request) => Promise<Reply | ModelFault>;

/** An earlier probe's reply says nothing about now, so each has a hash of its own. */
export const probeOf = (request: Request): Call => callOf(request, randomInt(2 ** 31), 'probe');

export type Finding = Promise<ModelFault | undefined>;

/** Runs one probe for all who ask under a key. Only a good answer is kept, so that a mended server is asked anew. */
export function sharedProbes(): (key: string, probe: () => Finding) => Finding {
  const findings = new Map<string, Finding>();

  return function share(key, probe): Finding {
    const others = findings.get(key);
    // The episode that sent the probe may be given up while this one goes on.
    if (others) return others.catch(() => share(key, probe));

    const own = probe();
    findings.set(key, own);
    own.then(
      (fault) => fault && findings.delete(key),
      () => findings.delete(key),
    );
    return own;
  };
}
