import { jest } from '@jest/globals';
import { asyncLocalStorage, type Context } from '@temporalio/activity';
import { noopMetricMeter } from '@temporalio/common';
import { DefaultLogger } from '@temporalio/worker';
import { compileWorkerOptions } from '@temporalio/worker/lib/worker-options';
import type { Player } from '../../engine/play/player.js';
import type { Outcome } from '../../engine/play/window.js';
import { timingOf } from '../../engine/timing.js';
import { TUNING } from '../../services/worker/tuning.js';
import { createActivities } from '../../workflows/activities.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

function contextOf(timeout = 12_000, heartbeat = () => {}, signal = new AbortController().signal) {
  const info = { heartbeatTimeoutMs: timeout };
  return { info, cancellationSignal: signal, heartbeat } as unknown as Context;
}

/** One activity of an endless episode whose rounds take this long. */
async function activity({ round = 1000, young = 5000, timeout = 12_000, slotWait = 0 }) {
  let [rounds, heartbeats] = [0, 0];
  const player: Player = {
    next: async () => ({ episodes: [], calls: 0 }),
    stop: async () => {},
    slotWait: () => slotWait,
    async play(_sweep, _episode, goOn) {
      do await new Promise((resolve) => setTimeout(resolve, round));
      while (++rounds && goOn?.());
      return 'more';
    },
  };
  const context = contextOf(timeout, () => void heartbeats++);

  const { playRounds } = createActivities(player, timingOf(8000), young);
  const played = asyncLocalStorage.run(context, () => playRounds('sweep', [1]));
  await jest.advanceTimersByTimeAsync(round + young);
  return { played: await played, rounds, heartbeats };
}

test('an activity plays on while it is young, and heartbeats after each round', async () => {
  expect(await activity({ round: 700, young: 2000 })).toMatchObject({ rounds: 3, heartbeats: 2 });
});

test('a slow round is its own activity, and so is every round if the setting is 0', async () => {
  expect(await activity({ round: 10_000 })).toMatchObject({ rounds: 1, heartbeats: 3 });
  expect(await activity({ round: 1, young: 0 })).toMatchObject({ rounds: 1, heartbeats: 0 });
});

test('a round that waits for a slot as long as the last call did sends no heartbeat', async () => {
  const first = await activity({ round: 31_000, slotWait: 30_000 });
  expect(first).toMatchObject({ heartbeats: 10, played: { heartbeatTimeout: 42_000 } });
  expect(await activity({ round: 31_000, timeout: 42_000 })).toMatchObject({ heartbeats: 0 });
});

test('however long the queue, a dead worker is noticed within 76 seconds', async () => {
  expect((await activity({ slotWait: 3_600_000 })).played).toMatchObject({
    heartbeatTimeout: 76_000,
  });
});

/** One activity of several episodes. Each is a list of rounds: how long it takes, and how it ends. */
async function shared(scripts: Record<number, [number, Outcome][]>, signal?: AbortSignal) {
  const [startedAt, endedAt] = [Date.now(), {} as Record<number, number>];
  const player = {
    slotWait: () => 0,
    async play(_sweep: string, episode: number, goOn: () => boolean) {
      for (;;) {
        const script = scripts[episode];
        const [takes, outcome] = script.length > 1 ? script.shift()! : script[0];
        await new Promise((resolve) => setTimeout(resolve, takes));
        endedAt[episode] = Date.now() - startedAt;
        if (outcome !== 'more' || !goOn()) return outcome;
      }
    },
  };
  const { playRounds } = createActivities(player as Player, timingOf(8000), 5000);
  const played = asyncLocalStorage.run(
    contextOf(12_000, () => {}, signal),
    () => playRounds('sweep', Object.keys(scripts).map(Number)),
  );
  await jest.advanceTimersByTimeAsync(1_000_000);

  expect(jest.getTimerCount()).toBe(0);
  return { ...(await played), endedAt };
}

describe('episodes that share an activity', () => {
  const slow: [number, Outcome] = [600_100, 'done'];

  test('do not wait for a slow or a failed one, however old the activity is', async () => {
    const { episodes, endedAt } = await shared({
      1: [[600_100, 'more']],
      2: [[10, 'failed']],
      3: [...Array(9).fill([4000, 'more']), [4000, 'done']],
    });
    expect(endedAt[3]).toBe(40_000);
    expect(episodes).not.toContain(3);
  });

  test.each(['paused', 'failed'] as const)(
    'stay in the batch while "%s" holds and another goes on, so that a resume finds them',
    async (halt) => {
      expect((await shared({ 1: [[6000, 'more']], 2: [[10, halt]] })).episodes).toEqual([1, 2]);
      expect((await shared({ 1: [[6000, 'done']], 2: [[10, halt]] })).episodes).toEqual([]);
    },
  );

  test.each(['paused', 'failed', 'wait'] as const)(
    'go on within a second when "%s" no longer holds, beside a slow one',
    async (halt) => {
      const halted: [number, Outcome][] = [
        [10, halt],
        [10, 'done'],
      ];
      expect(await shared({ 1: [slow], 2: halted })).toMatchObject({
        episodes: [],
        endedAt: { 2: 1010 },
      });
    },
  );

  test('return to Temporal when the worker stops, except those that have ended', async () => {
    expect(
      await shared({ 1: [[10, 'wait']], 2: [[20, 'done']], 3: [[30, 'paused']], 4: [[0, 'wait']] }),
    ).toMatchObject({ episodes: [1, 3, 4], mustWait: true });
  });

  test('start no more rounds once the activity has been given to another worker', async () => {
    const { endedAt } = await shared({ 1: [slow], 2: [[10, 'more']] }, AbortSignal.abort());
    expect(endedAt[2]).toBe(10);
  });
});

test.each([
  [2, 5000, 128],
  [0, 5000, 128],
  [50, 5000, 5],
  [200, 5000, 1],
  [9000, 5000, 1],
  [2, 0, 1],
])(
  'episodes of %d calls, in activities of %d ms, go %d together',
  async (calls, young, together) => {
    const player = { next: async () => ({ episodes: [1], calls }), slotWait: () => 0 };
    const { nextEpisodes } = createActivities(player as never, timingOf(), young);
    expect(await asyncLocalStorage.run(contextOf(), () => nextEpisodes('sweep'))).toMatchObject({
      together,
    });
  },
);

test("a day's stall is no deadlock to the installed Temporal SDK", () => {
  const given = { taskQueue: 'any', ...TUNING };
  const options = compileWorkerOptions(given, new DefaultLogger(), noopMetricMeter);

  expect(options.isolateExecutionTimeoutMs).toBeGreaterThan(86_400_000);
});
