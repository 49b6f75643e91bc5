import { isShare } from '../../core/study/range.js';
import { counted } from '../../core/values/text.js';
import { pointFigure, SHARE_AXIS, withInterval } from '../charts/figure.js';
import { MOST_PANELS } from '../charts/first-panels.js';
import type { Part } from '../combine.js';
import { ends, type Result } from '../fields.js';
import { nameOf, pick, valuesOf } from '../groups.js';
import { levelOf, type Level } from '../level.js';
import type { NamedMeasure } from '../measures.js';
import { tableSection } from '../table.js';
import { decimal, fewOf, interval, meanOf, percent } from '../wording.js';
import { besideAxes, figureName, type Evidence } from './evidence.js';
import { axesByInterest, channel, MOST_SERIES } from './layout.js';

const MOST_DRAWN = 300;
const MOST_STATED = 12;

interface CellMean extends Level, Result {
  measure: NamedMeasure;
  name: string;
}

/** Each measure's mean in each cell. They are the findings where nothing is `compared`. */
export function summary(evidence: Evidence, compared: boolean): Part {
  const { axes, brief } = evidence;
  const byMeasure = evidence.measures.map((measure) =>
    evidence.cellsWith(measure).map((cell): CellMean => {
      const name = nameOf(pick(cell.labels, axes)) || 'all episodes';
      const level = levelOf(evidence.observed(cell, measure), measure.range);
      const missing = level.missing + evidence.failedIn(cell);
      return { measure, labels: cell.labels, name, ...level, missing };
    }),
  );
  const means = byMeasure.flat();

  const warnings = means.flatMap(({ name, measure, missing }) =>
    missing > 0 ? `${name}: ${measure.label} is missing in ${counted(missing, 'episode')}.` : [],
  );

  const table = tableSection(means, {
    name: 'summary',
    title: 'Each measure in each cell',
    caption:
      `n counts the episodes that have a value, with copies counted once, and missing those that have none or failed. Intervals are 95%, and clustered by ${evidence.forked ? 'item or else by parent, where there are several' : 'item where there are items'}: ` +
      'Wilson’s for yes or no, and otherwise Student’s, corrected for a marked skew.',
    warnings: fewOf(warnings),
    headers: { interval: '95% CI' },
    fields: besideAxes(evidence, means, 1, {
      measure: ['text', ({ measure }) => measure.name],
      n: ['integer', ({ n }) => n],
      missing: ['integer', ({ missing }) => missing],
      mean: ({ mean }) => mean,
      ...ends((it: Level) => it.interval),
    }),
  });
  const told = compared || brief ? [] : means.filter(({ n }) => n > 0).slice(0, MOST_STATED);
  const figures = axes.length === 0 ? [] : byMeasure.map((own) => figure(own, evidence));
  return [table, { findings: told.map(finding) }, figures];
}

function finding({ name, measure, mean, interval: range, n, missing, share }: CellMean): string {
  const format = (value: number | null): string => (share ? percent(value) : decimal(value));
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

function figure(means: CellMean[], evidence: Evidence): Part {
  const [first] = means;
  if (!first || means.length > MOST_DRAWN || means.every(({ n }) => n === 0)) return {};

  const { measure } = first;
  const { category, series, panel } = placesOf(evidence);
  const valuesAt = ({ labels }: CellMean, axes: string[]): string =>
    axes.map((axis) => labels[axis] ?? 'none').join(', ');
  const { incomparable } = evidence;
  const independent = panel.some((axis) => incomparable.includes(axis));

  const rows = means.map((cell) => ({
    category: valuesAt(cell, category),
    ...(series.length > 0 && { series: valuesAt(cell, series) }),
    ...channel('panel', cell, panel),
    ...channel('scale', cell, independent ? incomparable : []),
    ...withInterval(cell),
  }));
  return pointFigure(rows, {
    name: figureName('summary', measure),
    title: `${meanOf(measure.label)} in each cell`,
    caption:
      'Means with 95% intervals. Cells share their seeds and items, so intervals that overlap can hide a clear difference.' +
      (independent ? ` Each ${incomparable.join(' and ')} has its own scale.` : ''),
    category: category.join(', '),
    series: series.join(),
    value: meanOf(measure.label),
    independent,
    ...(isShare(measure.range) && SHARE_AXIS),
  });
}
