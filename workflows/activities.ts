import { Context } from '@temporalio/activity';
import type { Player } from '../engine/play/player.js';
import type { Outcome } from '../engine/play/window.js';
import type { Timing } from '../engine/timing.js';

/** In leases, the most that a queue adds to the time in which a dead worker is noticed. */
const LONGEST_ALLOWANCE = 8;

/** Episodes share a workflow until they are expected to make this many calls, which dwarfs its cost. */
const CALLS_PER_BATCH = 256;
/** The sweep's workflow is slow to replace an episode that has ended, so this much work is kept on hand. */
const CALLS_AHEAD_PER_SLOT = 16;

/** Workflows cannot read settings, so each result gives the next activity its timeout, in milliseconds. */
interface Paced {
  heartbeatTimeout: number;
}

/** `sweep` is a creation id and `episodes` are streams: Temporal never holds a prompt, reply or key. */
export interface Activities {
  /** The episodes that should be running now, and how many of them go `together` in a workflow. */
  nextEpisodes(sweep: string): Promise<Paced & { episodes: number[]; together: number }>;
  /** Gives the unfinished episodes, or none if none of them can go on. */
  playRounds(
    sweep: string,
    episodes: number[],
  ): Promise<Paced & { episodes: number[]; mustWait: boolean }>;
}

/** An activity goes on to an episode's next round while it is younger than `activityMs`. */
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

  /**
   * No episode waits for a neighbour. As long as any is in play the others go on, and those that
   * were halted are tried again, since a pause may have been lifted or a failure forgiven.
   */
  function playTogether(sweep: string, episodes: number[]): Promise<Map<number, Outcome>> {
    const until = Date.now() + activityMs;
    const activity = Context.current();
    const outcomes = new Map<number, Outcome>();
    const inPlay = (): number => episodes.length - outcomes.size;
    let again: NodeJS.Timeout | undefined;

    function mayPlay(neighbours: number): boolean {
      if (activity.cancellationSignal.aborted || activityMs === 0) return false;
      // A heartbeat cancels an activity that has timed out, and so is being played elsewhere.
      const may = neighbours > 0 || Date.now() < until;
      if (may) activity.heartbeat();
      return may;
    }

    return new Promise<Map<number, Outcome>>((resolve, reject) => {
      function play(episode: number): void {
        outcomes.delete(episode);
        player
          .play(sweep, episode, () => mayPlay(inPlay() - 1))
          .then((outcome) => {
            outcomes.set(episode, outcome);
            if (inPlay() === 0) resolve(outcomes);
          }, reject);
      }

      episodes.forEach(play);
      again = setInterval(() => {
        const halted = [...outcomes.keys()].filter((episode) => outcomes.get(episode) !== 'done');
        if (halted.length > 0 && mayPlay(inPlay())) halted.forEach(play);
      }, timing.renewal);
    }).finally(() => clearInterval(again));
  }

  return {
    async nextEpisodes(sweep) {
      const { episodes, calls } = await heartbeating(player.next(sweep, CALLS_AHEAD_PER_SLOT));
      const together = activityMs === 0 ? 1 : Math.floor(CALLS_PER_BATCH / Math.max(calls, 2));
      return { episodes, together: Math.max(together, 1), ...pace(sweep) };
    },

    async playRounds(sweep, episodes) {
      const outcomes = await heartbeating(playTogether(sweep, episodes));
      const ends = new Set(outcomes.values());
      const goesOn = ends.has('more') || ends.has('wait');

      // The halted ones stay, since no other batch takes them up after a resume while this one runs.
      const unfinished = episodes.filter((episode) => outcomes.get(episode) !== 'done');
      return { episodes: goesOn ? unfinished : [], mustWait: ends.has('wait'), ...pace(sweep) };
    },
  };
}
