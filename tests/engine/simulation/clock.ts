import { setImmediate } from 'node:timers/promises';
import { jest } from '@jest/globals';

export const after = (milliseconds: number) =>
  new Promise<void>((resolve) => setTimeout(resolve, milliseconds));

/**
 * Simulated time. It jumps from timer to timer and stands still while Postgres works, so a schedule
 * takes the same course on any machine.
 */
export function startClock() {
  jest.useFakeTimers({ now: 1e12, doNotFake: ['nextTick', 'queueMicrotask', 'performance'] });
  const working = new Set<Promise<unknown>>();

  async function settle() {
    do {
      await Promise.allSettled(working);
      await setImmediate();
    } while (working.size > 0);
  }

  return {
    /** Work outside the simulation, which takes none of its time. */
    outside<T>(work: Promise<T>) {
      working.add(work);
      return work.finally(() => working.delete(work));
    },

    /** Lets time pass until `work` has ended. */
    async run<T>(work: Promise<T>, longest: number) {
      const deadline = Date.now() + longest;
      let isOver = false;
      work.finally(() => (isOver = true)).catch(() => {});

      for (await settle(); !isOver; await settle()) {
        if (Date.now() > deadline || jest.getTimerCount() === 0) throw new Error('it never ends');
        jest.advanceTimersToNextTimer();
      }
      return work;
    },

    async stop() {
      await settle();
      jest.useRealTimers();
    },
  };
}
export type Clock = ReturnType<typeof startClock>;
