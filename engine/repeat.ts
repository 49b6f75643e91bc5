import type { Logger } from 'pino';
import type { Sql } from '../adapters/postgres/database.js';
import { messageOf } from '../core/input/errors.js';
import { batched } from './batched.js';

/** How often a step may fail while Postgres answers. */
const MOST_FAILURES = 6;

/** Ends early, without an error, when the signal fires. */
export function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve();

    const timer = setTimeout(wake, milliseconds);
    signal.addEventListener('abort', wake);
    function wake(): void {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    }
  });
}

/** The wait before another try: doubles from 0.1 s up to 10 s, spread so that waiters part ways. */
export function backoff(failures: number): number {
  return Math.min(10_000, 100 * 2 ** failures) * (0.5 + Math.random() / 2);
}

/**
 * Tries a step for as long as Postgres is away. It throws an error that keeps coming while Postgres
 * answers, which waiting will not mend, and any error once the signal has fired.
 */
export type Persist = <T>(
  step: (failures: number) => Promise<T>,
  signal: AbortSignal,
) => Promise<T>;

export function persistOn(db: Sql, log: Logger, longestWait: number): Persist {
  const postgresAnswers = batched(async (errors: unknown[]) => {
    log.warn({ error: messageOf(errors[0]) }, 'a step failed; trying again');
    const answers = await db.query('select').then(Boolean, () => false);
    return errors.map(() => answers);
  });

  return async (step, signal) => {
    for (let failures = 0, unexplained = 0; ;) {
      try {
        return await step(failures);
      } catch (error) {
        if (signal.aborted) throw error;
        unexplained = (await postgresAnswers(error)) ? unexplained + 1 : 0;
        if (unexplained === MOST_FAILURES) throw error;
        await sleep(Math.min(longestWait, backoff(++failures)), signal);
      }
    }
  };
}

export interface Repeating {
  /** Resolves once the step under way has ended. */
  stop(): Promise<void>;
}

/** Runs `step` until stopped. It returns how long to rest; a failure is logged and tried again. */
export function repeat(
  what: string,
  log: Logger,
  step: () => Promise<number>,
  longestWait = 3000,
): Repeating {
  const stopping = new AbortController();

  async function loop(): Promise<void> {
    for (let failures = 0; !stopping.signal.aborted;) {
      try {
        const rest = await step();
        failures = 0;
        await sleep(rest, stopping.signal);
      } catch (error) {
        log.warn({ error: messageOf(error) }, `${what} failed; trying again`);
        await sleep(Math.min(longestWait, backoff(++failures)), stopping.signal);
      }
    }
  }
  const running = loop();

  return {
    stop() {
      stopping.abort();
      return running;
    },
  };
}
