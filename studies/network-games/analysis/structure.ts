import { mean, union } from 'd3-array';
import { signed } from '../../../analysis/wording.js';
import type { Section } from '../../../core/study/claim.js';
import { benjaminiHochberg } from '../../../stats/benjamini-hochberg.js';
import { FEWEST_CLUSTERS } from '../../../stats/bootstrap.js';
import { partialCorrelation, type Correlation } from '../../../stats/correlation.js';
import { difference } from '../../../stats/ties.js';
import type { Results } from './results.js';
import { onRandomLinks, seriesOf, WIRING, type Sample, type Series } from './samples.js';
import { seedSwapTests, type Grid } from './seed-swap-test.js';
import { tableSection, type Entry } from './table-section.js';

const METRICS = ['spectral_gap', 'modularity', 'degree_spread', 'concentration'];
const THIN = `a test needs ${FEWEST_CLUSTERS} seeds, and a metric and welfare that both vary within a budget`;

type Point = Record<'seed' | 'links' | 'metric' | 'welfare', number>;

function pointsOf({ cell, observations }: Sample, name: string): Point[] {
  return observations.flatMap(({ seed, network, value: welfare }) => {
    const metric = network[name];
    return typeof metric === 'number' ? [{ seed, links: cell.params.links, metric, welfare }] : [];
  });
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

function entriesOf(series: Series): Entry[] {
  const seeds = [...union(series.samples.flatMap((it) => it.observations.map(({ seed }) => seed)))];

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

  return fits.map((fit) => {
    const { metric, n, partial, r } = fit;
    const p = ps[testable.indexOf(fit)] ?? null;
    const name = `${metric.replace('_', ' ')} and welfare in ${series.name}`;
    const wording = {
      found: `Among random networks with as many links, ${name} went together`,
      notFound: `Among random networks with as many links, ${name} showed no clear relation`,
      figures: `r = ${signed(r, 2)}`,
    };
    const papers = { partial_r: partial?.r ?? null, partial_p: partial?.p ?? null };

    return {
      ...series,
      claim: { name, p, obstacle: p === null ? THIN : undefined },
      wording: p === null ? undefined : wording,
      row: () => ({ ...series.labels, metric, n, ...papers, within_r: r, p_seed: p }),
    };
  });
}

export function structure(results: Results): Section {
  const { columns, series } = seriesOf(results, WIRING, { among: onRandomLinks });
  const entries = series.flatMap(entriesOf);
  const corrected = benjaminiHochberg(entries.map(({ claim }) => claim?.p ?? null));

  return tableSection(
    {
      name: 'structure',
      title: 'Does the shape of a random network matter, given its size?',
      caption:
        'The partial r is the paper’s correlation with discounted welfare, given a straight line in the number ' +
        'of links. The r within budgets cannot mistake a curved effect of links for one of shape. Its p swaps whole seeds’ networks, q is the ' +
        'Benjamini–Hochberg correction over this table, and findings rest on the adjusted p. An empty network has no modularity or concentration.',

      findings: { about: 'whether the shape of a random network matters', most: 1 },
      headers: { within_r: 'r within budgets', p_seed: 'p' },
      main: ['metric', 'partial_r', 'partial_p', 'within_r', 'p_seed', 'p_adjusted'],
      columns: { ...columns, metric: 'text', n: 'integer' },
    },
    entries.map((entry, at) => ({
      ...entry,
      row: (verdictOf) => ({ ...entry.row(verdictOf), q: corrected[at] ?? null }),
    })),
  );
}
