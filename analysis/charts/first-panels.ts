import { z } from 'zod';
import type { Figure } from '../../core/views/analysis.js';

/** A panel takes megabytes to draw, and a sweep may have one for each of 5,000 cells. */
const MOST_PANELS = 100;

const faceted = z.object({
  facet: z.object({ field: z.string() }),
  data: z.looseObject({ values: z.array(z.record(z.string(), z.unknown())) }),
});

/** A figure of very many panels keeps the first, and says so. Any other is unchanged. */
export function firstPanels(figure: Figure): Figure {
  const { data: spec } = faceted.safeParse(figure.spec);
  if (!spec) return figure;

  const { facet, data } = spec;
  const panels = [...new Set(data.values.map((row) => row[facet.field]))];
  if (panels.length <= MOST_PANELS) return figure;

  const drawn = new Set(panels.slice(0, MOST_PANELS));
  const values = data.values.filter((row) => drawn.has(row[facet.field]));
  return {
    ...figure,
    warnings: [
      `Only the first ${MOST_PANELS} of ${panels.length.toLocaleString('en-US')} panels are drawn.`,
      ...figure.warnings,
    ],
    spec: { ...figure.spec, data: { ...data, values } },
  };
}
