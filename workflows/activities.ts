import { Context } from '@temporalio/activity';
import type { Player } from '../engine/play/player.js';
import type { Outcome } from '../engine/play/window.js';
import type { Timing } from '../engine/timing.js';

/** In leases, the most that a queue adds to the time in which a dead worker is noticed. */
const LONGEST_ALLOWANCE = 8;

/** Workflows cannot read settings, so each result gives the next activity its timeout, in milliseconds. */
interface Paced {
  heartbeatTimeout: number;
}

/** `sweep` is a creation id and `episode` a stream: Temporal never holds a prompt, reply or key. */
export interface Activities {
  nextEpisodes(sweep: string): Promise<Paced & { episodes: number[] }>;
  playRound(sweep: string, episode: number): Promise<Paced & { outcome: Outcome }>;
}

/** An activity goes on to the episode's next round while it is younger than `activityMs`. */
export function createActivities(player: Player, timing: Timing, activityMs: number): Activities {
  /** Heartbeats as seldom as the activity's timeout allows. */
  async function heartbeating<T>(work: Promise<T>): Promise<T> {
    const activity = Context.current();
    const timeout = activity.info.heartbeatTimeoutMs || timing.heartbeatTimeout;
    const margin = timing.heartbeatTimeout - timing.heartbeat;
    const beats = setInterval(() => activity.heartbeat(), Math.max(timeout - margin, timeout / 4));
    return work.finally(() => clearInterval(beats));
  }

  /** The wait for a slot is allowed for, so that rounds which only queue need not heartbeat. */
  function pace(sweep: string): Paced {
    const allowance = Math.min(player.slotWait(sweep), LONGEST_ALLOWANCE * timing.lease);
    return { heartbeatTimeout: Math.ceil(timing.heartbeatTimeout + allowance) };
  }

  return {
    nextEpisodes: async (sweep) => ({
      episodes: await heartbeating(player.next(sweep)),
      ...pace(sweep),
    }),

    async playRound(sweep, episode) {
      const until = Date.now() + activityMs;
      const activity = Context.current();

      function goOn(): boolean {
        // A heartbeat cancels an activity that has timed out, and so is being played elsewhere.
        if (activity.cancellationSignal.aborted || Date.now() >= until) return false;
        activity.heartbeat();
        return true;
      }
      return { outcome: await heartbeating(player.play(sweep, episode, goOn)), ...pace(sweep) };
    },
  };
}
