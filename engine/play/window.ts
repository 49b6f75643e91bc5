// The loop that keeps a sweep's episodes running, in both modes. It is part of the workflow bundle,
// so it imports nothing of Node's, and a change to it raises WORKFLOW_VERSION.
import { chunked } from '../../core/values/chunked.js';

/** How playing ended. `wait`: this worker cannot go on now; ask again shortly. */
export type Outcome = 'more' | 'done' | 'wait' | 'paused' | 'failed';

/**
 * Only the end of a whole batch is reported, and only to the loop that started it. Other ends are
 * looked for this often: after a turn that started something, and after one that did not.
 */
const POLL_MS = { busy: 500, quiet: 1000 };
/** How long an earlier loop's batch is trusted to be running before it is started again, which is harmless. */
const TRUST_MS = { least: 2000, most: 60_000 };

/** All commands of one workflow task share a message of 4 MiB. */
export const MOST_STARTS = 100;

/** Episodes that are started together. No two batches with one id run at once. */
export interface Batch {
  id: string;
  episodes: number[];
}

/** Where the loop runs: in a workflow, or in the embedded process. */
export interface Runtime {
  /** The episodes that should be running now. */
  next(): Promise<number[]>;
  /** How many share a batch, when this many are to be started. */
  batchSize(idle: number): number;
  /** Starts a batch, and calls `ended` when all of it has. False if it was running already. */
  start(batch: Batch, ended: () => void): Promise<boolean>;
  /** Waits until `condition` holds, or for at most this many milliseconds. */
  until(condition: () => boolean, milliseconds?: number): Promise<unknown>;
  /** Whether to stop and hand over, with this many batches of its own running. */
  isDue(running: number): boolean;
}

export interface SlidingWindow {
  /** The sweep was resumed or extended. */
  wake(): void;
  /** Ends with null when there is nothing to run, or else with the batches to hand over. */
  run(): Promise<Batch[] | null>;
}

function batchesOf(idle: number[], size: number): Batch[] {
  return Array.from(chunked(idle, size), (episodes) => {
    const [first, last, count] = [episodes[0], episodes.at(-1), episodes.length];
    return { id: count === 1 ? `${first}` : `${first}-${last}x${count}`, episodes };
  });
}

export function slidingWindow(runtime: Runtime, handedOver: Batch[] = []): SlidingWindow {
  const own = new Set<Batch>();
  /** With the time until which each is trusted. */
  const inherited = new Map(handedOver.map((batch) => [batch, Date.now() + TRUST_MS.most]));
  let window = new Set(handedOver.flatMap(({ episodes }) => episodes));
  let wokenAt = 0;
  let changed = false;

  /** What is left of a batch: nothing, or itself without the episodes that have ended. */
  function restOf({ id, episodes }: Batch): Batch[] {
    const rest = episodes.filter((episode) => window.has(episode));
    return rest.length > 0 ? [{ id, episodes: rest }] : [];
  }

  async function start(batch: Batch): Promise<void> {
    function ended(): void {
      own.delete(batch);
      changed = true;
    }
    own.add(batch);
    if (await runtime.start(batch, ended)) return;

    // Just after a resume it may be about to end on the lifted pause; later that is unlikely.
    const trust = Math.min(TRUST_MS.most, Math.max(TRUST_MS.least, Date.now() - wokenAt));
    own.delete(batch);
    inherited.set(batch, Date.now() + trust);
  }

  /** Starts whatever the window has that may not be running. Says whether there was any. */
  async function fill(): Promise<boolean> {
    for (const batch of inherited.keys()) if (restOf(batch).length === 0) inherited.delete(batch);

    const held = new Set([...own, ...inherited.keys()].flatMap(({ episodes }) => episodes));
    const idle = [...window].filter((episode) => !held.has(episode));
    const doubted = [...inherited]
      .filter(([, trustedUntil]) => trustedUntil <= Date.now())
      .slice(0, MOST_STARTS)
      .map(([batch]) => batch);
    for (const batch of doubted) inherited.delete(batch);

    const batches = [
      ...doubted.flatMap(restOf),
      ...batchesOf(idle, runtime.batchSize(idle.length)),
    ];
    await Promise.all(batches.map(start));
    return batches.length > 0;
  }

  return {
    wake() {
      for (const batch of inherited.keys()) inherited.set(batch, 0);
      wokenAt = Date.now();
      changed = true;
    },

    async run() {
      while (!runtime.isDue(own.size)) {
        changed = false;
        window = new Set(await runtime.next());
        if (window.size === 0 && !changed) return null;

        const poll = (await fill()) ? POLL_MS.busy : POLL_MS.quiet;
        const areReported =
          inherited.size === 0 && [...own].every(({ episodes }) => episodes.length === 1);
        await runtime.until(() => changed, areReported ? undefined : poll);
      }
      return [...own, ...inherited.keys()].flatMap(restOf);
    },
  };
}
