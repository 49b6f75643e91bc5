import { range } from 'd3-array';
import { sizeFromPilot } from '../../analysis/power/from-pilot.js';
import { powerSummary, powerWarnings } from '../../analysis/power/sentences.js';
import { randomFrom } from '../../core/values/random.js';
import { madeUp } from '../../scripts/error-rates/made-up.js';
import { measuredStudy, measureRows } from '../../scripts/error-rates/measured-study.js';
import { casesOf } from '../stats/expected.js';
import { analysed, call } from './made-up.js';

const cells = [{ talk: false }, { talk: true }];
const primary = { measure: 'y', axis: 'talk' };
const itemsOf = (count) => range(count).map((id) => ({ id: `${id}`, number: id }));

/** Over seeds 1 to an even count, a mean of 0 and an SD of exactly 1. */
const unit = (seed, count) => (-1) ** seed * Math.sqrt((count - 1) / count);

function sized({ seeds = 12, items, episode, measures = ['y'], ...design }, query) {
  const study = measuredStudy(...measures);
  const data = madeUp(study, {
    cells: design.cells ?? cells,
    seeds: range(1, seeds + 1),
    items: items && itemsOf(items),
    rows(played) {
      const { calls = [], ...values } = episode({ ...played, ...played.params });
      return { measures: measureRows(values), calls };
    },
  });
  return sizeFromPilot(study, data, { primary: design.primary }, { power: 0.8, ...query });
}

const textbook = (shift) => ({
  episode: ({ talk, seed }) => ({ y: 3 * seed + (talk ? shift + 10 * unit(seed, 12) : 0) }),
});

test("the seeds are those of statsmodels, whatever the pilot's own effect", async () => {
  for (const { args, expected } of casesOf('seedsNeeded')) {
    for (const shift of [0, 500]) {
      const { seeds, seeds_low, seeds_high, curve } = await sized(textbook(shift), {
        effect: 10 * args[0],
        power: args[1],
      });
      expect(seeds).toBe(expected);
      expect(seeds_low).toBeLessThan(0.7 * seeds);
      expect(seeds_high).toBeGreaterThan(2 * seeds);
      expect(curve.find((point) => point.seeds === seeds).power).toBeGreaterThanOrEqual(args[1]);
    }
  }
});

test('for yes or no, each interval of the curve holds its power, though noise helps few seeds', async () => {
  const episode = ({ talk, seed }) => ({ y: Number(seed <= (talk ? 1 : 6)) });
  const { curve } = await sized({ episode, measures: [['y', [0, 1]]] }, { effect: 0.4 });

  expect(curve.map(({ seeds }) => seeds)).toContain(10);
  expect(curve.filter(({ low, power, high }) => low > power || power > high)).toEqual([]);
});

test.each([1, 2, 3])(
  'with %d of 6 pairs alike, the effect and the seeds lie within their intervals',
  async (alike) => {
    const episode = ({ talk, seed }) => ({ y: Number(seed <= (talk ? alike : 6)) });

    for (const effect of [0.4, 0.95]) {
      const { detectable, ...sizing } = await sized(
        { seeds: 6, episode, measures: [['y', [0, 1]]] },
        { effect },
      );
      for (const figures of [
        [detectable.low, detectable.effect, detectable.high],
        [sizing.seeds_low, sizing.seeds, sizing.seeds_high],
      ]) {
        const [low, estimate, high] = figures.map((it) => it ?? Infinity);
        expect(low).toBeLessThanOrEqual(estimate);
        expect(estimate).toBeLessThanOrEqual(high);
      }
    }
  },
);

test('however large the effect, a test needs 6 seeds', async () => {
  expect((await sized(textbook(0), { effect: 1000 })).seeds).toBe(6);
});

test('a test that is no primary needs more seeds, and the summary says what naming it saves', async () => {
  const design = {
    measures: ['y', 'a', 'b', 'c'],
    episode({ talk, seed }) {
      const other = (name) => randomFrom(name, seed, `${talk}`).normal(0, 1);
      return {
        ...textbook(0).episode({ talk, seed }),
        a: other('a'),
        b: other('b'),
        c: other('c'),
      };
    },
  };
  const exploratory = await sized(design, { effect: 5 });

  // statsmodels gives 48 at Šidák's level for four tests, and 34 at 0.05.
  expect(exploratory).toMatchObject({ tests: 4, seeds_as_primary: 34 });
  expect(Math.abs(exploratory.seeds - 48)).toBeLessThanOrEqual(2);
  expect(powerSummary(exploratory).join(' ')).toContain('would need only 34 seeds');
  expect(await sized({ ...design, primary }, { effect: 5 })).toMatchObject({ tests: 1, seeds: 34 });
});

