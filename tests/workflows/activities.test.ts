import { jest } from '@jest/globals';
import { asyncLocalStorage, type Context } from '@temporalio/activity';
import { noopMetricMeter } from '@temporalio/common';
import { DefaultLogger } from '@temporalio/worker';
import { compileWorkerOptions } from '@temporalio/worker/lib/worker-options';
import type { Player } from '../../engine/play/player.js';
import { timingOf } from '../../engine/timing.js';
import { TUNING } from '../../services/worker/tuning.js';
import { createActivities } from '../../workflows/activities.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

/** One activity of an endless episode whose rounds take this long. */
async function activity({ round = 1000, young = 5000, timeout = 12_000, slotWait = 0 }) {
  let [rounds, heartbeats] = [0, 0];
  const player: Player = {
    next: async () => [],
    stop: async () => {},
    slotWait: () => slotWait,
    async play(_sweep, _episode, goOn) {
      do await new Promise((resolve) => setTimeout(resolve, round));
      while (++rounds && goOn?.());
      return 'more';
    },
  };
  const context = {
    info: { heartbeatTimeoutMs: timeout },
    cancellationSignal: new AbortController().signal,
    heartbeat: () => void heartbeats++,
  } as unknown as Context;

  const { playRound } = createActivities(player, timingOf(8000), young);
  const played = asyncLocalStorage.run(context, () => playRound('sweep', 1));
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

test("a day's stall is no deadlock to the installed Temporal SDK", () => {
  const given = { taskQueue: 'any', ...TUNING };
  const options = compileWorkerOptions(given, new DefaultLogger(), noopMetricMeter);

  expect(options.isolateExecutionTimeoutMs).toBeGreaterThan(86_400_000);
});
