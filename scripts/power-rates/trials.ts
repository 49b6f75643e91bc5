import { cross, range } from 'd3-array';
import { z } from 'zod';
import type { AnyData } from '../../analysis/units/read-units.js';
import type { Study } from '../../core/study/study.js';
import type { Primary } from '../../core/sweep/primary.js';
import type { Random } from '../../core/values/random.js';
import { normalCritical } from '../../stats/distributions.js';
import { madeUp } from '../error-rates/made-up.js';
import { measuredStudy, measureRows } from '../error-rates/measured-study.js';

export interface Size {
  seeds: number;
  /** 0 for none. */
  items: number;
}

/** An experiment on whether talk changes `y`, whose truth is known. */
export interface Trial {
  name: string;
  study: Study;
  primary: Primary | undefined;
  pilot: Size;
  /** The one that is planned for, in the measure's units. */
  effect: number;
  /** The values of `talk`. Each but the first has the effect. */
  arms: number;
  /** Whether to try `stop` on it too. */
  stops: boolean;
  data(random: Random, size: Size, effect: number): AnyData;
}

interface Shape {
  pilot: Size;
  effect: number;
  arms?: number;
  stops?: boolean;
  /** The control's share of yes. Without it, `y` is normal. */
  share?: number;
  /** No primary: two models and three measures, of which one nearly repeats `y`. */
  exploratory?: boolean;
}

/** The SD of what a seed or an item adds in every arm, and of how an item answers to talk. */
const SHARED = 0.7;
const SLOPE = 0.25;

const cell = z.object({ talk: z.number() });

function trial(
  name: string,
  { pilot, effect, arms = 2, stops = true, share, exploratory }: Shape,
): Trial {
  const study = exploratory ? measuredStudy('y', 'alike', 'other') : measuredStudy('y');
  const cells = cross(range(arms), exploratory ? ['a', 'b'] : ['a'], (talk, model) => ({
    talk,
    model,
  }));

  const data: Trial['data'] = (random, { seeds, items }, real) => {
    const slope = items > 0 ? SLOPE / 2 : 0;
    const sd = Math.hypot(1, SHARED, slope);
    const clusters = range(Math.max(seeds, items) + 1).map(() => ({
      level: random.normal(0, SHARED),
      slope: random.normal(0, slope),
    }));

    return madeUp(study, {
      cells,
      seeds: range(1, seeds + 1),
      items: items > 0 ? range(items).map((id) => ({ id: `${id}`, number: id })) : undefined,
      rows({ params, item, seed }) {
        const talks = cell.parse(params).talk > 0;
        const { level = 0, slope = 0 } = clusters[item ? Number(item.id) : seed] ?? {};
        const drawn = random.normal(level + (talks ? slope : -slope), 1);
        const shift = talks ? real : 0;

        const y = share ? Number(drawn > sd * normalCritical(share + shift)) : drawn + shift;
        const others = exploratory && {
          alike: random.normal(y - shift, 0.2),
          other: random.normal(0, 1),
        };
        return { measures: measureRows({ y, ...others }) };
      },
    });
  };
  const primary = exploratory ? undefined : { measure: 'y', axis: 'talk' };
  return { name, study, primary, pilot, effect, arms, stops, data };
}

const ALONE = { seeds: 20, items: 0 };
const WITH_ITEMS = { seeds: 4, items: 24 };

export const trials = [
  trial('continuous', { pilot: ALONE, effect: 0.6 }),
  trial('yes or no', { pilot: ALONE, effect: 0.22, share: 0.25 }),
  trial('continuous, 24 items', { pilot: WITH_ITEMS, effect: 0.35 }),
  trial('yes or no, 24 items', { pilot: WITH_ITEMS, effect: 0.12, share: 0.25 }),
  trial('continuous, a large effect', { pilot: ALONE, effect: 1.7, stops: false }),
  trial('continuous, three arms', { pilot: ALONE, effect: 0.8, arms: 3 }),
  trial('continuous, no primary', { pilot: ALONE, effect: 0.9, exploratory: true, stops: false }),
  trial('continuous, a pilot of 6', { pilot: { seeds: 6, items: 0 }, effect: 0.6, stops: false }),
];
