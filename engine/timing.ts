/** How soon the engine gives up on a silent worker, and all that follows from that. In milliseconds. */
export interface Timing {
  /** A worker that has not renewed its lease for this long loses its slots and its reservations. */
  lease: number;
  /** A worker relies on its lease for this long, so that it stops before the others take over. */
  trust: number;
  renewal: number;
  /** Between an activity's heartbeats. */
  heartbeat: number;
  /** Temporal hands on a silent worker's rounds after this long, by when its reservations are void. */
  heartbeatTimeout: number;
  /** The oldest that a worker's knowledge of a pause may be. */
  fresh: number;
  /** Between looks for the reply to a call that another worker has reserved. */
  poll: number;
  /** An embedded folder whose holder is silent for this long passes to another machine. */
  folder: number;
}

export function timingOf(lease = 8000): Timing {
  return {
    lease,
    trust: (lease * 3) / 4,
    renewal: lease / 8,
    heartbeat: (lease * 3) / 8,
    heartbeatTimeout: (lease * 3) / 2,
    fresh: lease / 16,
    poll: lease / 80,
    // Longer than the 35 s for which Linux may keep a frozen process's writes in its cache.
    folder: lease * 8,
  };
}
