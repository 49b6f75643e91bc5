// The loop that keeps a sweep's episodes running, in both modes. It is part of the workflow bundle,
// so it imports nothing, and a change to it raises WORKFLOW_VERSION.

/** How playing ended. `wait`: this worker cannot go on now; ask again shortly. */
export type Outcome = 'more' | 'done' | 'wait' | 'paused' | 'failed';

/** All commands of one workflow task share a message of 4 MiB. */
const STARTS_AT_ONCE = 100;
/** The ends of the episodes that an earlier loop started are not reported, so they are looked for this often. */
const INHERITED_POLL_MS = 1000;
/** How long such an episode is trusted to be running before it is started again, which is harmless. */
const TRUST_MS = { least: 2000, most: 60_000 };

/** Where the loop runs: in a workflow, or in the embedded process. */
export interface Runtime {
  /** The episodes that should be running now. */
  next(): Promise<number[]>;
  /** Starts an episode, and calls `ended` when it has. False if it was running already. */
  start(episode: number, ended: () => void): Promise<boolean>;
  /** Waits until `condition` holds, or for at most this many milliseconds. */
  until(condition: () => boolean, milliseconds?: number): Promise<unknown>;
  /** Whether to stop and hand over, with this many episodes of its own running. */
  isDue(running: number): boolean;
}

export interface SlidingWindow {
  /** The sweep was resumed or extended. */
  wake(): void;
  /** Ends with null when there is nothing to run, or else with the episodes to hand over. */
  run(): Promise<number[] | null>;
}

export function slidingWindow(runtime: Runtime, handedOver: number[] = []): SlidingWindow {
  const own = new Set<number>();
  const inherited = new Map(handedOver.map((episode) => [episode, Date.now() + TRUST_MS.most]));
  let wokenAt = 0;
  let changed = false;

  async function start(episode: number): Promise<void> {
    function ended(): void {
      own.delete(episode);
      changed = true;
    }
    own.add(episode);
    if (await runtime.start(episode, ended)) return;

    // Just after a resume it may be about to end on the lifted pause; later that is unlikely.
    const trust = Math.min(TRUST_MS.most, Math.max(TRUST_MS.least, Date.now() - wokenAt));
    own.delete(episode);
    inherited.set(episode, Date.now() + trust);
  }

  return {
    wake() {
      inherited.clear();
      wokenAt = Date.now();
      changed = true;
    },

    async run() {
      while (!runtime.isDue(own.size)) {
        changed = false;
        const window = new Set(await runtime.next());
        if (window.size === 0 && !changed) return null;

        for (const [episode, trustedUntil] of inherited) {
          if (!window.has(episode) || trustedUntil <= Date.now()) inherited.delete(episode);
        }

        const idle = [...window].filter((episode) => !own.has(episode) && !inherited.has(episode));
        await Promise.all(idle.slice(0, STARTS_AT_ONCE).map(start));
        if (idle.length > STARTS_AT_ONCE) continue;

        await runtime.until(() => changed, inherited.size > 0 ? INHERITED_POLL_MS : undefined);
      }
      return [...own, ...inherited.keys()];
    },
  };
}
