import { sum } from 'd3-array';
import { totalsOf } from '../../../analysis/arms.js';
import { endsOf } from '../../../analysis/charts/estimate.js';
import { figuresOf, type Comparison } from '../../../analysis/compare.js';
import type { Draft } from '../../../core/study/claim.js';
import type { Row } from '../../../core/values/table.js';
import { benjaminiHochberg } from '../../../stats/benjamini-hochberg.js';
import { bootstrapMean, type Bootstrap } from '../../../stats/bootstrap.js';
import { difference } from '../../../stats/ties.js';
import { confoundIn } from './confounds.js';
import { tableSection, type Basis, type Layout } from './table-section.js';

/** A paired difference between two samples, or between two such differences. */
export interface Effect extends Basis {
  claim: Comparison;
  /** Those of the claim, where it is one sample less a mixture of the others. */
  weights?: number[];
  labels: Row;
  /** Columns that follow the tests. */
  trailing?: Row;
  /** Left out where the common analysis words the same contrast. */
  wording?: { more: string; less: string; notFound: string } | undefined;
}

/** The paper's paired bootstrap. With four samples, it is of the difference of two differences. */
export function bootstrapOf({ pairs }: Comparison, weights?: number[]): Bootstrap {
  const gap = ({ values: [a = 0, b = 0, c = 0, d = 0] }: { values: number[] }): number =>
    difference(a + d, b + c);
  const weighted = ({ values: [first = 0, ...others] }: { values: number[] }): number =>
    difference(first, -sum(others, (value, at) => value * (weights?.[at + 1] ?? 0)));
  return bootstrapMean(totalsOf(pairs, weights ? weighted : gap).values());
}

/** The findings and the table for paired differences. */
export function pairedEffects(effects: Effect[], about: string, layout: Layout): Draft {
  const tested = effects.map(({ claim }) => (claim.obstacle ? null : claim.p));
  const corrected = benjaminiHochberg(tested);

  const entries = effects.map(
    ({ name, samples, claim, weights, labels, trailing, wording }, at) => ({
      name,
      samples,
      claim,
      wording: wording && {
        found: Number(claim.difference) > 0 ? wording.more : wording.less,
        notFound: wording.notFound,
        confound: confoundIn(samples),
        // Its interval takes time, and few claims get a sentence.
        get figures() {
          return figuresOf(claim);
        },
      },
      row(): Row {
        const bootstrap = bootstrapOf(claim, weights);
        const estimate = {
          n: claim.n,
          difference: claim.difference,
          ...endsOf(bootstrap.interval()),
        };
        const tests = {
          p_bootstrap: bootstrap.p,
          p_blocked: tested[at] ?? null,
          q: corrected[at] ?? null,
        };
        return { ...labels, ...estimate, ...tests, ...trailing };
      },
    }),
  );

  return tableSection(
    {
      ...layout,
      caption:
        `${layout.caption} Differences are taken within n seeds, with a 95% bootstrap interval. q is the Benjamini–Hochberg ` +
        'correction of a sign-flip p over this table. Findings rest on the adjusted p, which allows for every test in the report.',
      findings: { about, most: 3 },
      headers: { p_blocked: 'Sign-flip p' },
      main: [
        ...Object.keys(layout.columns),
        'difference',
        'low',
        'high',
        'q',
        'tost_p',
        'p_adjusted',
      ],
      columns: { ...layout.columns, n: 'integer' },
    },
    entries,
  );
}
