import type { Context } from '../../../engine/context.js';
import type { Player } from '../../../engine/play/player.js';
import { localRunner } from '../../../services/embedded/loop.js';
import { after } from './clock.js';
import { LEASE, startWorker, type SimulatedWorker, type World } from './worker.js';

/** A worker that is away for no longer than this, in all, keeps its lease. */
const HARMLESS = LEASE / 4;

export const FAULTS = ['kill', 'freeze', 'cut', 'outage', 'reset'] as const;

/**
 * Plays a sweep on two or three workers, in simulated time. Each fault strikes soon after the model
 * server's `at`th request. Returns what the server saw, and which repeats the faults excuse.
 */
export async function playSchedule(
  { timing, log }: Context,
  given: Omit<World, 'serve'>,
  sweep: string,
  faults: { kind: (typeof FAULTS)[number]; at: number }[],
) {
  const { random, clock } = given;
  const seen = { asked: [] as string[], excused: [] as string[], mostInFlight: 0, struck: 0 };
  const inFlight = new Set<{ hash: string; worker: SimulatedWorker }>();
  const away = new Map<SimulatedWorker, number>();
  const hasLapsed = (worker: SimulatedWorker) =>
    worker.isDead || (away.get(worker) ?? 0) > HARMLESS;

  async function serve(hash: string, worker: SimulatedWorker) {
    const [request, count] = [{ hash, worker }, seen.asked.push(hash)];
    inFlight.add(request);
    const held = [...inFlight].filter(({ worker }) => !hasLapsed(worker));
    seen.mostInFlight = Math.max(seen.mostInFlight, held.length);

    for (const { kind } of faults.filter(({ at }) => at === count))
      void after(random.integer(0, 20)).then(() => (seen.struck++, strike[kind](worker)));

    // A few calls outlast a lease.
    await after(random.uniform() < 0.02 ? 1.5 * LEASE : random.integer(20, 200));
    inFlight.delete(request);
  }

  const workers: SimulatedWorker[] = [];
  const hire = () => workers.push(startWorker({ ...given, serve }, `worker-${workers.length}`));
  for (let count = random.integer(2, 3); count > 0; count--) hire();

  const span = () =>
    random.pick([random.integer(1, HARMLESS), random.integer(LEASE / 2, 2 * LEASE)]);

  async function absence(worker: SimulatedWorker, how: 'frozenUntil' | 'cutUntil', time: number) {
    worker[how] = Math.max(worker[how], Date.now() + time);
    away.set(worker, (away.get(worker) ?? 0) + time);

    // The others may end the sweep before it is back.
    const caught = hasLapsed(worker) ? [...worker.unstored] : [];
    seen.excused.push(...caught);

    await after(time);
    if (hasLapsed(worker))
      seen.excused.push(...[...worker.unstored].filter((hash) => !caught.includes(hash)));
  }

  const strike = {
    async kill(worker: SimulatedWorker) {
      if (worker.isDead) return;
      worker.isDead = true;
      seen.excused.push(...worker.unstored);
      await after(span()).then(hire);
    },
    freeze: (worker: SimulatedWorker) => absence(worker, 'frozenUntil', span()),
    cut: (worker: SimulatedWorker) => absence(worker, 'cutUntil', span()),

    /** By itself, an outage of Postgres excuses nothing, however long it is. */
    outage() {
      const time = span();
      for (const worker of workers) {
        if (faults.length > 1) void absence(worker, 'cutUntil', time);
        else worker.cutUntil = Date.now() + time;
      }
    },
    reset(worker: SimulatedWorker) {
      worker.resets++;
      seen.excused.push(...worker.unstored);
    },
  };

  /** As Temporal runs an activity: on any worker that polls, and again if that fails or goes silent. */
  async function activity<T>(work: (player: Player) => Promise<T>): Promise<T> {
    const isSilent = ({ isDead, frozenUntil }: SimulatedWorker) =>
      isDead || Date.now() < frozenUntil;

    for (; ; await after(timing.renewal)) {
      const polling = workers.filter((worker) => !isSilent(worker));
      if (polling.length === 0) continue;

      const worker = random.pick(polling);
      const attempt = Promise.allSettled([work(worker.player)]);
      for (let heardAt = Date.now(); Date.now() - heardAt < timing.heartbeatTimeout;) {
        const [ended] = (await Promise.race([attempt, after(timing.heartbeat)])) ?? [];
        if (ended?.status === 'fulfilled') return ended.value;
        if (ended) break;
        if (!isSilent(worker)) heardAt = Date.now();
      }
    }
  }

  const goesOn = random.pick([0, 0.5, 1]);
  const runner = localRunner(
    { timing, log },
    {
      next: () => activity((player) => player.next(sweep)),
      play: (_, episode) =>
        activity((player) => player.play(sweep, episode, () => random.uniform() < goesOn)),
    },
    new AbortController().signal,
  );

  await runner.start({ creation: sweep } as never);
  await clock.run(runner.idle(), 60 * LEASE);
  return seen;
}
