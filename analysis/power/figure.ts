import type { Figure } from '../../core/views/analysis.js';
import type { Power } from '../../core/views/power.js';
import { linesWithBands } from '../charts/lines-with-bands.js';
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

  return {
    name: 'power',
    title: `Power to find ${power.contrast}`,
    caption: 'The band covers the 90% interval of the pilot’s noise.',
    warnings: [],
    spec: linesWithBands(
      power.curve.map((point) => ({
        x: point[axis],
        value: point.power,
        low: point.low,
        high: point.high,
      })),
      {
        x: axis === 'effect' ? `True difference in ${power.measure}` : capitalised(axis),
        value: `Power${of}`,
        curve: true,
        format: '.0%',
        domain: [0, 1],
        reference: power.power,
        marks: needed === null ? [] : [{ x: needed, label: decimal(needed) }],
      },
    ),
  };
}
