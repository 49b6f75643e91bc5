import { endsOf } from '../../../analysis/charts/estimate.js';
import { pointsWithIntervals } from '../../../analysis/charts/points-with-intervals.js';
import { combine } from '../../../analysis/combine.js';
import type { Wording } from '../../../analysis/verdicts.js';
import { interval, signed } from '../../../analysis/wording.js';
import type { Section } from '../../../core/study/claim.js';
import type { Row } from '../../../core/values/table.js';
import type { Figure } from '../../../core/views/analysis.js';
import { CONTROLLED, couplingsIn, fit, PAPERS, type Coupling } from './coupling-fits.js';
import type { Predictor } from './coupling-moments.js';
import type { Results } from './results.js';
import { tableSection, warningsOf } from './table-section.js';

const HEADERS = {
  b_observed: 'Observed peers',
  b_unobserved: 'Unobserved peers',
  b_own: 'Own action',
  b_difference: 'Difference',
  se_episode: 'SE by episode',
  p_episode: 'p by episode',
  se_seed: 'SE by seed',
  p_seed: 'p by seed',
  b_gap: 'Gap slope',
};

function rowOf({ labels, episodes, seeds }: Coupling, predictors: Predictor[]): Row {
  const weights = predictors.map((it) => Number(it === 'observed') - Number(it === 'unobserved'));
  const bySeed = fit(predictors, seeds);
  const difference = bySeed?.contrast(weights);
  // One seed's episodes share their draws, so they are no replications.
  const byEpisode = seeds.length > 1 ? fit(predictors, episodes)?.contrast(weights) : difference;
  const [, observed, unobserved, own] = bySeed?.coefficients ?? [];

  return {
    ...labels,
    n: bySeed?.rows ?? 0,
    episodes: episodes.length,
    b_observed: observed?.estimate ?? null,
    b_unobserved: unobserved?.estimate ?? null,
    b_own: own?.estimate ?? null,
    b_difference: difference?.estimate ?? null,
    se_episode: byEpisode?.se ?? null,
    p_episode: byEpisode?.p ?? null,
    se_seed: difference?.se ?? null,
    p_seed: difference?.p ?? null,
  };
}

function wordingOf({ name, gap }: Coupling): Wording {
  const format = (slope: number): string => signed(slope, 2);

  return {
    found: `In ${name}, agents followed the peers they observed ${Number(gap?.estimate) > 0 ? 'more' : 'less'} than those they did not`,
    notFound: `In ${name}, observed and unobserved peers had no clearly different pull`,
    figures: gap?.interval
      ? `slope ${format(gap.estimate)} with the summary as a control, ${interval(gap.interval, format)}`
      : '',
  };
}

function figure(couplings: Coupling[]): Figure {
  const panels = { 'The paper’s regression': PAPERS, 'With the summary as a control': CONTROLLED };
  const points = couplings.flatMap(({ name, seeds }) =>
    Object.entries(panels).flatMap(([panel, predictors]) => {
      const [, observed, unobserved] = fit(predictors, seeds)?.coefficients ?? [];
      return Object.entries({ observed, unobserved }).map(([series, slope]) => {
        const value = slope?.estimate ?? null;
        return { panel, category: name, series, value, ...endsOf(slope?.interval) };
      });
    }),
  );

  return {
    name: 'coupling_slopes',
    title: 'The pull of observed and unobserved peers',
    caption:
      'How far an agent’s action moves per unit of its peers’ last mean action, with 95% intervals clustered by seed.',
    warnings: warningsOf(couplings),
    spec: pointsWithIntervals(points, {
      category: '',
      value: 'Slope on the peers’ last mean action',
      series: 'Peers',
      reference: 0,
    }),
  };
}

export function coupling(results: Results): Section {
  const { columns, couplings } = couplingsIn(results);
  if (couplings.length === 0) return {};

  const counts = { ...columns, n: 'integer', episodes: 'integer' } as const;
  const papers = tableSection(
    {
      name: 'coupling',
      title: 'Do agents follow those they observe?',
      caption:
        'The paper’s least squares of an agent’s change of action on the last mean action of the peers it observed, of those ' +
        'it did not, and its own; for cells with some links but not all, without invalid actions. Errors and p-values are those of the ' +
        'difference, clustered by episode, as in the paper, and by seed. The summary alone can make such a difference, so no finding rests on this fit.',

      headers: HEADERS,
      main: ['n', 'b_observed', 'b_unobserved', 'b_difference', 'p_episode', 'p_seed'],
      columns: counts,
    },
    couplings.map((it) => ({ name: it.name, samples: it.samples, row: () => rowOf(it, PAPERS) })),
  );
  const controlled = tableSection(
    {
      name: 'coupling_controlled',
      title: 'Coupling, with the summary as a control',
      caption:
        'The paper’s regression with the last round’s summary added. Findings rest on the gap between the observed and the unobserved peers’ mean action: ' +
        'its slope is fitted with the summary, the agent’s own action and the mean of all its peers held still, and its p is clustered by seed and adjusted for every test in the report.',

      findings: { about: 'whether agents follow those they observe', most: 6 },
      headers: HEADERS,
      main: ['b_observed', 'b_unobserved', 'b_difference', 'p_seed', 'b_gap', 'p_adjusted'],
      columns: counts,
    },
    couplings.map((it) => ({
      ...it,
      wording: wordingOf(it),
      row: () => ({ ...rowOf(it, CONTROLLED), b_gap: it.gap?.estimate ?? null, p_gap: it.claim.p }),
    })),
  );
  return combine([papers, controlled, { figures: [figure(couplings)] }]);
}
