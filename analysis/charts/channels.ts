import { extent, max } from 'd3-array';
import type { Figure } from '../../core/views/analysis.js';

// Labels are values under fixed field names, since Vega-Lite reads a field's name as a path.

/** In pixels: about the width of a letter in a heading or a legend. */
export const LETTER = 7;
const LEGEND_WIDTH = 640;

export type Spec = Figure['spec'];

/** An estimate with the ends of its band or bar, where it has one. */
export interface Estimate {
  /** Each panel is a chart of its own, under this heading. */
  panel?: string;
  /** Where panels have scales of their own, those with the same name here still share one. */
  scale?: string;
  /** Told apart by colour and shape. */
  series?: string;
  value: number | null;
  low?: number | null;
  high?: number | null;
}

export interface ChartOptions {
  /** The axis title of `value`. */
  value: string;
  /** The legend's title. */
  series?: string;
  /** A d3 format for the value axis, such as `.0%`. */
  format?: string;
  domain?: [number, number];
  /** Each panel gets a value axis of its own, for values that cannot be compared. */
  independent?: boolean;
  /** A dashed line at this value, such as no effect or chance. */
  reference?: number;
}

/** Notes where each label first appears. Vega-Lite's own order shifts as missing values drop out. */
export function numbered<Row>(rows: readonly Row[], field: keyof Row & string): Row[] {
  const labels = new Set(rows.map((row) => row[field]));
  const places = new Map([...labels].map((label, place) => [label, place]));
  return rows.map((row) => ({ ...row, [`${field}_place`]: places.get(row[field]) }));
}

export function inOrder(field: string): Spec {
  return { field: `${field}_place`, op: 'min' };
}

const GUIDE = { type: 'rule', color: '#6b7280', strokeDash: [4, 3] };
/** Leaves one row in each panel, so that a guide is drawn once. */
export const ONCE = { aggregate: [{ op: 'count', as: 'rows' }] };

/** A dashed line across `axis`, or another mark in its place. */
export function guideAt(axis: 'x' | 'y', datum: number, mark: Spec = GUIDE): Spec {
  return { transform: [ONCE], mark, encoding: { [axis]: { datum } } };
}

export function extentOf(rows: readonly Estimate[], reference?: number): (number | undefined)[] {
  const drawn = [reference, ...rows.flatMap(({ value, low, high }) => [value, low, high])];
  return extent(drawn, (it) => it);
}

export function valueChannel(
  rows: readonly Estimate[],
  options: ChartOptions,
): (field: string) => Spec {
  const [least, most] = extentOf(rows, options.reference);
  // An axis over a single value has no width, and Vega would label it with six decimals.
  const widened = least !== undefined && least === most ? [least - 1, least + 1] : undefined;
  const { value: title, format, domain = widened } = options;
  const scale = domain ? { domain } : { zero: false, padding: 8 };
  return (field) => ({ field, type: 'quantitative', title, scale, axis: format ? { format } : {} });
}

/** The colour and the shape of each series. */
export function seriesChannels(rows: readonly Estimate[], options: ChartOptions): Spec[] {
  const longest = max(rows, ({ series }) => series?.length);
  if (longest === undefined) return [];

  const legend = { columns: Math.max(1, Math.floor(LEGEND_WIDTH / (LETTER * (longest + 4)))) };
  const title = options.series ?? null;
  const channel = { field: 'series', type: 'nominal', title, sort: inOrder('series'), legend };
  return [{ color: channel }, { shape: channel }];
}
