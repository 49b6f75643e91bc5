import { mean } from 'd3-array';
import type { Part } from '../../../analysis/combine.js';
import { doubtsAcross } from '../../../analysis/compare.js';
import { falseDiscoveryRate } from '../../../analysis/fields.js';
import type { Wording } from '../../../analysis/verdicts.js';
import { signed } from '../../../analysis/wording.js';
import type { Claim } from '../../../core/study/claim.js';
import { FEWEST_CLUSTERS } from '../../../stats/bootstrap.js';
import { partialCorrelation, type Correlation } from '../../../stats/correlation.js';
import { difference } from '../../../stats/ties.js';
import { gameTable } from './game-table.js';
import { onRandomLinks, type Sample, type Samples } from './samples.js';
import { seedSwapTests, type Grid } from './seed-swap-test.js';
import { seriesOf, WIRING, type Series } from './series.js';

const METRICS = ['spectral_gap', 'modularity', 'degree_spread', 'concentration'];
const THIN = `a test needs ${FEWEST_CLUSTERS} seeds, and a metric and welfare that both vary within a budget`;

type Point = Record<'seed' | 'links' | 'metric' | 'welfare', number>;

function pointsOf({ params: { links }, observations }: Sample, name: string): Point[] {
  return observations.flatMap(({ unit: { seed }, network: { [name]: metric }, value: welfare }) =>
    typeof metric === 'number' ? { seed, links, metric, welfare } : [],
  );
}

function centred(points: Point[]): Point[] {
  const metric = mean(points, (point) => point.metric) ?? 0;
  const welfare = mean(points, (point) => point.welfare) ?? 0;

  return points.map((point) => ({
    ...point,
    metric: difference(point.metric, metric),
    welfare: difference(point.welfare, welfare),
  }));
}

function correlation(points: Point[], ...controls: (keyof Point)[]): Correlation | null {
  const column = (key: keyof Point): number[] => points.map((point) => point[key]);
  return partialCorrelation(column('metric'), column('welfare'), controls.map(column));
}

function entriesOf(series: Series) {
  const played = series.samples.flatMap(({ observations }) => observations);
  const seeds = [...new Set(played.map(({ unit }) => unit.seed))];

  const fits = METRICS.map((metric) => {
    const budgets = series.samples.map((sample) => pointsOf(sample, metric));
    const within = budgets.map(centred);
    const bySeed = within.map((own) => new Map(own.map((point) => [point.seed, point])));
    const grid = (key: keyof Point): Grid =>
      seeds.map((seed) => bySeed.map((own) => own.get(seed)?.[key] ?? 0));
    const replicated = budgets.some(({ length }) => length > 1);

    return {
      metric,
      n: within.flat().length,
      partial: replicated ? correlation(budgets.flat(), 'links') : null,
      r: correlation(within.flat())?.r ?? null,
      grids: { metric: grid('metric'), welfare: grid('welfare') },
    };
  });
  const testable = fits.filter(({ r }) => r !== null && seeds.length >= FEWEST_CLUSTERS);
  const ps = seedSwapTests(testable.map(({ grids }) => grids));
  const doubts = doubtsAcross(series.samples);

  return fits.map((fit) => {
    const p = ps[testable.indexOf(fit)] ?? null;
    const name = `${fit.metric.replace('_', ' ')} and welfare in ${series.name}`;
    return {
      ...series,
      ...fit,
      claim: { name, p, obstacle: p === null ? THIN : undefined, ...doubts },
    };
  });
}

function wordingOf({ claim, r }: { claim: Claim; r: number | null }): Wording | undefined {
  if (claim.p === null) return undefined;

  return {
    found: `Among random networks with as many links, ${claim.name} went together`,
    notFound: `Among random networks with as many links, ${claim.name} showed no clear relation`,
    figures: `r = ${signed(r, 2)}`,
  };
}

export function structure(played: Samples): Part {
  const entries = seriesOf(played, WIRING, { among: onRandomLinks }).flatMap(entriesOf);

  return gameTable(entries, {
    name: 'structure',
    title: 'Does the shape of a random network matter, given its size?',
    caption:
      'The partial r is the paper’s correlation with discounted welfare, given a straight line in the number ' +
      'of links. The r within budgets cannot mistake a curved effect of links for one of shape. Its p swaps whole seeds’ networks, q is the ' +
      'Benjamini–Hochberg correction over this table, and findings rest on the adjusted p. An empty network has no modularity or concentration.',
    brevity: { about: 'whether the shape of a random network matters', most: 1 },
    headers: { within_r: 'r within budgets', p_seed: 'p' },
    main: ['metric', 'partial_r', 'partial_p', 'within_r', 'p_seed', 'p_adjusted'],
    wording: wordingOf,
    fields: {
      metric: ['text', ({ metric }) => metric],
      n: ['integer', ({ n }) => n],
      partial_r: ({ partial }) => partial?.r,
      partial_p: ({ partial }) => partial?.p,
      within_r: ({ r }) => r,
      p_seed: ({ claim }) => claim.p,
      q: falseDiscoveryRate(entries, ({ claim }) => claim.p),
    },
  });
}
