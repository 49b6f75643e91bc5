import { cross, range } from 'd3-array';
import { z } from 'zod';
import type { AnyData } from '../../analysis/units/read-units.js';
import { SHARE } from '../../core/study/range.js';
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

interface Shape {
  pilot: Size;
  /** The one that is planned for, in the measure's units. */
  effect: number;
  /** The values of `talk`. Each but the first has the effect. */
  arms: number;
  /** Whether to try `stop` on it too. */
  stops: boolean;
  /** The control's share of yes. Without it, `y` is normal. */
  share?: number;
  /** No primary: two models and three measures, of which one nearly repeats `y`. */
  exploratory?: boolean;
}

/** An experiment on whether talk changes `y`, whose truth is known. */
export interface Trial extends Shape {
  name: string;
  study: Study;
  primary: Primary | undefined;
  data(random: Random, size: Size, effect: number): AnyData;
}

/** The SD of what a seed or an item adds in every arm, and of how an item answers to talk. */
const SHARED = 0.7;
const SLOPE = 0.25;

const cell = z.object({ talk: z.number() });

function trial(name: string, changes: Partial<Shape> & { effect: number }): Trial {
  const shape = { pilot: { seeds: 20, items: 0 }, arms: 2, stops: true, ...changes };
  const { arms, share, exploratory } = shape;
  const study = exploratory
    ? measuredStudy('y', 'alike', 'other')
    : measuredStudy(share ? ['y', SHARE] : 'y');
  const models = exploratory ? ['a', 'b'] : ['a'];
  const cells = cross(range(arms), models, (talk, model) => ({ talk, model }));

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
  return { ...shape, name, study, primary, data };
}

const WITH_ITEMS = { seeds: 4, items: 24 };

export const trials = [
  trial('continuous', { effect: 0.6 }),
  trial('yes or no', { effect: 0.22, share: 0.25 }),
  trial('continuous, 24 items', { pilot: WITH_ITEMS, effect: 0.35 }),
  trial('yes or no, 24 items', { pilot: WITH_ITEMS, effect: 0.12, share: 0.25 }),
  trial('continuous, a large effect', { effect: 1.7, stops: false }),
  trial('continuous, three arms', { effect: 0.8, arms: 3 }),
  trial('continuous, no primary', { effect: 0.9, exploratory: true, stops: false }),
  trial('continuous, a pilot of 6', { pilot: { seeds: 6, items: 0 }, effect: 0.6, stops: false }),
];
