import { sum } from 'd3-array';
import {
  forgetWorkers,
  releaseCalls,
  renewWorker,
  reserveCalls,
  sweepUpReservations,
  type WorkerRow,
} from '../../adapters/postgres/workers.js';
import type { Context } from '../context.js';
import { repeat } from '../repeat.js';
import type { Endpoint } from './endpoint.js';
import type { Telemetry } from './telemetry.js';

/** While busy workers pass slots to and fro, this many renew in the time of one usual renewal. */
const BUSY_RENEWALS = 16;

export interface Identity {
  id: string;
  /** No other worker can exist, as in an embedded folder, so that every reservation is granted unasked. */
  isAlone: boolean;
}

/** A worker's right to its share of each endpoint's slots, and to the calls that it has reserved. */
export interface Lease {
  /** Rises each time that the lease has lapsed, which voids the reservations made before. */
  term(): number;
  holds(term: number): boolean;
  /** Returns the hashes that are now this worker's to ask for. */
  reserve(sweep: number, hashes: string[]): Promise<string[]>;
  release(sweep: number, hashes: string[]): Promise<void>;
  /** Takes no more calls, and gives up each slot as its call ends. */
  drain(): void;
  end(): Promise<void>;
}

/** Max-min fairness: slots are dealt in turn to those who want more, and any that remain to all. */
function deal(slots: number, wants: number[]): number[] {
  const hands = wants.map((wanted) => ({ wanted, dealt: 0 }));

  for (let left = slots; left > 0;) {
    const wanting = hands.filter(({ wanted, dealt }) => dealt < wanted);
    const served = (wanting.length > 0 ? wanting : hands).slice(0, left);
    for (const hand of served) hand.dealt++;
    left -= served.length;
  }
  return hands.map(({ dealt }) => dealt);
}

/** The slots that are `due` to a worker, and how many of those the others have left `free`. */
export function shareOf(
  own: { id: string; wanted: number },
  others: Pick<WorkerRow, 'id' | 'held' | 'wanted'>[],
  endpoint: string,
  concurrency: number,
): { due: number; free: number } {
  const theirs = others.map(({ id, wanted }) => ({ id, wanted: wanted[endpoint] ?? 0 }));
  const all = [own, ...theirs].sort((a, b) => (a.id < b.id ? -1 : 1));

  const wants = all.map(({ wanted }) => wanted);
  const due = deal(concurrency, wants)[all.indexOf(own)] ?? 0;
  const unheld = concurrency - sum(others, ({ held }) => held[endpoint]);
  return { due, free: Math.max(0, Math.min(due, unheld)) };
}

/**
 * Renews this worker's lease until it ends. Workers renew one at a time, and each takes only the
 * slots that the others have let go of, so `concurrency` holds over all without a lock per call.
 */
export function holdLease(
  { db, log, timing }: Context,
  { id, isAlone }: Identity,
  endpoints: ReadonlyMap<string, Endpoint>,
  telemetry: Telemetry,
): Lease {
  let term = 0;
  let trustedUntil = 0;
  /** If this worker lost touch with Postgres, so may the others have, with calls still in flight. */
  let evictsFrom = 0;
  let isDraining = false;
  let sweptAt = 0;

  async function renew(): Promise<number> {
    const until = Date.now() + timing.trust;
    const grants: (() => void)[] = [];
    let rest = timing.renewal;

    await renewWorker(db, id, timing.lease, (rows) => {
      if (term > 0 && Date.now() > trustedUntil) evictsFrom = Date.now() + timing.lease;
      const others = rows.filter(({ isExpired }) => !isExpired || Date.now() < evictsFrom);
      const held: WorkerRow['held'] = {};
      const wanted: WorkerRow['held'] = {};

      for (const [name, { config, slots }] of endpoints) {
        wanted[name] = isDraining ? 0 : slots.peakDemand();
        const { due, free } = shareOf(
          { id, wanted: wanted[name] },
          others,
          name,
          config.concurrency,
        );
        const size = isDraining ? 0 : free;
        const isOpen = !isDraining && (due > 0 || wanted[name] === 0);

        // A share shrinks at once, and grows only when the others can see that it has.
        if (size < slots.share().size) slots.setShare({ ...slots.share(), size });
        held[name] = Math.max(size, slots.busy());
        grants.push(() => slots.setShare({ size, until, isOpen }));
      }

      const isBusy = [{ wanted }, ...others].some((row) => sum(Object.values(row.wanted)) > 0);
      if (isBusy && others.length > 0) rest *= Math.min(1, (others.length + 1) / BUSY_RENEWALS);

      const evicted = rows.filter((row) => !others.includes(row)).map((row) => row.id);
      return { held, wanted, activity: telemetry.activity(), evicted };
    });

    if (Date.now() > trustedUntil) term++;
    trustedUntil = until;
    if (!isDraining) for (const grant of grants) grant();

    if (!isAlone && Date.now() - sweptAt >= timing.renewal) {
      sweptAt = Date.now();
      await sweepUpReservations(db, id);
    }
    return rest;
  }

  const renewals = repeat("renewing this worker's lease", log, renew, timing.renewal);

  return {
    term: () => term,
    holds: (since) => isAlone || (since === term && Date.now() <= trustedUntil),
    reserve: async (sweep, hashes) => (isAlone ? hashes : reserveCalls(db, id, sweep, hashes)),
    release: async (sweep, hashes) => (isAlone ? undefined : releaseCalls(db, id, sweep, hashes)),

    drain() {
      isDraining = true;
      for (const { slots } of endpoints.values()) {
        slots.setShare({ size: 0, until: 0, isOpen: false });
      }
    },
    async end() {
      await renewals.stop();
      // If this fails, the lease runs out by itself.
      await forgetWorkers(db, id).catch(() => {});
    },
  };
}
