import { heartbeat } from '@temporalio/activity';
import type { Outcome } from '../../engine/play/window.js';
import { until } from '../support/murmur.js';
import { quietRuntime, startTemporal, type Temporal } from './temporal.js';

const HISTORY_EVENTS = 40;
const PACE = { heartbeatTimeout: 12_000 };

let temporal: Temporal;
beforeAll(async () => {
  quietRuntime();
  temporal = await startTemporal(HISTORY_EVENTS);
});
afterAll(() => temporal?.close());

/** A stand-in for the engine, whose episodes have one round that ends when the test says so. */
function scriptedSweep(episodes: number, window: number, together = 1) {
  const pending = new Set(Array.from({ length: episodes }, (_, at) => at + 1));
  const playing = new Map<number, (outcome: Outcome) => void>();
  const sweep = {
    pending,
    playing,
    rounds: [] as number[],
    activities: 0,
    isPaused: false,

    end(episode: number, outcome: Outcome) {
      if (outcome === 'done') pending.delete(episode);
      playing.get(episode)?.(outcome);
      playing.delete(episode);
    },
    nextEpisodes: async () => ({
      ...PACE,
      together,
      episodes: sweep.isPaused ? [] : [...pending].slice(0, window),
    }),
    async playRounds(_: string, batch: number[]) {
      sweep.rounds.push(...batch);
      sweep.activities++;
      const beats = setInterval(heartbeat, 1000).unref();
      await Promise.all(batch.map((episode) => new Promise((end) => playing.set(episode, end))));
      clearInterval(beats);
      return { ...PACE, episodes: [], mustWait: false };
    },
  };
  return sweep;
}

const wake = (workflowId: string, taskQueue: string) =>
  temporal.workflow.signalWithStart('sweepWorkflow', {
    workflowId,
    taskQueue,
    args: ['creation'],
    signal: 'wake',
  });

test('an episode plays each round once, through a wait and a continue-as-new', async () => {
  const outcomes: Outcome[] = ['more', 'wait', ...Array(6).fill('more'), 'done'];
  const activities = {
    nextEpisodes: async () => ({ ...PACE, episodes: [], together: 1 }),
    async playRounds(_: string, episodes: number[]) {
      const outcome = outcomes.shift();
      return {
        ...PACE,
        episodes: outcome === 'done' ? [] : episodes,
        mustWait: outcome === 'wait',
      };
    },
  };

  const runs = await temporal.withWorker(activities, async (taskQueue) => {
    const options = {
      workflowId: 'episode',
      taskQueue,
      args: ['creation', [1], PACE.heartbeatTimeout],
    };
    const handle = await temporal.workflow.start('episodesWorkflow', options);
    await handle.result();
    return temporal.runsOf('episode', handle.firstExecutionRunId);
  });

  expect(outcomes).toEqual([]);
  expect(runs).toHaveLength(2);
  expect(runs[0].events?.filter((event) => event.timerFiredEventAttributes)).toHaveLength(1);
});

test('a sweep keeps its window full across continue-as-new, in histories of bounded size', async () => {
  const [episodes, window] = [10, 4];
  const sweep = scriptedSweep(episodes, window);

  const runs = await temporal.withWorker(sweep, async (taskQueue) => {
    const handle = await wake('window', taskQueue);

    // Episode 1 outlasts every run, so a sweep that drained its children first would stall here.
    while (sweep.pending.size > 0) {
      const full = Math.min(window, sweep.pending.size);
      await until('the window is full', () => sweep.playing.size === full, 30);
      sweep.end(Math.max(...sweep.playing.keys()), 'done');
    }
    await handle.result();
    return temporal.runsOf('window', handle.signaledRunId);
  });

  expect(sweep.rounds.toSorted((a, b) => a - b)).toEqual(
    Array.from({ length: episodes }, (_, at) => at + 1),
  );
  expect(runs.length).toBeGreaterThan(2);
  // One turn of its loop may follow the server's request: an activity, and a window of children.
  for (const { events } of runs)
    expect(events?.length).toBeLessThan(HISTORY_EVENTS + 25 + 6 * window);
});

test('short episodes share activities, and a slow one in each batch leaves the window full', async () => {
  const sweep = scriptedSweep(600, 200, 100);

  await temporal.withWorker(sweep, async (taskQueue) => {
    const handle = await wake('shared', taskQueue);

    while (sweep.rounds.length < 600) {
      const full = Math.min(200, sweep.pending.size);
      await until('the window is full', () => sweep.playing.size === full, 30);
      for (const episode of [...sweep.playing.keys()]) if (episode % 50) sweep.end(episode, 'done');
    }
    for (const episode of [...sweep.playing.keys()]) sweep.end(episode, 'done');
    await handle.result();
  });

  expect(sweep.rounds).toHaveLength(600);
  expect(sweep.activities).toBeLessThan(10);
});

test('a resume restarts an episode that was still ending on the pause', async () => {
  const sweep = scriptedSweep(3, 2);

  await temporal.withWorker(sweep, async (taskQueue) => {
    const paused = await wake('resumed', taskQueue);
    await until('both play', () => sweep.playing.size === 2);
    sweep.isPaused = true;
    sweep.end(1, 'paused');
    await paused.result();

    sweep.isPaused = false;
    const resumed = await wake('resumed', taskQueue);
    await until('episode 1 plays again', () => sweep.playing.has(1));
    await wake('resumed', taskQueue);
    sweep.end(2, 'paused');

    for (const episode of [2, 1, 3]) {
      await until(`episode ${episode} plays`, () => sweep.playing.has(episode));
      sweep.end(episode, 'done');
    }
    await resumed.result();
  });

  expect(sweep.rounds.toSorted()).toEqual([1, 1, 2, 2, 3]);
});
