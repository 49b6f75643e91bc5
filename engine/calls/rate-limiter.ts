import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { backoff } from '../repeat.js';

/** Timers fire late. Making up this much of it keeps a high `requests_per_minute` within reach. */
const CATCH_UP_MS = 50;

/** One call's leave to go. */
export interface Permit {
  answered(): void;
  /** The call met a 429, which asks for this many milliseconds of rest. */
  refused(rest: number): void;
  /** The call was not sent after all. */
  refund(): void;
}

/** How fast one worker may call an endpoint. */
export interface RateLimiter {
  /** The worker's part of the rate is its part of the slots. */
  setShare(slots: number): void;
  /** The most calls in flight that the server is thought to take. */
  window(): number;
  /** When the next call may go, in epoch milliseconds. */
  notBefore(): number;
  acquire(): Permit;
}

/** Spaces calls evenly. A 429 halves the window of calls in flight, and each reply widens it a little. */
export function createRateLimiter({
  requests_per_minute,
  concurrency,
}: EndpointConfig): RateLimiter {
  let share = concurrency;
  let window = Infinity;
  let halvings = 0;
  let refusalsAtOne = 0;
  let restUntil = 0;
  let nextAt = 0;

  const spacing = (): number =>
    requests_per_minute
      ? ((60_000 + CATCH_UP_MS) * concurrency) / (requests_per_minute * share)
      : 0;

  function acquire(): Permit {
    const halvingsBefore = halvings;
    nextAt = Math.max(nextAt, Date.now() - CATCH_UP_MS) + spacing();

    return {
      answered() {
        window += 1 / Math.sqrt(window);
        refusalsAtOne = 0;
      },
      refused(rest) {
        restUntil = Math.max(restUntil, Date.now() + rest);
        // Calls that were in flight together halve it once.
        if (halvingsBefore < halvings) return;

        if (window === 1) restUntil = Math.max(restUntil, Date.now() + backoff(refusalsAtOne++));
        window = Math.max(1, Math.min(window, share) / 2);
        halvings++;
      },
      refund: () => void (nextAt -= spacing()),
    };
  }

  return {
    acquire,
    window: () => Math.floor(window),
    notBefore: () => Math.max(restUntil, nextAt),

    setShare(slots) {
      if (slots === 0) return;
      const now = Date.now();
      if (nextAt > now) nextAt = now + ((nextAt - now) * share) / slots;
      share = slots;
    },
  };
}
