import { range } from 'd3-array';
import { withPrimary } from '../../analysis/primary.js';
import { decideLook, levelsOf, planLooks } from '../../analysis/stopping.js';
import { definitionFrom } from '../../core/sweep/definition.js';
import { resolveSweep } from '../../core/sweep/design.js';
import { extensionFacts } from '../../core/sweep/extension.js';
import { madeUp } from '../../scripts/error-rates/made-up.js';
import { measuredStudy, measureRows } from '../../scripts/error-rates/measured-study.js';
import { analysed, call } from './made-up.js';

const study = { ...measuredStudy('y'), items: ([{ rows }]) => rows, optionalItems: true };
const primary = { measure: 'y', axis: 'talk' };
const at = [10, 20, 40];
const cells = [{ talk: 0 }, { talk: 1 }];
const plan = { at, levels: levelsOf(at, { items: 0, contrasts: 1 }) };
const after = (...decisions) => ({
  ...plan,
  looks: decisions.map((decision, look) => ({ seeds: at[look], p: 0, decision })),
});

function resolved(changes) {
  const sweep = {
    name: 'a',
    study: 'measured',
    grid: { talk: [0, 1] },
    primary,
    stop: { at },
    ...changes,
  };
  return withPrimary(resolveSweep([study], { sweep }));
}
const withItems = (count, changes = {}) => ({
  ...resolved(changes),
  items: range(count).map((id) => ({ id: `${id}`, number: id })),
});

describe('a plan', () => {
  test('gives its first look the least p of 10 seeds, and takes that from the next', () => {
    const { levels } = planLooks(resolved({}));
    expect(levels[0]).toBeCloseTo(2 ** -9, 9);
    // From SciPy's multivariate normal, for 4.5% in all.
    expect(levels[1]).toBeCloseTo(0.003047, 5);
    expect(levels[2]).toBeCloseTo(0.042773, 5);
  });

  test.each([
    [{ primary: null }, /stop: needs a test.*primary/],
    [{ seeds: 1 }, /seeds: cannot go with stop/],
    [{ stop: { at: [10, 10, 20] } }, /looks must rise, and 10 follows 10/],
    [{ stop: { at: [10] } }, /at least two looks/],
    [
      { stop: { at: [5, 6] } },
      /never pass: it has 5 seeds, and a test needs 6.*at 9 seeds or more/,
    ],
    [{ stop: { at: [8, 40] } }, /no p below 0\.0078.*at 9 seeds or more/],
  ])('is refused with its cure: %j', (changes, message) => {
    expect(() => planLooks(resolved(changes))).toThrow(message);
  });

  test('with items needs enough of those, and not of seeds', () => {
    expect(planLooks(withItems(9, { stop: { at: [1, 4] } })).at).toEqual([1, 4]);
    expect(() => planLooks(withItems(7))).toThrow(/7 distinct items.*use 9 or more/);
  });

  test('cannot be changed, added, removed or grown', () => {
    const stored = (stop) =>
      definitionFrom([
        { type: 'sweep.defined', stop },
        ...extensionFacts(definitionFrom([]), { ...resolved({}), seeds: range(1, 11) }),
      ]);

    expect(extensionFacts(stored(plan), resolved({}))).toEqual([]);
    for (const [stop, changes, message] of [
      [plan, { stop: { at: [10, 20, 80] } }, /began with looks at 10, 20, 40/],
      [plan, { stop: null, seeds: 50 }, /began with looks/],
      [plan, { grid: { talk: [0, 1, 2] } }, /no cells or items/],
      [undefined, {}, /began with none/],
    ])
      expect(() => extensionFacts(stored(stop), resolved(changes))).toThrow(message);
  });
});

describe('a look', () => {
  function look(stop, episode, own = cells) {
    const data = madeUp(study, {
      cells: own,
      seeds: range(1, stop.at[stop.looks.length] + 1),
      rows({ params, seed }) {
        const { calls = [], y } = episode({ ...params, seed });
        return { measures: measureRows({ y }), calls };
      },
    });
    return decideLook(study, data, { primary, stop });
  }
  const clear = ({ talk, seed }) => ({ y: talk * (5 + Math.sqrt(seed)) });

  test.each([9, 14, 17, 30])('that is first, at %d seeds, passes when all agree', async (first) => {
    for (const arms of [2, 3]) {
      const looks = [first, 400];
      const stop = {
        at: looks,
        levels: levelsOf(looks, { items: 0, contrasts: arms - 1 }),
        looks: [],
      };
      const own = range(arms).map((talk) => ({ talk }));
      expect((await look(stop, clear, own)).decision).toBe('settled');
    }
  });

  test('goes on at a p below 0.05 that is above its level, and the last one ends', async () => {
    const mixed = ({ talk, seed }) => ({ y: seed + talk * (seed === 1 ? -2 : 2) });
    // 9 of 10 signs agree.
    expect(await look(after(), mixed)).toEqual({ seeds: 10, p: 22 / 1024, decision: 'continue' });

    const none = ({ talk, seed }) => ({ y: seed + talk * (-1) ** seed });
    expect((await look(after('continue', 'continue'), none)).decision).toBe('unsettled');
  });

  test.each([
    [
      'another contrast is open',
      (it) => (it.talk === 2 ? { y: (-1) ** it.seed * it.seed } : clear(it)),
      [...cells, { talk: 2 }],
    ],
    ['the seeds are copies', ({ talk }) => ({ y: 5 * talk }), cells],
    [
      'one arm was cut short',
      (it) => ({ ...clear(it), calls: [call({ finish: it.talk ? 'length' : 'stop' })] }),
      cells,
    ],
  ])('goes on while %s', async (_, episode, own) => {
    expect((await look(after(), episode, own)).decision).toBe('continue');
  });
});

describe('the report', () => {
  const episode = ({ talk, seed }) => ({ y: talk * seed, z: seed + talk * (seed === 1 ? -2 : 2) });
  const report = (stop, seeds) =>
    analysed({ cells, seeds, episode, primary, stop, study: measuredStudy('y', 'z') });

  test('after the first look has its p, and the interval of its level', async () => {
    const { rows, stated, warnings } = await report(after('settled'), 10);
    const [y, z] = rows('contrasts');

    // Sign flips at their least p reject only the shifts beyond every difference.
    expect(y).toMatchObject({ low: 1, high: 10, p: expect.closeTo(2 ** -9, 9) });
    expect(warnings[0]).toContain('stopped early');

    // A fixed design would state this too, at p = 0.021.
    expect(z.p_adjusted).toBeGreaterThan(0.05);
    expect(stated).toHaveLength(1);
  });

  test('after a later look has a p that holds what the earlier ones spent', async () => {
    const [fixed] = (await report(undefined, 40)).rows('contrasts');
    const [looked] = (await report(after('continue', 'continue', 'settled'), 40)).rows('contrasts');

    expect(fixed.p).toBeLessThan(0.001);
    expect(looked.p).toBeCloseTo(0.0046, 3);
    expect(looked.low).toBeLessThan(fixed.low);
  });

  test('between looks makes no primary claim', async () => {
    const { findings, rows } = await report(after('continue'), 15);
    expect(findings[0]).toMatch(/^Primary test: No claim.*the next is at 20 seeds/);
    expect(rows('contrasts')[0]).toMatchObject({ n: 15, p: null, p_adjusted: null });
  });
});
