import { extent, max } from 'd3-array';
import type { Figure } from '../../core/views/analysis.js';
import type { Estimate } from './estimate.js';

// Labels are values under fixed field names, since Vega-Lite reads a field's name as a path.

/** In pixels: about the width of a letter in a heading or a legend. */
export const LETTER = 7;
const LEGEND_WIDTH = 640;

export type Spec = Figure['spec'];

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

export const SHARE_AXIS: Partial<ChartOptions> = { format: '.0%', domain: [0, 1] };

/** Whether means of yes or no are drawn as shares. Zeros alone may as well be points or money. */
export function areShares(binary: boolean, means: (number | null)[]): boolean {
  return binary && means.some(Boolean);
}

/** Notes where each label first appears. Vega-Lite's own order shifts as missing values drop out. */
export function numbered<Row extends object>(
  rows: readonly Row[],
  field: keyof Row & string,
): Row[] {
  const labels = new Set(rows.map((row) => row[field]));
  const places = new Map([...labels].map((label, place) => [label, place]));
  return rows.map((row) => ({ ...row, [`${field}_place`]: places.get(row[field]) }));
}

export function inOrder(field: string): Spec {
  return { field: `${field}_place`, op: 'min' };
}

/** An axis over a single value has no width, and Vega would label it with six decimals. */
function aroundConstant(rows: readonly Estimate[], reference?: number): number[] | undefined {
  const drawn = [reference, ...rows.flatMap(({ value, low, high }) => [value, low, high])];
  const [least, most] = extent(drawn, (it) => it);
  return least !== undefined && least === most ? [least - 1, least + 1] : undefined;
}

export function valueChannel(
  field: string,
  rows: readonly Estimate[],
  options: ChartOptions,
): Spec {
  const { value, format, reference, domain = aroundConstant(rows, reference) } = options;
  const scale = domain ? { domain } : { zero: false, padding: 8 };
  return { field, type: 'quantitative', title: value, scale, axis: format ? { format } : {} };
}

export function seriesChannels(
  rows: readonly Estimate[],
  options: ChartOptions,
): { color: Spec; shape: Spec } {
  const domain = [...new Set(rows.flatMap(({ series }) => series ?? []))];
  if (domain.length === 0) return { color: {}, shape: {} };

  const entryWidth = LETTER * ((max(domain, ({ length }) => length) ?? 0) + 4);
  const legend = { columns: Math.max(1, Math.floor(LEGEND_WIDTH / entryWidth)) };
  const title = options.series ?? null;
  const channel = { field: 'series', type: 'nominal', title, sort: inOrder('series'), legend };
  return { color: { color: channel }, shape: { shape: channel } };
}
