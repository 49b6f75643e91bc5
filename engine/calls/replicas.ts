import { least, min } from 'd3-array';
import { backoff } from '../repeat.js';

/** Failures in a row that trip a replica's circuit breaker. */
const TRIP_AFTER = 3;

/** One address of an endpoint, with its circuit breaker. */
export interface Replica {
  url: string;
  host: string;
  busy: number;
  /** In a row. */
  failures: number;
  /** The breaker is open, and the replica gets no call, until this time in epoch milliseconds. */
  openUntil: number;
}

/** Where a call would like to go. */
export interface Route {
  /** The address whose cache holds this episode's prompts. A round's calls share this object. */
  home: { url: string | undefined };
  /** The addresses at which this call failed, or brought a reply that was set aside, in order. */
  tried?: readonly string[];
}

export function replicaAt(url: string): Replica {
  return { url, host: new URL(url).host, busy: 0, failures: 0, openUntil: 0 };
}

/** The replica for a call, or undefined if it has to wait. `up` are those whose breaker is not open. */
export function chooseReplica(up: Replica[], limit: number, route: Route): Replica | undefined {
  // A half-open breaker lets one call through, since the replica may hang rather than refuse.
  const sound = up.filter(({ failures }) => failures < TRIP_AFTER);
  const share = Math.ceil(limit / Math.max(1, sound.length));
  const hasRoom = (replica: Replica): boolean =>
    replica.busy < (sound.includes(replica) ? share : 1);

  // A call meets every sound replica before it meets one again.
  const lastTry = ({ url }: Replica): number => route.tried?.lastIndexOf(url) ?? -1;
  const longestAgo = min(sound, lastTry) ?? Infinity;
  const allowed = up.filter((replica) => lastTry(replica) <= longestAgo);

  const home = sound.find(({ url }) => url === route.home.url);
  if (home && allowed.includes(home)) return hasRoom(home) ? home : undefined;

  // Ties fall at random, or workers with fewer slots than replicas would all use the first.
  const chosen = least(allowed.filter(hasRoom), ({ busy }) => busy + Math.random());
  if (chosen && !home) route.home.url = chosen.url;
  return chosen;
}

/** `rest` is how long the replica asked to be left alone, in milliseconds. */
export function recordFailure(replica: Replica, rest: number): void {
  const now = Date.now();

  // Calls that fail together count as one once the breaker is open.
  if (replica.openUntil <= now && ++replica.failures >= TRIP_AFTER) {
    replica.openUntil = now + backoff(replica.failures - TRIP_AFTER);
  }
  replica.openUntil = Math.max(replica.openUntil, now + rest);
}
