import { jest } from '@jest/globals';
import fc from 'fast-check';
import { passing } from '../../../adapters/models/fault.js';
import { endpointSchema } from '../../../core/calls/endpoint.js';
import type { Route } from '../../../engine/calls/replicas.js';
import { createSlots, type Slot } from '../../../engine/calls/slots.js';

const [A, B] = ['http://a.test', 'http://b.test'];
const tooMany = (retryAfter = 0) => passing('rate_limited', '429', retryAfter);
const broken = (retryAfter = 0) => passing('server_error', '503', retryAfter);
const pass = (milliseconds = 0) => jest.advanceTimersByTimeAsync(milliseconds);

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

function endpoint(calls: number, settings: object = {}) {
  const slots = createSlots(
    endpointSchema.parse({ api: 'openai', urls: [A], concurrency: calls, ...settings }),
  );
  const share = (calls: number, until = Infinity) =>
    slots.setShare({ size: calls, until, isOpen: true });
  const granted: (Slot & { sweep: number })[] = [];
  share(calls);

  function ask(count: number, sweep = 1, route?: Route) {
    for (let n = 0; n < count; n++) {
      const taken = slots.take(sweep, route ?? { home: { url: undefined } });
      void taken.then((slot) => granted.push({ ...slot, sweep }));
    }
    return pass();
  }

  /** Ends the calls in flight, with a reply unless there is a fault. */
  function end(fault?: ReturnType<typeof passing>) {
    for (const slot of granted.splice(0)) {
      if (fault) slot.failed(fault);
      else slot.answered();
      slot.release();
    }
    return pass();
  }
  return { slots, share, granted, ask, end };
}

