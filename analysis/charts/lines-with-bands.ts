import {
  numbered,
  seriesChannels,
  valueChannel,
  type ChartOptions,
  type Spec,
} from './channels.js';
import type { Estimate } from './estimate.js';
import { labelledLine, referenceLine } from './guides.js';
import { inPanels, sharedScales, withEnds } from './in-panels.js';

/**
 * A line per series over a numeric x, with a band from `low` to `high`. `marks` label places on x.
 * A few places are the ticks, unless the rows are points on a `curve`.
 */
export function linesWithBands(
  rows: readonly (Estimate & { x: number })[],
  options: ChartOptions & { x: string; marks?: { x: number; label: string }[]; curve?: boolean },
): Spec {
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
  const { color, shape } = seriesChannels(rows, options);
  const y = (field: string): Spec => valueChannel(field, rows, options);

  const layer = [
    ...referenceLine('y', options),
    ...sharedScales(rows, 'y'),
    ...(options.marks ?? []).flatMap(labelledLine),
    {
      mark: { type: 'area', opacity: 0.18 },
      encoding: { x, y: y('low'), y2: { field: 'high' }, ...color },
    },
    { mark: 'line', encoding: { x, y: y('value'), ...color } },
    { mark: 'point', encoding: { x, y: y('value'), ...color, ...shape } },
  ];
  return inPanels(
    numbered(withEnds(rows), 'series'),
    { height: 170, layer },
    options.independent ? ['y'] : [],
  );
}