test('pairs that the pilot lost are planned for', async () => {
  const episode = ({ talk, seed }) =>
    talk && seed > 12 ? { y: null } : textbook(0).episode({ talk, seed });
  expect((await sized({ seeds: 24, episode }, { effect: 5 })).seeds).toBe(68);
});

describe('with items', () => {
  const design = (slope, seeds = 4) => ({
    seeds,
    items: 12,
    episode: ({ talk, seed, item }) => ({
      y: talk ? slope * unit(item.number, 12) + unit(seed + item.number, 12) : 0,
    }),
  });

  test('that answer alike, more seeds are enough', async () => {
    const { seeds, items } = await sized(design(0.5), { effect: 0.2 });
    expect(seeds).toBeGreaterThan(4);
    expect(items * 4).toBeLessThanOrEqual(seeds * 12);
  });

  test('that answer differently, only more items are', async () => {
    const sizing = await sized(design(10), { effect: 5 });
    expect(sizing).toMatchObject({ seeds: null, items: expect.closeTo(34, -0.5) });
    expect(powerSummary(sizing).join(' ')).toMatch(/More seeds will not do.*use 3\d items/);
  });

  test('one seed cannot tell which', async () => {
    const sizing = await sized(design(0, 1), { effect: 0.2 });
    expect(sizing.seeds).toBeNull();
    expect(powerSummary(sizing).join(' ')).toContain('A second seed would show it');
  });
});

test('a pilot in which nobody said yes still needs the seeds for 6 changed pairs', async () => {
  const episode = () => ({ y: 0, calls: [call({ reply: 'No.' })] });
  const sizing = await sized({ seeds: 4, episode, measures: [['y', [0, 1]]] }, { effect: 0.1 });
  // 78 trials are the fewest in which a chance of 0.1 comes up 6 times, with a chance of 0.8.
  expect(sizing).toMatchObject({ binary: true, seeds: 78, detectable: { effect: null } });
  expect(powerWarnings(sizing)[0]).toContain('A pilot of 4 seeds');
});

test.each([
  [
    { episode: ({ seed }) => ({ y: seed % 2 }), measures: [['y', [0, 1]]] },
    { effect: 10 },
    /0\.1 is 10 points/,
  ],
  [{ episode: ({ seed, talk }) => ({ y: seed + 5 * talk }) }, {}, /shows no noise/],
  [{ episode: ({ talk }) => ({ y: 5 * talk }) }, {}, /copies of each other/],
  [{ ...textbook(0), seeds: 1 }, {}, /at least 2 seeds/],
  [{ ...textbook(0), cells: [{ talk: true }] }, {}, /needs two cells/],
  [textbook(0), { measure: 'yy' }, /--measure: .*did you mean "y"/],
  [textbook(0), { axis: 'tlak' }, /--axis: .*did you mean "talk"/],
  [{ ...textbook(0), cells: [...cells, { talk: true, m: 1 }] }, {}, /--axis: is needed/],
])('what a pilot cannot answer is refused (%#)', async (design, query, message) => {
  await expect(sized(design, query)).rejects.toThrow(message);
});

describe('a report', () => {
  test('says what it could have found', async () => {
    const { rows, sensitivity } = await analysed({ cells, ...textbook(0) });
    // statsmodels: 12 pairs find 0.889 SD with 80% power.
    expect(rows('detectable')).toMatchObject([
      { measure: 'y', n: 12, effect: expect.closeTo(8.89, 1) },
    ]);
    expect(sensitivity[0]).toMatch(
      /effect of talk on y.*80% chance of finding a difference of 8\.89/,
    );
  });

  test('of too few seeds, or of one cell, says that it could have found nothing', async () => {
    const few = await analysed({ cells, seeds: 4, ...textbook(0) });
    expect(few.sensitivity).toEqual([expect.stringMatching(/any size: a test needs 6 seeds/)]);

    const single = await analysed({ cells: [{ talk: true }], ...textbook(0) });
    expect(single.sensitivity).toEqual([expect.stringContaining('compares no conditions')]);
  });
});
