import type { Spec } from './channels.js';

/** A grid of shares, each written in its cell and shaded by how far it is from a half. */
export function sharesMatrix(
  rows: readonly { row: string; column: string; value: number | null }[],
  titles: Record<'row' | 'column' | 'value', string>,
): Spec {
  const order = [...new Set(rows.flatMap(({ row, column }) => [row, column]))];
  const place = (field: 'row' | 'column'): Spec => ({
    field,
    type: 'nominal',
    title: titles[field],
    sort: order,
  });
  const value = { field: 'value', type: 'quantitative' };
  const scale = { domain: [0, 0.5, 1], range: ['#f2c266', '#f7f7f7', '#7fc3ee'] };

  return {
    data: { values: rows },
    width: { step: 72 },
    height: { step: 36 },
    encoding: {
      x: { ...place('column'), axis: { orient: 'top', labelAngle: -30 } },
      y: place('row'),
    },
    layer: [
      {
        mark: { type: 'rect', stroke: 'white' },
        encoding: { color: { ...value, title: titles.value, scale, legend: { format: '.0%' } } },
      },
      { mark: { type: 'text', color: '#111827' }, encoding: { text: { ...value, format: '.0%' } } },
    ],
  };
}
