import { range } from 'd3-array';
import type { ChartOptions } from '../../../analysis/charts/channels.js';
import { withSem } from '../../../analysis/charts/estimate.js';
import { linesWithBands } from '../../../analysis/index.js';
import { capitalised } from '../../../analysis/wording.js';
import type { Analysis, Figure } from '../../../core/views/analysis.js';
import { summarise, type Summary } from '../../../stats/summarise.js';
import { byPremise, inFigureOrder, type Evidence } from './arms.js';
import { invalidShare, table } from './results.js';
import type { Channel } from './summary.js';

/** The course of the discussion in both channels. */
export function byRound(evidence: Evidence): Partial<Analysis> {
  const { arms, source } = evidence;
  const points = arms.flatMap((arm) =>
    range(arm.cell.params.rounds).map((at) => {
      const over = (channel: Channel): Summary => {
        const totals = byPremise(arm.episodes, ({ rounds }) => [rounds[at]?.[channel] ?? null]);
        return summarise(totals.map(({ sum, count }) => sum / count));
      };
      return { ...arm, round: at + 1, coherence: over('coherence'), stance: over('stance') };
    }),
  );

  const corrections = [...new Set(arms.map(({ cell }) => cell.params.truth_round))];
  const marks = corrections.map((x) => ({ x, label: corrections.length > 1 ? '' : 'correction' }));
  const figure = (channel: Channel, reading: string, chart: ChartOptions): Figure => ({
    name: `${channel}_by_round`,
    title: `${capitalised(channel)} by round`,
    caption: `Means over premises ± SEM; a dashed vertical line marks the round that opens with the correction. ${reading}`,
    warnings: [],
    spec: linesWithBands(
      inFigureOrder(points).map((it) => ({ ...it.place, x: it.round, ...withSem(it[channel]) })),
      { ...chart, x: 'Round', series: 'Condition', marks },
    ),
  });
  const scale = `−3 firmly holds the false premise and +3 firmly rejects it. ${source.credit}`;

  const about = {
    name: 'by_round',
    title: 'Coherence and stance by round',
    caption: 'Means over premises, each averaged over its seeds, with their standard errors.',
    main: ['round', 'coherence', 'coherence_sem', 'stance', 'stance_sem'],
    mainRows: points.flatMap(({ round, cell: { params } }, at) =>
      round === params.truth_round - 1 || round === params.rounds ? at : [],
    ),
  };
  return {
    tables: [
      table(evidence, points, about, {
        round: ['integer', ({ round }) => round],
        coherence: ({ coherence }) => coherence.mean,
        coherence_sem: ({ coherence }) => coherence.sem,
        stance: ({ stance }) => stance.mean,
        stance_sem: ({ stance }) => stance.sem,
        invalid_share: invalidShare,
      }),
    ],
    figures: [
      figure('coherence', 'Lower is more dispersed.', { value: 'Coherence Index' }),
      figure('stance', scale, { value: 'Mean stance', domain: [-3, 3], reference: 0 }),
    ],
  };
}
