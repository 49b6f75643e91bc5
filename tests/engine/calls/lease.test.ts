import { sum } from 'd3-array';
import fc from 'fast-check';
import { shareOf } from '../../../engine/calls/lease.js';
import { timingOf } from '../../../engine/timing.js';

/** The workers' rows, as each renewal leaves them. */
function fleet(concurrency: number) {
  const rows = new Map<string, { held: number; wanted: number }>();

  function renew(id: string, wanted: number, busy = 0) {
    const others = [...rows]
      .filter(([other]) => other !== id)
      .map(([id, row]) => ({ id, held: { gpu: row.held }, wanted: { gpu: row.wanted } }));
    const { free } = shareOf({ id, wanted }, others, 'gpu', concurrency);
    rows.set(id, { wanted, held: Math.max(free, Math.min(busy, rows.get(id)?.held ?? 0)) });
  }

  const held = () => [...rows.values()].map((row) => row.held);

  /** One renewal each to say what it wants, one to let go, and one to take up. */
  function settle(wants: [id: string, wanted: number][]) {
    for (const [id, wanted] of [...wants, ...wants, ...wants]) renew(id, wanted);
    return held();
  }
  return { rows, renew, held, settle };
}

const step = fc.record({
  id: fc.constantFrom(...'abcdefg'),
  does: fc.constantFrom('renew', 'renew', 'renew', 'leave'),
  wanted: fc.nat(30),
  /** Calls that it still has in flight, if it held as many. */
  busy: fc.nat(20),
});

test('in any order of joining, renewing and leaving, the shares never pass the concurrency, and even out', () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 20 }),
    fc.array(step, { size: 'medium' }),
    (concurrency, steps) => {
      const { rows, renew, held, settle } = fleet(concurrency);

      for (const { id, does, wanted, busy } of steps) {
        if (does === 'leave') rows.delete(id);
        else renew(id, wanted, busy);
        expect(sum(held())).toBeLessThanOrEqual(concurrency);
      }
      fc.pre(rows.size > 0);

      const shares = settle([...rows.keys()].map((id) => [id, 100]));
      expect(sum(shares)).toBe(concurrency);
      expect(Math.max(...shares) - Math.min(...shares)).toBeLessThanOrEqual(1);
    },
  );
  fc.assert(property, { seed: 1 });
});

test.each([
  { wants: [100, 0, 0], shares: [12, 0, 0] },
  { wants: [100, 2, 100], shares: [5, 2, 5] },
  { wants: [3, 0, 0], shares: [6, 3, 3] },
  { wants: [0, 0, 0], shares: [4, 4, 4] },
])('workers that want $wants of 12 slots get $shares', ({ wants, shares }) => {
  expect(fleet(12).settle(wants.map((wanted, at) => [`${at}`, wanted]))).toEqual(shares);
});

test.each([1000, 8000])('with a lease of %i ms, a worker stops before others take over', (ms) => {
  const { renewal, trust, lease, heartbeat, heartbeatTimeout } = timingOf(ms);

  expect(2 * renewal).toBeLessThan(trust);
  expect(trust).toBeLessThan(lease);
  // Its rounds go elsewhere no sooner than its reservations, even if it died just before a heartbeat.
  expect(heartbeatTimeout - heartbeat).toBeGreaterThanOrEqual(lease);
});
