// The processes of one host. An episode stays with one of them, and one that ends is started again.
import { availableParallelism } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { range } from 'd3-array';
import { LRUCache } from 'lru-cache';
import { InputError, messageOf } from '../../core/input/errors.js';
import {
  away,
  type HostMessage,
  type Hosts,
  type Program,
  type Trouble,
} from '../../core/python/hosts.js';
import { canonical, digest } from '../../core/values/hash.js';
import { excerpt } from '../../core/values/text.js';
import { Ended, startProcess, type HostProcess, type Launch } from './process.js';

/** A process may also be ended from outside, or by another episode's recorded function. */
const ENDINGS_TO_BLAME = 3;

export interface Pool extends Hosts {
  programs: Program[];
  processes(): HostProcess[];
  /** Ends the processes if they have had no message for so long. The next one starts them again. */
  rest(idleMs: number): Promise<void>;
  /** Resolves a little after the messages that are now under way have been answered. */
  drained(): Promise<void>;
  close(): Promise<void>;
}

function changed(cause: string): Trouble {
  const cure =
    'Restore the code and resume, or run it under a new name with "reuse" of this sweep.';
  return away(true, 'code_changed', cause, cure);
}

/** Throws an InputError if the code cannot be loaded. `onEnded` hears of each process that did so by itself. */
export async function startPool(launch: Launch, onEnded?: () => void): Promise<Pool> {
  const { processes: size = Math.min(4, Math.max(2, availableParallelism())), step_seconds } =
    launch.settings;
  const lanes = range(size).map(() => startProcess(launch));
  const endings = new LRUCache<string, number>({ max: 10_000 });
  const stop = async (): Promise<void> =>
    void (await Promise.all(lanes.map((lane) => lane.stop())));
  const underWay = new Set<Promise<unknown>>();
  let [usedAt, isClosed] = [Date.now(), false];

  const [programs = [], ...others] = await Promise.all(lanes.map((lane) => lane.programs)).catch(
    async (error: unknown) => {
      await stop();
      throw error;
    },
  );
  if (others.some((other) => canonical(other) !== canonical(programs))) {
    await stop();
    throw new InputError(
      'a global that the code reads differs each time that it is loaded, as a clock, a UUID or a draw without a seed does; give it a fixed value, or use ep.random',
    );
  }

  function troubleOf(
    { message, isSuspect, traceback }: Ended,
    { episode, from }: HostMessage,
  ): Trouble {
    if (!isSuspect) return { state: 'missing' };
    onEnded?.();

    const failed = (cause: string): Trouble => ({
      state: 'failed',
      message: cause,
      traceback,
      is_certain: true,
    });
    if (traceback.startsWith('Timeout'))
      return failed(`the code ran for ${step_seconds} s without asking anything`);

    const key = `${episode} ${from}`;
    const count = (endings.get(key) ?? 0) + 1;
    endings.set(key, count % ENDINGS_TO_BLAME);
    return count < ENDINGS_TO_BLAME
      ? { state: 'missing' }
      : failed(`the code cannot be played, since ${message} each time`);
  }

  async function send(message: HostMessage): Promise<unknown> {
    const at = (message.lane ?? parseInt(digest(message.episode, 8), 16)) % size;
    const known = lanes[at];
    if (!known?.isAlive() && (isClosed || message.op === 'drop')) return { state: 'missing' };

    const lane = (lanes[at] = known?.isAlive() ? known : startProcess(launch));
    const own = await lane.programs.catch((error: unknown) => error);
    if (Array.isArray(own) && own.some(({ code }) => code === message.code))
      return lane.send(message).catch((error: Ended) => troubleOf(error, message));
    if (own instanceof Ended) return { state: 'missing' };

    // It is started anew for the next message, by when the code may have been restored.
    await lane.stop();
    return changed(
      Array.isArray(own)
        ? 'the code has changed since the sweep began'
        : `the code no longer loads: ${excerpt(messageOf(own), 400)}`,
    );
  }

  return {
    programs,
    processes: () => lanes.filter((lane) => lane.isAlive()),
    send(message) {
      const outcome = send(message).finally(() => {
        underWay.delete(outcome);
        usedAt = Date.now();
      });
      underWay.add(outcome);
      return outcome;
    },
    drained: () => Promise.all(underWay).then(() => setTimeout(100)),
    rest: async (idleMs) =>
      underWay.size === 0 && Date.now() - usedAt >= idleMs ? stop() : undefined,
    close: () => ((isClosed = true), stop()),
  };
}
