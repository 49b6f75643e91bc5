import { z } from 'zod';
import type { Figure } from '../../core/views/analysis.js';

/** More panels than this cannot be taken in, so the common figures stop there. */
export const MOST_PANELS = 12;
/** A panel takes megabytes to draw, and a study's figure may have one for each of 5,000 cells. */
const MOST_RENDERED = 100;

const faceted = z.object({
  facet: z.object({ field: z.string() }),
  data: z.looseObject({ values: z.array(z.record(z.string(), z.unknown())) }),
});

/** The rows of the first few panels, and how many panels there were. */
export function inFirstPanels<T>(
  rows: T[],
  panelOf: (row: T) => unknown,
  most: number,
): [T[], number] {
  const all = [...new Set(rows.map(panelOf))];
  const drawn = new Set(all.slice(0, most));
  return [rows.filter((row) => drawn.has(panelOf(row))), all.length];
}

/** A figure of very many panels keeps the first, and says so. Any other is unchanged. */
export function firstPanels(figure: Figure): Figure {
  const { data: spec } = faceted.safeParse(figure.spec);
  if (!spec) return figure;

  const { facet, data } = spec;
  const [kept, panels] = inFirstPanels(data.values, (row) => row[facet.field], MOST_RENDERED);
  if (panels <= MOST_RENDERED) return figure;

  const warning = `Only the first ${MOST_RENDERED} of ${panels.toLocaleString('en-US')} panels are drawn.`;
  return {
    ...figure,
    warnings: [warning, ...figure.warnings],
    spec: { ...figure.spec, data: { ...data, values: kept } },
  };
}
