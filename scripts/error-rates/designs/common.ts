import { cross, range } from 'd3-array';
import { z } from 'zod';
import { SHARE } from '../../../core/study/range.js';
import type { Random } from '../../../core/values/random.js';
import type { Design } from '../design.js';
import { madeUp } from '../made-up.js';
import { measuredStudy, measureRows } from '../measured-study.js';

const study = measuredStudy('welfare', ['agreed', SHARE], 'wealth');
const cell = z.object({ talk: z.boolean() });
const cells = cross([false, true], ['a', 'b', 'c'], (talk, model) => ({ talk, model }));

interface Shape {
  seeds: number;
  items?: number;
  /** What talk adds, in SDs of an episode's own noise. */
  shift: Partial<Record<'welfare' | 'agreed' | 'wealth', number>>;
  missing?: number;
}

/** A normal, a yes-or-no and a lognormal measure, which share what their seed or item brings. */
function sweepOf({ seeds, items, shift, missing = 0 }: Shape): Design['data'] {
  return (random: Random, real) => {
    const levels = range(Math.max(seeds, items ?? 0) + 1).map(() => random.normal(0, 1));
    // An item answers to talk in its own way, whatever the seed: an effect of 0 only on average.
    const slopes = levels.map(() => (items ? random.normal(0, 0.5) : 0));

    return madeUp(study, {
      cells,
      seeds: range(1, seeds + 1),
      items: items ? range(items).map((id) => ({ id: `${id}`, number: id })) : undefined,
      rows({ params, item, seed }) {
        const { talk } = cell.parse(params);
        const cluster = item ? Number(item.id) : seed;
        const level = (levels[cluster] ?? 0) + (talk ? 0.5 : -0.5) * (slopes[cluster] ?? 0);
        const draw = (size = 0): number => random.normal(level + (real && talk ? size : 0), 1);

        const values = {
          welfare: draw(shift.welfare),
          agreed: Number(draw(shift.agreed) > 0.9),
          wealth: Math.exp(draw(shift.wealth)),
        };
        return random.uniform() < missing ? null : { measures: measureRows(values) };
      },
    });
  };
}

function design(name: string, effect: string, shape: Shape, primary?: Design['primary']): Design {
  const [measure] = Object.keys(shape.shift);
  const finds: Design['finds'] = (claim) => claim.name.startsWith(`${measure} at talk=true`);
  return { name: `common: ${name}`, study, effect, data: sweepOf(shape), finds, primary };
}

/** Two axes of 2 and 3 values, and three measures. */
export const designs = [
  design('12 seeds', '1.5 SD', { seeds: 12, shift: { welfare: 1.5 } }),
  design(
    '12 seeds, with a primary',
    '1.5 SD',
    { seeds: 12, shift: { welfare: 1.5 } },
    { measure: 'welfare', axis: 'talk' },
  ),
  design('6 seeds', '4 SD', { seeds: 6, shift: { welfare: 4 } }),
  design('20 seeds, skewed, a tenth missing', '× 7.4', {
    seeds: 20,
    shift: { wealth: 2 },
    missing: 0.1,
  }),
  design('31 items × 5 seeds, yes or no', '26% → 44%', {
    seeds: 5,
    items: 31,
    shift: { agreed: 0.7 },
  }),
];
