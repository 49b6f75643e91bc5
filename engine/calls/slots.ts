import type { ModelFault } from '../../adapters/models/fault.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { AT_RISK_PER_SLOT, Halt } from './guard.js';
import { createRateLimiter } from './rate-limiter.js';
import { chooseReplica, recordFailure, replicaAt, type Replica, type Route } from './replicas.js';

/** The right to one call in flight, at one replica, and then to hold its reply unsaved. */
export interface Slot extends Pick<Replica, 'url' | 'host'> {
  /** How long the call queued for it, in milliseconds. */
  waited: number;
  answered(): void;
  /** Lets the next call go to the server. This one's reply counts as unsaved until `release`. */
  vacate(): void;
  failed(fault: ModelFault): void;
  /** A slot that was neither answered nor failed does not count against the rate. */
  release(): void;
}

/** This worker's part of an endpoint's slots. */
export interface Share {
  size: number;
  /** When the lease can no longer be relied on, in epoch milliseconds. */
  until: number;
  /** False when this worker is not going to get a slot, so that its rounds should go elsewhere. */
  isOpen: boolean;
}

export interface Slots {
  take(sweep: number, route: Route): Promise<Slot>;
  share(): Share;
  setShare(share: Share): void;
  busy(): number;
  /** The most slots that this worker could have used since it was last asked. */
  peakDemand(): number;
}

interface Waiter {
  route: Route;
  since: number;
  resolve(slot: Slot): void;
  reject(halt: Halt): void;
}

/** Decides which call goes to an endpoint next, and when. Sweeps take turns; within one, oldest first. */
export function createSlots(config: EndpointConfig): Slots {
  const replicas = config.urls.map(replicaAt);
  const limiter = createRateLimiter(config);
  const queues = new Map<number, Waiter[]>();
  let share: Share = { size: 0, until: 0, isOpen: true };
  let [busy, unsaved, waiting, peak] = [0, 0, 0, 0];
  let alarm: NodeJS.Timeout | undefined;

  function slotOn(replica: Replica, waited: number): Slot {
    const permit = limiter.acquire();
    let [isUsed, isVacant] = [false, false];
    busy++;
    replica.busy++;

    function leaveServer(): void {
      busy--;
      replica.busy--;
    }

    return {
      url: replica.url,
      host: replica.host,
      waited,
      answered() {
        isUsed = true;
        replica.failures = 0;
        permit.answered();
      },
      vacate() {
        isVacant = true;
        leaveServer();
        unsaved++;
        grant();
      },
      failed({ kind, reason, retryAfter }) {
        isUsed = true;
        const rest = Math.min(retryAfter, config.patience_seconds * 1000);

        if (reason.code === 'rate_limited') permit.refused(rest);
        else if (kind === 'passing') recordFailure(replica, rest);
      },
      release() {
        if (!isUsed) permit.refund();
        if (isVacant) unsaved--;
        else leaveServer();
        grant();
      },
    };
  }

  function grantOne(up: Replica[], limit: number, now: number): boolean {
    for (const [sweep, queue] of queues) {
      for (const [at, { route, since, resolve }] of queue.entries()) {
        const replica = chooseReplica(up, limit, route);
        if (!replica) continue;

        waiting--;
        queue.splice(at, 1);
        queues.delete(sweep);
        if (queue.length > 0) queues.set(sweep, queue);
        resolve(slotOn(replica, now - since));
        return true;
      }
    }
    return false;
  }

  function grant(): void {
    if (!share.isOpen) {
      for (const waiter of [...queues.values()].flat()) waiter.reject(new Halt('wait'));
      queues.clear();
      waiting = 0;
    }

    const now = Date.now();
    const limit = now < share.until ? Math.min(share.size, limiter.window()) : 0;
    const hasRoom = (): boolean => busy < limit && busy + unsaved < AT_RISK_PER_SLOT * limit;
    if (!hasRoom()) return;

    const up = replicas.filter(({ openUntil }) => openUntil <= now);
    while (hasRoom() && limiter.notBefore() <= now && grantOne(up, limit, now));

    clearTimeout(alarm);
    const times = [limiter.notBefore(), ...replicas.map(({ openUntil }) => openUntil)];
    const due = Math.min(...times.filter((time) => time > now));
    if (waiting > 0 && due < Infinity) alarm = setTimeout(grant, due - now).unref();
  }

  return {
    busy: () => busy,
    share: () => share,

    setShare(next) {
      share = next;
      limiter.setShare(next.size);
      grant();
    },

    peakDemand() {
      // Under a rate, even one call has use for more slots, which bring their part of the rate.
      const demand = peak > 0 && config.requests_per_minute ? config.concurrency : peak;
      peak = busy + waiting;
      return demand;
    },

    take: (sweep, route) =>
      new Promise((resolve, reject) => {
        const queue = queues.get(sweep) ?? [];
        queue.push({ route, since: Date.now(), resolve, reject });
        queues.set(sweep, queue);
        peak = Math.max(peak, busy + ++waiting);
        grant();
      }),
  };
}
