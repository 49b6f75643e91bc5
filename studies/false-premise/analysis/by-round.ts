import { range } from 'd3-array';
import type { ChartOptions } from '../../../analysis/charts/channels.js';
import type { LineRows } from '../../../analysis/charts/estimates.js';
import { lineFigure, withSem } from '../../../analysis/charts/figure.js';
import type { Part } from '../../../analysis/combine.js';
import { capitalised } from '../../../analysis/wording.js';
import { summarise } from '../../../stats/summarise.js';
import type { Channel } from './outcome.js';
import { inFigureOrder, invalidShare, table } from './results.js';
import { byPremise, type Corpus } from './samples.js';

/** The course of the discussion in both channels. */
export function byRound(corpus: Corpus): Part {
  const { samples, source } = corpus;
  const steps = samples.flatMap((sample) =>
    range(sample.params.rounds).map((at) => {
      const over = (channel: Channel) => {
        const totals = byPremise(sample, ({ rounds }) => [rounds[at]?.[channel] ?? null]);
        return summarise(totals.map(({ sum, count }) => sum / count));
      };
      return { ...sample, round: at + 1, coherence: over('coherence'), stance: over('stance') };
    }),
  );

  const corrections = [...new Set(samples.map(({ params }) => params.truth_round))];
  const drawn = (channel: Channel): LineRows =>
    inFigureOrder(steps).map((it) => ({ ...it.place, x: it.round, ...withSem(it[channel]) }));
  const figure = (channel: Channel, reading: string, chart: ChartOptions): Part =>
    lineFigure(drawn(channel), {
      name: `${channel}_by_round`,
      title: `${capitalised(channel)} by round`,
      caption: `Means over premises ± SEM; a dashed vertical line marks the round that opens with the correction. ${reading}`,
      x: 'Round',
      series: 'Condition',
      marks: corrections.map((x) => ({ x, label: corrections.length > 1 ? '' : 'correction' })),
      ...chart,
    });
  const scale = `−3 firmly holds the false premise and +3 firmly rejects it. ${source.credit}`;

  return [
    table(corpus, steps, {
      name: 'by_round',
      title: 'Coherence and stance by round',
      caption: 'Means over premises, each averaged over its seeds, with their standard errors.',
      main: ['round', 'coherence', 'coherence_sem', 'stance', 'stance_sem'],
      isMain: ({ round, params }) => round === params.truth_round - 1 || round === params.rounds,
      fields: {
        round: ['integer', ({ round }) => round],
        coherence: ({ coherence }) => coherence.mean,
        coherence_sem: ({ coherence }) => coherence.sem,
        stance: ({ stance }) => stance.mean,
        stance_sem: ({ stance }) => stance.sem,
        invalid_share: invalidShare,
      },
    }),
    figure('coherence', 'Lower is more dispersed.', { value: 'Coherence Index' }),
    figure('stance', scale, { value: 'Mean stance', domain: [-3, 3], reference: 0 }),
  ];
}
