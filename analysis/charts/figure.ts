import type { Figure } from '../../core/views/analysis.js';
import type { Interval } from '../../stats/bootstrap.js';
import type { Part } from '../combine.js';
import type { Mean } from '../fields.js';
import type { ChartOptions, Estimate } from './channels.js';
import * as charts from './estimates.js';

/** A figure's words. */
type About = Pick<Figure, 'name' | 'title' | 'caption'> & { warnings?: string[] };

export const SHARE_AXIS: Partial<ChartOptions> = { format: '.0%', domain: [0, 1] };

/** Nothing, where there are no rows to draw. */
export function figureOf(rows: readonly unknown[], figure: About & Pick<Figure, 'spec'>): Part {
  const { name, title, caption, warnings = [], spec } = figure;
  return rows.length === 0 ? {} : { figures: [{ name, title, caption, warnings, spec }] };
}

export function lineFigure(rows: charts.LineRows, about: About & charts.LineOptions): Part {
  return figureOf(rows, { ...about, spec: charts.linesWithBands(rows, about) });
}

export function pointFigure(rows: charts.PointRows, about: About & charts.PointOptions): Part {
  return figureOf(rows, { ...about, spec: charts.pointsWithIntervals(rows, about) });
}

/** `low` and `high` for an interval that may be missing. */
export function endsOf(range: Interval | null | undefined): Record<keyof Interval, number | null> {
  return { low: range?.low ?? null, high: range?.high ?? null };
}

export function withInterval({ mean, interval }: Mean): Estimate {
  return { value: mean, ...endsOf(interval) };
}

/** `value`, `low` and `high` for mean ± SEM. */
export function withSem({ mean, sem }: { mean: number | null; sem: number | null }): Estimate {
  if (mean === null || sem === null) return { value: mean, low: null, high: null };
  return { value: mean, low: mean - sem, high: mean + sem };
}
