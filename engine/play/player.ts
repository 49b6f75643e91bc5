import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { Registry } from 'prom-client';
import { connectEndpoint } from '../../adapters/models/connect.js';
import { findSweep } from '../../adapters/postgres/sweeps.js';
import { messageOf } from '../../core/input/errors.js';
import { excerpt } from '../../core/values/text.js';
import { askFor } from '../calls/ask.js';
import { createEndpoint } from '../calls/endpoint.js';
import { createGuard, Halt, type Guard } from '../calls/guard.js';
import { holdLease, type Identity } from '../calls/lease.js';
import { createTelemetry } from '../calls/telemetry.js';
import type { Context } from '../context.js';
import { persistOn, sleep } from '../repeat.js';
import { watchGivenUp } from './given-up.js';
import { roundsOf, type PlayRound, type Snapshot } from './round.js';
import { nextEpisodes, NOTHING, type Next } from './schedule.js';
import type { Outcome } from './window.js';

/** One worker. `sweep` is a creation id, and `episode` a stream. */
export interface Player {
  /** What should be running now, with at least `ahead` calls to come for each slot. Throws when this worker cannot say. */
  next(sweep: string, ahead?: number): Promise<Next>;
  /** Plays a round, and after each asks whether to `goOn`. Safe to repeat, also at the same time. */
  play(sweep: string, episode: number, goOn?: () => boolean): Promise<Outcome>;
  /** How long the sweep's calls wait for a slot here, in milliseconds. */
  slotWait(sweep: string): number;
  /** Starts no more calls, and gives those in flight this long to be stored. */
  stop(graceMs: number): Promise<void>;
}

export interface PlayerOptions extends Partial<Identity> {
  registry: Registry;
  connect?: typeof connectEndpoint;
}

/** What a worker keeps for each sweep. */
interface OpenSweep {
  id: number;
  guard: Guard;
  playRound: PlayRound;
}

export function createPlayer(context: Context, options: PlayerOptions): Player {
  const { registry, id = randomUUID(), isAlone = false, connect = connectEndpoint } = options;
  const { db, log, timing } = context;
  const [stop, end] = [new AbortController(), new AbortController()];
  const [stopping, ending] = [stop.signal, end.signal];
  setMaxListeners(0, stopping, ending);

  const telemetry = createTelemetry(registry);
  const endpoints = new Map(
    [...context.endpoints].map(([name, config]) => [
      name,
      createEndpoint(name, config, connect(config, context.env), telemetry),
    ]),
  );
  const lease = holdLease(context, { id, isAlone }, endpoints, telemetry);
  const watch = watchGivenUp(context);
  const persist = persistOn(db, log, timing.renewal);
  const worker = { endpoints, lease, persist, stopping, ending };

  const snapshots = new LRUCache<number, Snapshot>({ max: 2000, ttl: 3_600_000 });
  const steps = new Set<Promise<unknown>>();
  const sweeps = new LRUCache<string, OpenSweep>({
    max: 1000,
    ignoreFetchAbort: true,
    async fetchMethod(creation) {
      const sweep = await findSweep(db, 'creation', creation);
      if (!sweep) return undefined;

      const guard = createGuard(context, creation, isAlone);
      const ask = await askFor(context, worker, sweep, guard);
      const playRound = roundsOf(context, sweep.id, { guard, ask, telemetry, snapshots });
      return { id: sweep.id, guard, playRound };
    },
  });

  /**
   * The policy for what nobody foresaw, in both modes: the step is tried again while Postgres is
   * away, and an error that keeps coming pauses the sweep. Gives the Halt if the step came to one.
   */
  async function supervise<T>(
    creation: string,
    step: (sweep: OpenSweep) => Promise<T>,
  ): Promise<T | Halt> {
    let sweep: OpenSweep | undefined;

    async function attempt(): Promise<T | Halt> {
      if (stopping.aborted) return new Halt('wait');
      try {
        sweep = await sweeps.fetch(creation);
        return sweep ? await step(sweep) : new Halt('paused');
      } catch (error) {
        if (error instanceof Halt) return error;

        const trouble = `a round failed and is tried again: ${excerpt(messageOf(error))}`;
        if (sweep) telemetry.troubled(sweep.id, trouble);
        throw error;
      }
    }

    async function giveUp(error: unknown): Promise<Halt> {
      if (stopping.aborted || !sweep) return new Halt('wait');

      const cause = excerpt(messageOf(error), 400);
      const cure = "Check the database's disk for space, then resume the sweep.";
      return sweep.guard
        .pause({ code: 'internal_error', cause, cure })
        .catch((halt: unknown) => (halt instanceof Halt ? halt : new Halt('wait')));
    }

    const supervised = persist(attempt, stopping).catch(giveUp);
    steps.add(supervised);
    return supervised.finally(() => steps.delete(supervised));
  }

  return {
    async next(sweep, ahead = 0) {
      const next = await supervise(sweep, () => nextEpisodes(context, sweep, ahead));
      if (!(next instanceof Halt)) return next;
      if (next.outcome === 'paused') return NOTHING;
      throw new Error('this worker is stopping, or cannot use the database');
    },

    play: (sweep, episode, goOn = () => true) =>
      watch.during(episode, async (givenUp) => {
        for (let latest: Snapshot | undefined; ;) {
          const played = await supervise(sweep, (open) => open.playRound(episode, givenUp, latest));
          if (played instanceof Halt || played.outcome !== 'more' || !goOn()) return played.outcome;
          latest = played.snapshot;
        }
      }),

    slotWait: (sweep) => telemetry.slotWait(sweeps.peek(sweep)?.id ?? 0),

    async stop(graceMs) {
      stop.abort();
      lease.drain();
      await Promise.race([Promise.all(steps), sleep(graceMs, ending)]);

      end.abort();
      await Promise.all([...endpoints.values()].map(({ close }) => close()));
      await Promise.all(steps);
      await Promise.all([watch.stop(), lease.end()]);
    },
  };
}
