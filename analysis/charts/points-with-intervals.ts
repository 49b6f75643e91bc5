import {
  inOrder,
  numbered,
  seriesChannels,
  valueChannel,
  type ChartOptions,
  type Spec,
} from './channels.js';
import type { Estimate } from './estimate.js';
import { referenceLine } from './guides.js';
import { inPanels, sharedScales, withEnds } from './in-panels.js';

/** A row per category, with a point per series and a bar from `low` to `high`. `filled: false` leaves a point hollow. */
export function pointsWithIntervals(
  rows: readonly (Estimate & { category: string; filled?: boolean })[],
  options: ChartOptions & { category: string },
): Spec {
  const { color, shape } = seriesChannels(rows, options);
  const dodged = new Set(rows.map(({ panel, category }) => JSON.stringify([panel, category])));
  const offset =
    dodged.size < rows.length ? { yOffset: { field: 'series', sort: inOrder('series') } } : {};
  const scale = 'yOffset' in offset ? { paddingInner: 0.4, paddingOuter: 0.25 } : {};
  const y = {
    field: 'category',
    type: 'nominal',
    title: options.category || null,
    sort: inOrder('category'),
    scale,
  };
  const x = (field: string): Spec => valueChannel(field, rows, options);

  const layer = [
    ...referenceLine('x', options),
    ...sharedScales(rows, 'x'),
    {
      mark: { type: 'rule', style: 'interval' },
      encoding: { y, x: x('low'), x2: { field: 'high' }, ...color, ...offset },
    },
    {
      mark: { type: 'point', size: 60 },
      encoding: { y, x: x('value'), ...color, ...shape, ...offset },
    },
    ...(rows.some(({ filled }) => filled === false)
      ? [
          {
            transform: [{ filter: 'datum.filled === false' }],
            mark: { type: 'point', size: 24, color: 'white' },
            encoding: { y, x: x('value'), ...shape, ...offset },
          },
        ]
      : []),
  ];
  const height = { step: 'yOffset' in offset ? 11 : 26 };
  return inPanels(
    numbered(numbered(withEnds(rows), 'series'), 'category'),
    { height, layer },
    options.independent ? ['x'] : [],
  );
}
