import type { AnalysedCell } from '../../core/cells/cell.js';
import { counted } from '../../core/values/text.js';
import type { Analysis, Figure } from '../../core/views/analysis.js';
import { endsOf } from '../charts/estimate.js';
import { pointsWithIntervals } from '../charts/points-with-intervals.js';
import { levelOf, type Level } from '../compare.js';
import { groupCells, nameOf, pick } from '../groups.js';
import type { NamedMeasure } from '../measures.js';
import { decimal, interval, meanOf, percent } from '../wording.js';
import { besideAxes, fewOf, figureName, observed, type Evidence } from './evidence.js';
import { axesByInterest, channel, MOST_PANELS, MOST_SERIES, valuesOf } from './layout.js';

const MOST_DRAWN = 300;
const MOST_STATED = 12;

interface Mean extends Level {
  measure: NamedMeasure;
  cell: AnalysedCell;
  name: string;
}

/** Each measure's mean in each cell. They are the findings where nothing is `compared`. */
export function summary(evidence: Evidence, compared: boolean): Partial<Analysis> {
  const { axes, brief } = evidence;
  const byMeasure = evidence.measures.map((measure) =>
    evidence.cellsWith(measure).map((cell): Mean => {
      const name = nameOf(pick(cell.labels, axes)) || 'all episodes';
      return { measure, cell, name, ...levelOf(observed(evidence, cell, measure)) };
    }),
  );
  const means = byMeasure.flat();

  const entries = means.map(({ measure, cell, n, missing, mean, interval }) => ({
    labels: cell.labels,
    row: { measure: measure.name, n, missing, mean, ...endsOf(interval) },
  }));
  const warnings = means
    .filter(({ missing }) => missing > 0)
    .map(
      (it) => `${it.name}: ${it.measure.label} is missing in ${counted(it.missing, 'episode')}.`,
    );

  return {
    findings:
      compared || brief
        ? []
        : means
            .filter(({ n }) => n > 0)
            .slice(0, MOST_STATED)
            .map(finding),
    figures: axes.length === 0 ? [] : byMeasure.flatMap((own) => figure(own, evidence)),
    tables: [
      {
        name: 'summary',
        title: 'Each measure in each cell',
        caption:
          `n counts the episodes that have a value, with copies counted once. Intervals are 95%, and clustered by ${evidence.forked ? 'parent where there are several' : 'item where there are items'}: ` +
          'Wilson’s for yes or no, and otherwise Student’s, corrected for a marked skew.',
        warnings: fewOf(warnings),
        headers: { interval: '95% CI' },
        ...besideAxes(
          {
            measure: 'text',
            n: 'integer',
            missing: 'integer',
            mean: 'number',
            low: 'number',
            high: 'number',
          },
          groupCells(evidence).columns,
          entries,
          1,
        ),
      },
    ],
  };
}

function finding({ name, measure, mean, interval: range, n, missing, binary }: Mean): string {
  const format = (value: number | null): string => (binary ? percent(value) : decimal(value));
  const spread = range || n < 2 ? interval(range, format) : 'the same in every episode';
  const gaps = missing > 0 ? `, and ${missing} more without a value` : '';
  return `On average over ${name}, ${measure.label} was ${format(mean)} (${spread}; ${counted(n, 'episode')}${gaps}).`;
}

/** A full grid is drawn by category, colour and panel; any other as a list of its cells. */
function placesOf(evidence: Evidence): Record<'category' | 'series' | 'panel', string[]> {
  const { axes, cells, incomparable } = evidence;
  const [lead, next, ...others] = axesByInterest(evidence);
  const size = (some: string[]): number =>
    some.reduce((product, axis) => product * valuesOf(cells, axis).size, 1);
  if (lead === undefined) return { category: axes, series: [], panel: [] };

  const second = next === undefined ? [] : [next];
  const series = size(second) <= MOST_SERIES ? second : [];
  const panel = [...incomparable, ...second.slice(series.length), ...others];
  if (size(axes) === cells.length && size(panel) <= MOST_PANELS)
    return { category: [lead], series, panel };
  return { category: [lead, ...second, ...others], series: [], panel: incomparable };
}

function figure(means: Mean[], evidence: Evidence): Figure[] {
  const [first] = means;
  if (!first || means.length > MOST_DRAWN || means.every(({ n }) => n === 0)) return [];

  const { measure } = first;
  const { category, series, panel } = placesOf(evidence);
  const valuesAt = ({ labels }: AnalysedCell, axes: string[]): string =>
    axes.map((axis) => labels[axis] ?? 'none').join(', ');
  const { incomparable } = evidence;
  const independent = panel.some((axis) => incomparable.includes(axis));

  const rows = means.map(({ cell, mean, interval }) => ({
    category: valuesAt(cell, category),
    ...(series.length > 0 && { series: valuesAt(cell, series) }),
    ...channel('panel', cell, panel),
    ...channel('scale', cell, independent ? incomparable : []),
    value: mean,
    ...endsOf(interval),
  }));
  // Zeros alone may as well be points or money.
  const areShares = means.every(({ binary }) => binary) && means.some(({ mean }) => mean);
  return [
    {
      name: figureName('summary', measure),
      title: `${meanOf(measure.label)} in each cell`,
      caption:
        'Means with 95% intervals. Cells share their seeds and items, so intervals that overlap can hide a clear difference.' +
        (independent ? ` Each ${incomparable.join(' and ')} has its own scale.` : ''),
      warnings: [],
      spec: pointsWithIntervals(rows, {
        category: category.join(', '),
        series: series.join(),
        value: meanOf(measure.label),
        independent,
        ...(areShares && { format: '.0%', domain: [0, 1] }),
      }),
    },
  ];
}
