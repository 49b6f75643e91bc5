import type { ChartOptions, Spec } from './channels.js';

const GUIDE = { type: 'rule', color: '#6b7280', strokeDash: [4, 3] };
/** Leaves one row in each panel, so that a guide is drawn once. */
const ONCE = [{ aggregate: [{ op: 'count', as: 'rows' }] }];

export function referenceLine(
  axis: 'x' | 'y',
  { reference }: Pick<ChartOptions, 'reference'>,
): Spec[] {
  if (reference === undefined) return [];
  return [{ transform: ONCE, mark: GUIDE, encoding: { [axis]: { datum: reference } } }];
}

export function labelledLine({ x, label }: { x: number; label: string }): Spec[] {
  const text = { type: 'text', text: label, align: 'left', baseline: 'top', dx: 4, y: 2 };
  return [GUIDE, text].map((mark) => ({ transform: ONCE, mark, encoding: { x: { datum: x } } }));
}
