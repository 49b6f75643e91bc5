import type { Figure } from '../../core/views/analysis.js';
import type { Power } from '../../core/views/power.js';
import { linesWithBands } from '../charts/estimates.js';
import { SHARE_AXIS } from '../charts/figure.js';
import { capitalised, decimal } from '../wording.js';

/** What varies along a power curve. */
export function curveAxis({ effect, seeds }: Power): 'effect' | 'seeds' | 'items' {
  if (effect === null) return 'effect';
  return seeds === null ? 'items' : 'seeds';
}

export function powerFigure(power: Power): Figure {
  const axis = curveAxis(power);
  const needed = axis === 'effect' ? power.detectable.effect : power[axis];
  const of = power.effect === null ? '' : ` for a difference of ${decimal(power.effect)}`;
  const rows = power.curve.map(({ [axis]: x, power: value, low, high }) => ({
    x,
    value,
    low,
    high,
  }));

  return {
    name: 'power',
    title: `Power to find ${power.contrast}`,
    caption: 'The band covers the 90% interval of the pilot’s noise.',
    warnings: [],
    spec: linesWithBands(rows, {
      x: axis === 'effect' ? `True difference in ${power.measure}` : capitalised(axis),
      value: `Power${of}`,
      curve: true,
      ...SHARE_AXIS,
      reference: power.power,
      marks: needed === null ? [] : [{ x: needed, label: decimal(needed) }],
    }),
  };
}
