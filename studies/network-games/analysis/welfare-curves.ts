import { sort, transpose } from 'd3-array';
import type { Estimate } from '../../../analysis/charts/channels.js';
import { lineFigure, withSem } from '../../../analysis/charts/figure.js';
import type { Part } from '../../../analysis/combine.js';
import { present } from '../../../analysis/wording.js';
import { summarise } from '../../../stats/summarise.js';
import { warningsOf } from './game-table.js';
import { linksIn, onRandomLinks, type Sample, type Samples } from './samples.js';
import { seriesOf, WIRING, type Series } from './series.js';
import type { Trend } from './trend.js';

const MOST_LINES = 5;

/** Each sample's mean ± SEM, in a panel for its series and on the scale of its game. */
export function welfareRows<T>(all: Series[], placeOf: (sample: Sample) => T): (Estimate & T)[] {
  return all.flatMap(({ name: panel, samples }) =>
    samples.map((it) => ({ panel, scale: it.params.game, ...placeOf(it), ...withSem(it) })),
  );
}

export function welfareByLinks(trends: Trend[], played: Samples): Part {
  const drawn = new Set(trends.flatMap(({ budgets }) => budgets.map(({ cell }) => cell)));
  const among = ({ cell }: Sample): boolean => drawn.has(cell);
  const panels = seriesOf(played, [...WIRING, 'model'], { among, fewest: 1 });
  const rows = welfareRows(panels, ({ cell, params }) => ({
    ...(played.axes.includes('model') && { series: String(cell.labels.model) }),
    x: params.links,
  }));

  return lineFigure(rows, {
    name: 'welfare_by_links',
    title: 'Welfare against the number of links',
    caption:
      'Mean discounted welfare ± 1 SEM over seeds, with random links on a constant schedule. Each game has its own scale.',
    warnings: warningsOf(trends),
    x: 'Links (K)',
    value: 'Discounted welfare',
    series: 'Model',
    independent: true,
  });
}

function networkOf({ cell, params, topology }: Sample): string {
  return present(
    `${params.links} links`,
    params.topology !== 'random' && topology,
    params.schedule !== 'constant' && params.schedule,
    params.manager && `manager ${cell.labels.manager}`,
  ).join(', ');
}

/** All cells if they are few; else the smallest, middle and largest budgets of random links. */
function shownOf(samples: Sample[]): Sample[] {
  const sorted = sort(samples, linksIn);
  if (sorted.length <= MOST_LINES) return sorted;

  const random = sorted.filter(onRandomLinks);
  if (random.length < 2) return sorted.slice(0, MOST_LINES);

  const places = [0, Math.floor(random.length / 2), random.length - 1];
  return random.filter((_, place) => places.includes(place));
}

export function welfareByRound(played: Samples): Part {
  const all = seriesOf(played, WIRING, { fewest: 1 });
  const panels = all.map((panel) => ({ ...panel, samples: shownOf(panel.samples) }));
  const selected = all.some(({ samples }) => samples.length > MOST_LINES);

  const rows = panels.flatMap(({ name, samples }) =>
    samples.flatMap((sample) =>
      transpose<number>(sample.distinct.map(({ rounds }) => rounds)).map((welfare, index) => ({
        panel: name,
        scale: sample.params.game,
        series: networkOf(sample),
        x: index + 1,
        ...withSem(summarise(welfare)),
      })),
    ),
  );

  return lineFigure(rows, {
    name: 'welfare_by_round',
    title: 'Welfare round by round',
    caption:
      'The sum of a round’s payoffs, undiscounted: mean ± 1 SEM over seeds. Each game has its own scale.' +
      (selected ? ' Only some cells are drawn; the welfare_rounds table has them all.' : ''),
    warnings: warningsOf(panels),
    x: 'Round',
    value: 'Welfare in the round',
    series: 'Network',
    independent: true,
  });
}
