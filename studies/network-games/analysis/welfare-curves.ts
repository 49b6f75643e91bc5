import { sort, transpose } from 'd3-array';
import { withSem } from '../../../analysis/charts/estimate.js';
import { linesWithBands } from '../../../analysis/charts/lines-with-bands.js';
import type { Section } from '../../../core/study/claim.js';
import { summarise } from '../../../stats/summarise.js';
import type { GameCell, Results } from './results.js';
import { onRandomLinks, seriesOf, topologyOf, WIRING, type Sample } from './samples.js';
import { warningsOf } from './table-section.js';
import type { Trends } from './trend.js';

const MOST_LINES = 5;

export function welfareByLinks({ trends }: Trends, results: Results): Section {
  const drawn = new Set(trends.flatMap(({ budgets }) => budgets.map(({ cell }) => cell)));
  const among = (cell: GameCell): boolean => drawn.has(cell);
  const panels = seriesOf(results, [...WIRING, 'model'], { among, fewest: 1 }).series;

  const rows = panels.flatMap(({ name, samples }) =>
    samples.map(({ cell, ...sample }) => ({
      panel: name,
      scale: cell.params.game,
      ...(results.axes.includes('model') && { series: String(cell.labels.model) }),
      x: cell.params.links,
      ...withSem(sample),
    })),
  );
  if (rows.length === 0) return {};

  const figure = {
    name: 'welfare_by_links',
    title: 'Welfare against the number of links',
    caption:
      'Mean discounted welfare ± 1 SEM over seeds, with random links on a constant schedule. Each game has its own scale.',
    warnings: warningsOf(trends),
    spec: linesWithBands(rows, {
      x: 'Links (K)',
      value: 'Discounted welfare',
      series: 'Model',
      independent: true,
    }),
  };
  return { figures: [figure] };
}

function networkOf(cell: GameCell): string {
  const { params } = cell;
  const topology = params.topology === 'random' ? [] : [topologyOf(cell)];
  const schedule = params.schedule === 'constant' ? [] : [params.schedule];
  const manager = params.manager ? [`manager ${cell.labels.manager}`] : [];
  return [`${params.links} links`, ...topology, ...schedule, ...manager].join(', ');
}

/** All cells if they are few; else the smallest, middle and largest budgets of random links. */
function shownOf(samples: Sample[]): Sample[] {
  const sorted = sort(samples, ({ cell }) => cell.params.links);
  if (sorted.length <= MOST_LINES) return sorted;

  const random = sorted.filter(({ cell }) => onRandomLinks(cell));
  if (random.length < 2) return sorted.slice(0, MOST_LINES);

  const places = [0, Math.floor(random.length / 2), random.length - 1];
  return random.filter((_, place) => places.includes(place));
}

export function welfareByRound(results: Results): Section {
  const all = seriesOf(results, WIRING, { fewest: 1 }).series;
  const panels = all.map((panel) => ({ ...panel, samples: shownOf(panel.samples) }));
  const selected = all.some(({ samples }) => samples.length > MOST_LINES);

  const rows = panels.flatMap(({ name, samples }) =>
    samples.flatMap(({ cell, distinct }) =>
      transpose<number>(distinct.map(({ rounds }) => rounds)).map((welfare, index) => ({
        panel: name,
        scale: cell.params.game,
        series: networkOf(cell),
        x: index + 1,
        ...withSem(summarise(welfare)),
      })),
    ),
  );
  if (rows.length === 0) return {};

  const figure = {
    name: 'welfare_by_round',
    title: 'Welfare round by round',
    caption:
      'The sum of a round’s payoffs, undiscounted: mean ± 1 SEM over seeds. Each game has its own scale.' +
      (selected ? ' Only some cells are drawn; the welfare_rounds table has them all.' : ''),
    warnings: warningsOf(panels),
    spec: linesWithBands(rows, {
      x: 'Round',
      value: 'Welfare in the round',
      series: 'Network',
      independent: true,
    }),
  };
  return { figures: [figure] };
}
