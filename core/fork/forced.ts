import { callOf, type Call, type Reply } from '../calls/call.js';
import { samplingSeed } from '../values/random.js';

/** Stands wherever a reply names its model, how it ended and what served it, and starts its call's id. */
export const FORCED = 'forced';

export function isForced(call: string | null | undefined): boolean {
  return call?.startsWith(`${FORCED}-`) ?? false;
}

/**
 * The call as it would have been put, but to no model. Its id is no request's hash, so neither the
 * other arm nor a sweep that reuses this one can ever be given the reply.
 */
export function forcedCall({ request, speaker }: Call, text: string): Call {
  const call = callOf({ ...request, model: FORCED }, samplingSeed(text), speaker);
  const forced: Reply = {
    text,
    finish: FORCED,
    input_tokens: null,
    output_tokens: null,
    served: FORCED,
  };
  return { ...call, hash: `${FORCED}-${call.hash}`, forced };
}