test('whatever happens, no call starts beyond the share, and every call gets its turn', async () => {
  const step = fc.tuple(
    fc.constantFrom('ask', 'ask', 'answer', '429', '503', 'share', 'wait'),
    fc.nat(5),
  );

  const property = fc.asyncProperty(fc.array(step, { size: 'medium' }), async (steps) => {
    const { slots, share, granted, ask, end } = endpoint(5, { urls: [A, B] });
    const homes: Route['home'][] = [{ url: undefined }, { url: A }, { url: B }];
    let waiting = 0;

    for (const [does, n] of steps) {
      const slot = ['answer', '429', '503'].includes(does) ? granted.shift() : undefined;
      const before = granted.length;

      if (does === 'ask') await ask(n, n % 2, { home: homes[n % 3] });
      if (does === 'share') share(n);
      if (does === 'answer') slot?.answered();
      else slot?.failed(does === '429' ? tooMany(n * 100) : broken(n * 100));
      slot?.release();
      await pass(does === 'wait' ? n * 200 : 0);

      waiting += (does === 'ask' ? n : 0) - (granted.length - before);
      expect(granted.length).toBeLessThanOrEqual(Math.max(before, slots.share().size));
    }

    share(5);
    while (waiting > 0) {
      await end();
      await pass(10_000);
      expect(granted.length).toBeGreaterThan(0);
      waiting -= granted.length;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a lease that has run out starts no call, and a closed share sends the waiting away', async () => {
  const { slots, share, granted, ask } = endpoint(2);
  share(2, Date.now() - 1);
  await ask(1);
  expect(granted).toHaveLength(0);

  share(2);
  await ask(1);
  const waiting = slots.take(1, { home: { url: undefined } });
  slots.setShare({ size: 0, until: 0, isOpen: false });
  await expect(waiting).rejects.toMatchObject({ outcome: 'wait' });
});

test('a small sweep takes turns with a large one that came first', async () => {
  const { granted, ask, end } = endpoint(1);
  await ask(100, 1);
  await ask(3, 2);

  const order = [];
  for (let n = 0; n < 8; n++) {
    order.push(granted[0].sweep);
    await end();
  }
  expect(order).toEqual([1, 1, 2, 1, 2, 1, 2, 1]);
});

describe('requests_per_minute', () => {
  test.each([
    { rate: 60, share: 8, calls: 60 },
    { rate: 60, share: 2, calls: 15 },
  ])('of $rate gives $share of 8 slots $calls calls a minute', async ({ rate, share, calls }) => {
    const gpu = endpoint(8, { requests_per_minute: rate });
    gpu.share(share);
    await gpu.ask(100);

    let sent = 0;
    for (let second = 0; second < 60; second++) {
      sent += gpu.granted.length;
      await gpu.end();
      await pass(1000);
    }
    expect(sent).toBe(calls);
  });

  test('follows a share that grows while a call waits', async () => {
    const gpu = endpoint(60, { requests_per_minute: 60 });
    gpu.share(1);
    await gpu.ask(2);
    await gpu.end();

    // At one slot of 60 the next call was a minute away, and at all 60 it is a second.
    gpu.share(60);
    await pass(1001);
    expect(gpu.granted).toHaveLength(1);
  });

  test('is reached when timers fire late', async () => {
    const { granted, ask } = endpoint(1000, { requests_per_minute: 30_000 });
    await ask(1000);
    const atFirst = granted.length;

    // For one second, a busy process wakes 18 ms after each 2 ms timer was due.
    for (let n = 0; n < 50; n++) {
      jest.setSystemTime(Date.now() + 18);
      await pass(2);
    }
    expect(granted.length - atFirst).toBeGreaterThan(480);
    expect(granted.length - atFirst).toBeLessThanOrEqual(500);
  });

  test("is not used up by calls that are never sent, such as a paused sweep's", async () => {
    const { granted, ask } = endpoint(1, { requests_per_minute: 1 });
    await ask(2);
    granted.shift()?.release();
    await pass();
    expect(granted).toHaveLength(1);
  });
});

describe('a 429', () => {
  test('holds every call for its Retry-After, halves the calls in flight, and replies restore them', async () => {
    const { granted, ask, end } = endpoint(8);
    await ask(100);
    await end(tooMany(3000));

    await pass(2999);
    expect(granted).toHaveLength(0);
    await pass(1);
    expect(granted).toHaveLength(4);

    for (let n = 0; n < 3; n++) await end();
    expect(granted).toHaveLength(8);
  });

  test('that names no wait and goes on slows a long queue to a call every few seconds', async () => {
    const { granted, ask, end } = endpoint(8);
    await ask(1000);

    let sent = 0;
    for (let tenth = 0; tenth < 600; tenth++) {
      sent += granted.length;
      await pass(100);
      await end(tooMany());
    }
    // 8 + 4 + 2, then seven waits that double from 0.1 s, then waits of 5 to 10 s.
    expect(sent).toBeGreaterThan(14);
    expect(sent).toBeLessThan(40);
  });
});

describe('replicas', () => {
  const urlsOf = (slots: Slot[]) => slots.map(({ url }) => url).sort();

  test('share the load, also among workers that have one slot each', async () => {
    const wide = endpoint(4, { urls: [A, B] });
    await wide.ask(9);
    expect(urlsOf(wide.granted)).toEqual([A, A, B, B]);

    const narrow = Array.from({ length: 40 }, () => endpoint(1, { urls: [A, B] }));
    for (const { ask } of narrow) await ask(1);
    expect(new Set(narrow.map(({ granted }) => granted[0].url)).size).toBe(2);
  });

  test("keep an episode's calls together, until its replica has failed three times", async () => {
    const { granted, ask, end } = endpoint(6, { urls: [A, B] });
    const home = { url: A };
    await ask(5, 1, { home });
    expect(urlsOf(granted)).toEqual([A, A, A]);

    for (const slot of granted) slot.failed(broken());
    await end(broken());
    expect(urlsOf(granted)).toEqual([B, B]);
    expect(home.url).toBe(B);
  });

  test('take over a call that failed on another, which stays its home', async () => {
    const { granted, ask } = endpoint(2, { urls: [A, B] });
    const home = { url: A };
    await ask(1, 1, { home, tried: [A] });
    expect([granted[0].url, home.url]).toEqual([B, A]);
  });

  test('each get a call that keeps failing, before any gets it again', async () => {
    const urls = [A, B, 'http://c.test', 'http://d.test'];
    const { granted, ask, end } = endpoint(4, { urls });
    const route = { home: { url: A }, tried: [] as string[] };
    while (route.tried.length < 8) {
      await ask(1, 1, route);
      route.tried.push(granted[0].url);
      await end();
    }

    expect(route.tried.slice(0, 4).sort()).toEqual(urls);
    expect(route.tried.slice(4)).toEqual(route.tried.slice(0, 4));
  });

  test('go on while one of them asks for a rest with a 503', async () => {
    const { granted, ask, end } = endpoint(2, { urls: [A, B] });
    await ask(1, 1, { home: { url: A } });
    await end(broken(30_000));

    await ask(4);
    expect(urlsOf(granted)).toEqual([B, B]);
    await pass(30_000);
    await end();
    expect(urlsOf(granted)).toEqual([A, B]);
  });
});
