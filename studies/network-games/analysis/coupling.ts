import { cross } from 'd3-array';
import { endsOf, pointFigure } from '../../../analysis/charts/figure.js';
import type { Part } from '../../../analysis/combine.js';
import { once, type Fields } from '../../../analysis/fields.js';
import type { Wording } from '../../../analysis/verdicts.js';
import { interval, signed } from '../../../analysis/wording.js';
import { CONTROLLED, couplingsIn, fit, PAPERS, type Coupling } from './coupling-fits.js';
import type { Predictor } from './coupling-moments.js';
import { gameTable, warningsOf } from './game-table.js';
import type { Samples } from './samples.js';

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

type Fitted = Omit<Coupling, 'claim'>;

function regression(predictors: Predictor[]): Fields<Fitted> {
  const weights = predictors.map((it) => Number(it === 'observed') - Number(it === 'unobserved'));
  const bySeed = once(({ seeds }: Fitted) => fit(predictors, seeds));
  // One seed's episodes share their draws, so they are no replications.
  const byEpisode = once(({ seeds, episodes }: Fitted) =>
    fit(predictors, seeds.length > 1 ? episodes : seeds)?.contrast(weights),
  );
  const slope = (predictor: Predictor) => (it: Fitted) =>
    bySeed(it)?.coefficients[predictors.indexOf(predictor)]?.estimate;

  return {
    n: ['integer', (it) => bySeed(it)?.rows ?? 0],
    episodes: ['integer', ({ episodes }) => episodes.length],
    b_observed: slope('observed'),
    b_unobserved: slope('unobserved'),
    b_own: slope('own'),
    b_difference: (it) => bySeed(it)?.contrast(weights)?.estimate,
    se_episode: (it) => byEpisode(it)?.se,
    p_episode: (it) => byEpisode(it)?.p,
    se_seed: (it) => bySeed(it)?.contrast(weights)?.se,
    p_seed: (it) => bySeed(it)?.contrast(weights)?.p,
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

function figure(couplings: Coupling[]): Part {
  const panels = { 'The paper’s regression': PAPERS, 'With the summary as a control': CONTROLLED };
  const rows = cross(couplings, Object.entries(panels)).flatMap(([it, [panel, predictors]]) => {
    const [, observed, unobserved] = fit(predictors, it.seeds)?.coefficients ?? [];
    return Object.entries({ observed, unobserved }).map(([series, slope]) => {
      const value = slope?.estimate ?? null;
      return { panel, category: it.name, series, value, ...endsOf(slope?.interval) };
    });
  });

  return pointFigure(rows, {
    name: 'coupling_slopes',
    title: 'The pull of observed and unobserved peers',
    caption:
      'How far an agent’s action moves per unit of its peers’ last mean action, with 95% intervals clustered by seed.',
    warnings: warningsOf(couplings),
    category: '',
    value: 'Slope on the peers’ last mean action',
    series: 'Peers',
    reference: 0,
  });
}

export function coupling(played: Samples): Part {
  const couplings = couplingsIn(played);
  const unclaimed = couplings.map(({ claim, ...rest }) => rest);

  const papers = gameTable(unclaimed, {
    name: 'coupling',
    title: 'Do agents follow those they observe?',
    caption:
      'The paper’s least squares of an agent’s change of action on the last mean action of the peers it observed, of those ' +
      'it did not, and its own; for cells with some links but not all, without invalid actions. Errors and p-values are those of the ' +
      'difference, clustered by episode, as in the paper, and by seed. The summary alone can make such a difference, so no finding rests on this fit.',
    headers: HEADERS,
    main: ['n', 'b_observed', 'b_unobserved', 'b_difference', 'p_episode', 'p_seed'],
    fields: regression(PAPERS),
  });
  const controlled = gameTable(couplings, {
    name: 'coupling_controlled',
    title: 'Coupling, with the summary as a control',
    caption:
      'The paper’s regression with the last round’s summary added. Findings rest on the gap between the observed and the unobserved peers’ mean action: ' +
      'its slope is fitted with the summary, the agent’s own action and the mean of all its peers held still, and its p is clustered by seed and adjusted for every test in the report.',
    brevity: { about: 'whether agents follow those they observe', most: 6 },
    headers: HEADERS,
    main: ['b_observed', 'b_unobserved', 'b_difference', 'p_seed', 'b_gap', 'p_adjusted'],
    wording: wordingOf,
    fields: {
      ...regression(CONTROLLED),
      b_gap: ({ gap }) => gap?.estimate,
      p_gap: ({ claim }) => claim.p,
    },
  });
  return [papers, controlled, () => figure(couplings)];
}
