import { extent, max, mean, quantile, range, rollup } from 'd3-array';
import { lineFigure } from '../../../analysis/charts/figure.js';
import type { Part } from '../../../analysis/combine.js';
import { tableSection } from '../../../analysis/table.js';
import { decimal } from '../../../analysis/wording.js';
import { roundsOpenToDissent } from '../params.js';
import { inFigureOrder } from './results.js';
import { budgetOf, type Corpus, type Sample } from './samples.js';

const BINS = 20;

type Indices = Sample & { indices: number[] };

/** Where the index lies against the threshold, whose right value depends on the embedder. */
export function calibration({ samples, columns }: Corpus): Part {
  const results = samples.map((sample) => {
    const rounds = sample.observations.flatMap((it) => it.rounds);
    return { ...sample, indices: rounds.flatMap(({ coherence }) => coherence ?? []) };
  });
  const spread = tableSection(results, {
    name: 'monitor',
    title: 'The Coherence Index and the monitor',
    caption:
      'The index over all rounds, the share of rounds at or above the threshold, the share of episodes with an intervention, and the mean number of interventions.',
    main: ['lower_quartile', 'median', 'upper_quartile', 'over_threshold', 'intervened'],
    fields: {
      ...columns,
      lowest: ({ indices }) => quantile(indices, 0),
      lower_quartile: ({ indices }) => quantile(indices, 0.25),
      median: ({ indices }) => quantile(indices, 0.5),
      upper_quartile: ({ indices }) => quantile(indices, 0.75),
      highest: ({ indices }) => quantile(indices, 1),
      over_threshold: ({ params, indices }) => mean(indices, (it) => +(it >= params.threshold)),
      intervened: ({ observations }) => mean(observations, (it) => +(it.interventions.length > 0)),
      interventions: budgetOf,
    },
  });
  return [spread, distribution(results), { warnings: results.flatMap(warningsFor) }];
}

function warningsFor({ name, observations, params, indices }: Indices): string | [] {
  const { condition, threshold, patience } = params;
  if (condition !== 'dissent' || observations.length === 0) return [];

  const [low, high] = [0.25, 0.75].map((p) => decimal(quantile(indices, p), 2));
  const scale = `The threshold is ${threshold}, and the middle half of the index runs from ${low} to ${high}`;
  const earliest = Math.max(patience + 1, roundsOpenToDissent(params)[0] ?? 0);

  if (observations.every(({ interventions }) => interventions.length === 0)) {
    return `${name}: the monitor never fired, so this condition is the baseline. ${scale}; lower threshold, or allow more rounds or interventions.`;
  }
  if (observations.some(({ interventions }) => interventions[0] !== earliest)) return [];
  return `${name}: the monitor always fired, at its first chance, so it acts as a fixed schedule. ${scale}; raise threshold.`;
}

function distribution(results: Indices[]): Part {
  const [low, high] = extent(results.flatMap(({ indices }) => indices));
  if (low === undefined) return {};

  // Bins of one width for every sample, with ends at whole twentieths.
  const from = Math.ceil(low * 20 - 1) / 20;
  const width = (Math.floor(high * 20 + 1) / 20 - from) / BINS;
  const rows = inFigureOrder(results).flatMap(({ place, indices }) => {
    const share = (same: number[]): number => same.length / indices.length;
    const shares = rollup(indices, share, (it) => Math.floor((it - from) / width));
    return range(indices.length > 0 ? BINS : 0).map((at) => ({
      ...place,
      x: from + (at + 0.5) * width,
      value: shares.get(at) ?? 0,
    }));
  });

  const thresholds = [...new Set(results.map(({ params }) => params.threshold))];
  return lineFigure(rows, {
    name: 'coherence_distribution',
    title: 'Where the Coherence Index lies',
    caption: `The share of rounds in each bin of width ${decimal(width)}. A useful threshold cuts through the baseline’s distribution.`,
    x: 'Coherence Index',
    value: 'Share of rounds',
    series: 'Condition',
    format: '.0%',
    domain: [0, 1.15 * (max(rows, ({ value }) => value) ?? 1)],
    marks: thresholds.map((x) => ({ x, label: thresholds.length > 1 ? `${x}` : 'threshold' })),
  });
}
