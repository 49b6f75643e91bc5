// How the common analysis puts one effect into words.
import { extent, max } from 'd3-array';
import type { Row, Value } from '../../core/values/table.js';
import { counted } from '../../core/values/text.js';
import { figuresOf, rose, type Comparison } from '../compare.js';
import type { Effect } from '../effects.js';
import { nameOf, pick, valuesOf } from '../groups.js';
import type { Wording } from '../verdicts.js';
import { capitalised, decimal, listed, percent, points, signed } from '../wording.js';

type Format = (value: number | null) => string;

/** One precision for a sentence: that which gives its difference or its interval three digits. */
export function precisionOf(
  comparison: Comparison,
  isSlope = false,
): Record<'level' | 'change', Format> {
  if (comparison.share && !isSlope) return { level: percent, change: points };

  const { low = 0, high = 0 } = comparison.interval() ?? {};
  const size = max([comparison.difference ?? 0, low, high], Math.abs) || 1;
  const digits = Math.min(12, Math.max(0, 2 - Math.floor(Math.log10(size))));
  const change: Format = (value) =>
    comparison.share
      ? `${signed(value && 100 * value, Math.max(0, digits - 2))} points`
      : signed(value, digits);
  return { level: (value) => decimal(value, digits), change };
}

/** `with talk`, `without talk`, or `with model=a`. */
function setting({ axis, strata }: Effect, value: Value, arm: number): string {
  if (typeof value === 'boolean') return `${value ? 'with' : 'without'} ${axis}`;
  return `with ${strata[0]?.arms[arm]?.name}`;
}

/** Of the parts that have any pair, the axes that vary and the settings of those that do not. */
function seenIn({ parts }: Effect): { averaged: string[]; held: Row } {
  const seen = parts.filter(({ comparison }) => comparison.n > 0);
  const axes = Object.keys(parts[0]?.labels ?? {}).filter((it) => valuesOf(parts, it).size > 1);
  const averaged = axes.filter((axis) => valuesOf(seen, axis).size > 1);
  const left = axes.filter((axis) => !averaged.includes(axis));
  return { averaged, held: pick(seen[0]?.labels ?? {}, seen.length > 0 ? left : []) };
}

/** The axes that an effect is a mean over. */
export const averagedIn = (effect: Effect): string[] => seenIn(effect).averaged;

function scopeOf(effect: Effect): string {
  const { isTrend, axis, comparison } = effect;
  const { pairs, dropped } = comparison;
  const { averaged, held } = seenIn(effect);
  const labels = { ...effect.labels, ...held };
  const noun = axis === null ? 'episode' : 'pair';

  return [
    Object.keys(labels).length > 0 && `where ${nameOf(labels)}`,
    averaged.length > 0 && `averaged over ${listed(averaged)}`,
    dropped > 0 &&
      (isTrend
        ? 'among the episodes that have a value'
        : `among the ${counted(pairs.length, noun)} of ${pairs.length + dropped} that have a value${axis === null ? '' : ' in both arms'}`),
  ]
    .map((part) => (part ? `, ${part}` : ''))
    .join('');
}

/**
 * Sign flips test whether one arm tends to lie above the other, which a rare large value can leave
 * untrue of the means. Of yes and no the two are one question.
 */
function wasOrTended({ binary }: Comparison, how: string): string {
  return binary ? `was ${how}` : `tended to be ${how}`;
}

export function effectWording(effect: Effect): Wording {
  const { measure, axis, value, control, isTrend, comparison, confound } = effect;
  const { level, change } = precisionOf(comparison, isTrend);
  const [after, before] = comparison.means.map(level);
  const [scope, { label }] = [scopeOf(effect), measure];

  if (isTrend) {
    const by = comparison.pairs[0]?.observations[0]?.unit.clusteredBy ?? 'seed';
    const [least = 0, most = 0] = extent(effect.cells, ({ labels }) => Number(labels[axis ?? '']));
    const whole = comparison.format(Number(comparison.difference) * (most - least));
    return {
      found: `As ${axis} rose, ${label} tended to ${rose(comparison) ? 'rise' : 'fall'}${scope}`,
      notFound: `There is no clear trend of ${label} with ${axis}${scope}`,
      figures: `for each unit of ${axis}, ${figuresOf(comparison, change, counted(comparison.clusters, by))}; that is ${whole} from ${least} to ${most}`,
      confound,
    };
  }
  if (axis === null) {
    const constant = comparison.share ? level(Number(control)) : control;
    return {
      found: `At a mean of ${after}, ${label} tended to be ${rose(comparison) ? 'above' : 'below'} ${constant}${scope}`,
      notFound: `At a mean of ${after}, ${label} was not clearly above or below ${constant}${scope}`,
      figures: figuresOf(comparison, change, counted(comparison.n, 'episode')),
      confound,
    };
  }

  const [treated, untreated] = [
    capitalised(setting(effect, value, 0)),
    setting(effect, control, 1),
  ];
  const levels = `${scope}: ${comparison.binary ? '' : 'a mean of '}${after} against ${before}`;
  return {
    found: `${treated}, ${label} ${wasOrTended(comparison, rose(comparison) ? 'higher' : 'lower')} than ${untreated}${levels}`,
    notFound: `${treated}, ${label} was not clearly higher or lower than ${untreated}${levels}`,
    figures: figuresOf(comparison, change),
    confound,
  };
}

/** How a mean effect varies over the settings that it is the mean of. Nothing, if it has none. */
export function spreadWording(effect: Effect, holds: boolean): string | undefined {
  const sizes = effect.parts.flatMap(({ comparison }) => comparison.difference ?? []);
  if (sizes.length < 2) return undefined;

  const { change } = precisionOf(effect.comparison, effect.isTrend);
  const [least, most] = extent(sizes).map((it) => change(it ?? null));
  const span =
    least === most ? `is ${most}` : `runs from ${least?.replace(/ points$/, '')} to ${most}`;
  const settings = `${sizes.length} settings of ${listed(averagedIn(effect))}`;
  if (!holds) return `Over the ${settings}, it ${span}`;

  const same = sizes.filter((it) => it * Number(effect.comparison.difference) > 0).length;
  const all = sizes.length === 2 ? settings.replace('2', 'both') : `all ${settings}`;
  return `It points that way in ${same === sizes.length ? all : `${same} of the ${settings}`}, where it ${span}`;
}
