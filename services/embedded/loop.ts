import { messageOf } from '../../core/input/errors.js';
import type { Context, Runner } from '../../engine/context.js';
import type { Player } from '../../engine/play/player.js';
import { slidingWindow } from '../../engine/play/window.js';
import { sleep } from '../../engine/repeat.js';

export interface LocalRunner extends Runner {
  /** Resolves when no sweep runs. Stop the player first. */
  idle(): Promise<unknown>;
}

/** What Temporal does for a cluster, in this process. */
export function localRunner(
  { log, timing }: Pick<Context, 'log' | 'timing'>,
  player: Pick<Player, 'next' | 'play'>,
  stopping: AbortSignal,
): LocalRunner {
  const sweeps = new Map<string, { wake(): void; ended: Promise<unknown> }>();

  function run(sweep: string): void {
    const playing = new Set<number>();
    let notify = (): void => {};

    async function playEpisode(episode: number): Promise<void> {
      playing.add(episode);
      while ((await player.play(sweep, episode)) === 'wait' && !stopping.aborted) {
        await sleep(timing.renewal, stopping);
      }
      playing.delete(episode);
    }

    const window = slidingWindow({
      async next() {
        const { episodes } = await player.next(sweep);
        // A paused sweep runs until its calls in flight are stored, so that its totals are final.
        return episodes.length > 0 ? episodes : [...playing];
      },
      batchSize: () => 1,
      async start({ episodes }, ended) {
        void Promise.all(episodes.map(playEpisode)).then(() => {
          ended();
          notify();
        });
        return true;
      },
      until: async (holds) => holds() || new Promise<void>((resolve) => (notify = resolve)),
      isDue: () => stopping.aborted,
    });

    const ended = window
      .run()
      .catch((error: unknown) => stopping.aborted || log.error(messageOf(error)))
      .finally(() => sweeps.delete(sweep));
    sweeps.set(sweep, { wake: () => (window.wake(), notify()), ended });
  }

  return {
    publishes: false,
    isRunning: async ({ creation }) => sweeps.has(creation),
    idle: () => Promise.all([...sweeps.values()].map(({ ended }) => ended)),

    async start({ creation }) {
      const running = sweeps.get(creation);
      if (running) running.wake();
      else run(creation);
    },
  };
}
