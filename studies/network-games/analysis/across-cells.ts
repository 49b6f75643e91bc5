import { testAcross } from '../../../analysis/compare.js';
import { listed } from '../../../analysis/wording.js';
import type { Claim } from '../../../core/study/claim.js';
import { FEWEST_CLUSTERS } from '../../../stats/bootstrap.js';
import { rankAnova } from '../../../stats/rank-anova.js';
import type { Sample } from './samples.js';

/** Every seed gave a copy of one episode. */
export function isFixed({ n, distinct }: Sample): boolean {
  return n > 1 && distinct.length === 1;
}

/**
 * A claim over several cells. At temperature 0 a fixed network gives one episode under every seed,
 * while a seeded one varies. The gap between two fixed ones would then count once for each seed, so
 * they are left out, or tested alone, where a comparison sees that they are copies.
 */
export function acrossCells<C extends Claim>(samples: Sample[], test: (arms: Sample[]) => C): C {
  const fixed = samples.filter(isFixed);
  const varied = samples.filter((sample) => !fixed.includes(sample));
  if (fixed.length < 2) return test(samples);
  if (varied.length < 2) return test(fixed);

  const claim = test(varied);
  const caveat = `The test leaves out ${listed(fixed.map(({ name }) => name))}, whose episodes are identical copies and count once.`;
  return { ...claim, caveats: [...(claim.caveats ?? []), caveat] };
}

/** Whether welfare differs between the cells in any way. */
export function omnibus(name: string, samples: Sample[]): Claim {
  return acrossCells(samples, (arms) =>
    testAcross(name, arms, (seeds) =>
      seeds.length < FEWEST_CLUSTERS ? null : rankAnova(seeds.map(({ values }) => values)),
    ),
  );
}
