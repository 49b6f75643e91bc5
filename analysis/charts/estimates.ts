// The two charts of estimates with their intervals.
import { rollup } from 'd3-array';
import {
  extentOf,
  guideAt,
  inOrder,
  numbered,
  ONCE,
  seriesChannels,
  valueChannel,
  type ChartOptions,
  type Estimate,
  type Spec,
} from './channels.js';
import { inPanels } from './in-panels.js';

export type LineRows = readonly (Estimate & { x: number })[];
/** `filled: false` leaves a point hollow. */
export type PointRows = readonly (Estimate & { category: string; filled?: boolean })[];
export type PointOptions = ChartOptions & { category: string };

export interface LineOptions extends ChartOptions {
  x: string;
  /** They label places on x. */
  marks?: { x: number; label: string }[];
  /** The rows are points on a curve. Otherwise their places are the ticks, if they are few. */
  curve?: boolean;
  /** A value holds from the place before up to its own. */
  steps?: boolean;
}

const LABEL = { type: 'text', align: 'left', baseline: 'top', dx: 4, y: 2 };

/** `axis` is that of the values. */
function chartOf(
  rows: readonly Estimate[],
  axis: 'x' | 'y',
  { reference, independent }: ChartOptions,
  { height, marks }: { height: unknown; marks: Spec[] },
): Spec {
  const ends = rollup(
    rows,
    (own) => extentOf(own),
    ({ scale }) => scale,
  );
  const scaled = rows.map((row) => {
    const [least = null, most = null] = ends.get(row.scale) ?? [];
    return row.scale === undefined ? row : { ...row, least, most };
  });
  // An unseen rule stretches each panel's axis over all the rows that share its `scale`.
  const stretch = {
    transform: [{ ...ONCE, groupby: ['least', 'most'] }],
    mark: { type: 'rule', opacity: 0, aria: false },
    encoding: { [axis]: { field: 'least', type: 'quantitative' }, [`${axis}2`]: { field: 'most' } },
  };

  const layer = [
    ...(reference === undefined ? [] : [guideAt(axis, reference)]),
    ...(rows.some(({ scale }) => scale !== undefined) ? [stretch] : []),
    ...marks,
  ];
  return inPanels(numbered(scaled, 'series'), { height, layer }, independent ? [axis] : []);
}

/** A line per series over a numeric x, with a band from `low` to `high`. */
export function linesWithBands(rows: LineRows, options: LineOptions): Spec {
  const places = [...new Set(rows.map((row) => row.x))];
  const isWhole = places.every(Number.isInteger);
  // Given a least step too, which the format 'd' implies, Vega may drop every second value.
  const at =
    places.length <= 10 && !options.curve
      ? { values: places, tickCount: 10 }
      : isWhole && { tickMinStep: 1 };
  const ticks = { ...at, ...(isWhole && { format: '.0f' }) };
  const scale = { zero: false, nice: false, padding: 8 };
  const x = { field: 'x', type: 'quantitative', title: options.x, scale, axis: ticks };
  const y = valueChannel(rows, options);
  const [color, shape] = seriesChannels(rows, options);
  const band = { x, y: y('low'), y2: { field: 'high' }, ...color };
  const joined = options.steps && { interpolate: 'step-before' };

  const marks = [
    ...(options.marks ?? []).flatMap(({ x, label: text }) => [
      guideAt('x', x),
      guideAt('x', x, { ...LABEL, text }),
    ]),
    { mark: { type: 'area', opacity: 0.18, ...joined }, encoding: band },
    { mark: { type: 'line', ...joined }, encoding: { x, y: y('value'), ...color } },
    { mark: 'point', encoding: { x, y: y('value'), ...color, ...shape } },
  ];
  return chartOf(rows, 'y', options, { height: 170, marks });
}

/** A row per category, with a point per series and a bar from `low` to `high`. */
export function pointsWithIntervals(rows: PointRows, options: PointOptions): Spec {
  const places = new Set(rows.map(({ panel, category }) => JSON.stringify([panel, category])));
  const dodged = places.size < rows.length;
  const scale = dodged ? { paddingInner: 0.4, paddingOuter: 0.25 } : {};
  const title = options.category || null;
  const place = {
    y: { field: 'category', type: 'nominal', title, sort: inOrder('category'), scale },
    ...(dodged && { yOffset: { field: 'series', sort: inOrder('series') } }),
  };
  const x = valueChannel(rows, options);
  const [color, shape] = seriesChannels(rows, options);
  const bar = { ...place, x: x('low'), x2: { field: 'high' }, ...color };
  const point = { ...place, x: x('value'), ...shape };

  const hollow = {
    transform: [{ filter: 'datum.filled === false' }],
    mark: { type: 'point', size: 24, color: 'white' },
    encoding: point,
  };
  const marks = [
    { mark: { type: 'rule', style: 'interval' }, encoding: bar },
    { mark: { type: 'point', size: 60 }, encoding: { ...point, ...color } },
    ...(rows.some(({ filled }) => filled === false) ? [hollow] : []),
  ];
  const height = { step: dodged ? 11 : 26 };
  return chartOf(numbered(rows, 'category'), 'x', options, { height, marks });
}
