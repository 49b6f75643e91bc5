import { jest } from '@jest/globals';
import { range } from 'd3-array';
import { randomFrom } from '../../core/values/random.js';
import { slidingWindow, type Batch, type Runtime } from '../../engine/play/window.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

const after = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

test.each(range(1, 21))(
  'each episode starts once, and soon, through hand-overs, wakes and slow neighbours (seed %d)',
  async (seed) => {
    const random = randomFrom(seed);
    const [episodes, size, together] = [120, random.integer(1, 40), random.integer(1, 12)];
    const pending = new Set(range(episodes));
    const running = new Set<string>();
    const starts: number[] = [];
    const dueAt = new Map(range(size).map((episode) => [episode, Date.now()]));
    let [turns, longestWait] = [0, 0];

    async function play(episode: number) {
      starts.push(episode);
      longestWait = Math.max(longestWait, Date.now() - dueAt.get(episode)!);
      // The slow ones outlast the trust in a batch that was handed over.
      await after(random.uniform() < 0.05 ? 150_000 : random.integer(1, 2000));
      pending.delete(episode);
      dueAt.set(dueAt.size, Date.now());
    }

    const runtime: Runtime = {
      next: () => after(100).then(() => [...pending].slice(0, size)),
      batchSize: () => together,
      async start({ id, episodes }, ended) {
        if (running.has(id)) return false;
        running.add(id);
        const played = episodes.filter((episode) => pending.has(episode)).map(play);
        void Promise.all(played).then(() => (running.delete(id), ended()));
        return true;
      },
      async until(holds, milliseconds = Infinity) {
        for (const end = Date.now() + milliseconds; !holds() && Date.now() < end;) await after(500);
      },
      isDue: () => ++turns % 7 === 0,
    };

    async function sweep() {
      for (let handedOver: Batch[] | null = []; handedOver;) {
        const window = slidingWindow(runtime, handedOver);
        if (random.uniform() < 0.2) window.wake();
        handedOver = await window.run();
      }
    }
    await Promise.all([sweep(), jest.runAllTimersAsync()]);

    expect(starts.toSorted((a, b) => a - b)).toEqual(range(episodes));
    expect(longestWait).toBeLessThanOrEqual(1200);
  },
);
