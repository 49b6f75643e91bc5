import type { Part } from '../../../analysis/combine.js';
import { figuresOf, type Comparison } from '../../../analysis/compare.js';
import { ends, falseDiscoveryRate, once, type Fields } from '../../../analysis/fields.js';
import type { Layout } from '../../../analysis/table.js';
import type { Wording } from '../../../analysis/verdicts.js';
import { bootstrapMean } from '../../../stats/bootstrap.js';
import { confoundIn } from './confounds.js';
import { gameTable } from './game-table.js';
import type { Series } from './series.js';

/** A weighted sum of its samples within each seed: a difference, or one between two differences. */
export interface Effect extends Series {
  claim: Comparison;
  /** Left out where the common analysis words the same contrast. */
  said?: Pick<Wording, 'found' | 'notFound'> | undefined;
}

/** The paper's paired bootstrap. */
export const bootstrapOf = once(({ claim }: Effect) => bootstrapMean(claim.totals.values()));

interface EffectsLayout<T> extends Pick<Layout<T>, 'name' | 'title' | 'caption' | 'fields'> {
  /** What the claims are about. */
  about: string;
  /** The columns that follow the tests. */
  trailing?: Fields<T>;
}

/** The findings and the table for paired differences. */
export function pairedEffects<T extends Effect>(
  effects: T[],
  layout: EffectsLayout<NoInfer<T>>,
): Part {
  const pOf = ({ claim }: Effect): number | null => (claim.obstacle ? null : claim.p);
  const labels = Object.keys({ ...effects[0]?.columns, ...layout.fields });

  return gameTable(effects, {
    ...layout,
    caption:
      `${layout.caption} Differences are taken within n seeds, with a 95% bootstrap interval. q is the Benjamini–Hochberg ` +
      'correction of a sign-flip p over this table. Findings rest on the adjusted p, which allows for every test in the report.',
    headers: { p_blocked: 'Sign-flip p' },
    main: [...labels, 'difference', 'low', 'high', 'q', 'tost_p', 'p_adjusted'],
    wording: ({ said, claim, samples }) =>
      said && { ...said, figures: figuresOf(claim), confound: confoundIn(samples) },
    brevity: { about: layout.about, most: 3 },
    fields: {
      ...layout.fields,
      n: ['integer', ({ claim }) => claim.n],
      difference: ({ claim }) => claim.difference,
      ...ends((it: Effect) => bootstrapOf(it).interval()),
      p_bootstrap: (it) => bootstrapOf(it).p,
      p_blocked: pOf,
      q: falseDiscoveryRate(effects, pOf),
      ...layout.trailing,
    },
  });
}
