import { group, groups, max, rollup } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import type { VerdictOf } from '../../core/study/claim.js';
import { isShare } from '../../core/study/range.js';
import type { Observation } from '../arms.js';
import { endsOf, lineFigure, pointFigure, SHARE_AXIS, withInterval } from '../charts/figure.js';
import { MOST_PANELS } from '../charts/first-panels.js';
import type { Part } from '../combine.js';
import type { Effect, Effects } from '../effects.js';
import { nameOf, pick, valuesOf } from '../groups.js';
import { levelOf } from '../level.js';
import type { NamedMeasure } from '../measures.js';
import { meanOf } from '../wording.js';
import { figureName, type Evidence } from './evidence.js';
import { channel, MOST_SERIES } from './layout.js';

const MOST_ROWS_DRAWN = 40;

const CAPTION =
  'Differences with 95% intervals, which are not adjusted for the other tests. A point is filled only if its verdict is effect.';

function comparedIn({ strata, control }: Effect): string {
  return `${strata[0]?.arms[0]?.name} against ${control ?? 'none'}`;
}

/** Nothing, if there are too many rows to take in. */
function differences(
  placed: { effect: Effect; category: string; panel?: string }[],
  measure: NamedMeasure,
  verdictOf: VerdictOf,
  about: Record<'name' | 'title' | 'caption', string> & { independent: boolean },
): Part {
  const rows = placed.map(({ effect: { comparison }, ...place }) => ({
    ...place,
    filled: verdictOf(comparison).holds,
    value: comparison.difference,
    ...endsOf(comparison.interval()),
  }));
  const panels = group(rows, ({ panel }) => panel);
  const longest = max(panels.values(), ({ length }) => length) ?? 0;
  const isCrowded = longest > MOST_ROWS_DRAWN || panels.size > MOST_PANELS;
  if (isCrowded || rows.every(({ value }) => value === null)) return {};

  return pointFigure(rows, {
    ...about,
    caption:
      about.caption +
      (about.independent && panels.size > 1 ? ' Each panel has its own scale.' : ''),
    category: '',
    value: `Difference in ${measure.label}`,
    reference: 0,
    ...(isShare(measure.range) && { format: '%' }),
  });
}

/** Every contrast of each measure. */
export function contrastFigures({ axes, incomparable }: Evidence, { contrasts }: Effects): Part {
  const tested = contrasts.filter(({ claim }) => claim);

  return (verdictOf) =>
    groups(tested, ({ measure }) => measure).map(([measure, own]) => {
      const varyingBeside = rollup(
        own,
        (all) => axes.filter((it) => !incomparable.includes(it) && valuesOf(all, it).size > 1),
        ({ axis }) => axis,
      );
      const placed = own.map((effect) => {
        const varying = varyingBeside.get(effect.axis) ?? [];
        const held = varying.length > 0 ? ` (${nameOf(pick(effect.labels, varying))})` : '';
        return {
          effect,
          category: comparedIn(effect) + held,
          ...channel('panel', effect, incomparable),
        };
      });
      return differences(placed, measure, verdictOf, {
        name: figureName('contrasts', measure),
        title: `Effects on ${measure.label}`,
        caption: CAPTION,
        independent: true,
      });
    });
}

/** Main effects of one axis, each above the contrasts that it is the mean of. */
export function mainEffectFigure(
  effects: Effect[],
  evidence: Evidence,
  verdictOf: VerdictOf,
): Part {
  const [first] = effects;
  if (!first) return {};

  const { measure, axis } = first;
  const isRoomy = effects.every(({ parts }) => parts.length < MOST_ROWS_DRAWN);
  const placed = effects.flatMap((effect) => {
    const others = Object.keys(effect.parts[0]?.labels ?? {}).filter(
      (it) => !(it in effect.labels),
    );
    const panel = [comparedIn(effect), nameOf(effect.labels)].filter(Boolean).join(', ');
    const parts = (isRoomy ? effect.parts : []).map((part) => ({
      effect: part,
      panel,
      category: nameOf(pick(part.labels, others)),
    }));
    return [{ effect, panel, category: 'On average' }, ...parts];
  });

  return differences(placed, measure, verdictOf, {
    name: figureName('effect', measure),
    title:
      axis === null
        ? `${meanOf(measure.label)} against ${first.control}`
        : `The effect of ${axis} on ${measure.label}`,
    caption: `The first row is the mean of those below. ${CAPTION}`,
    independent: evidence.incomparable.length > 0,
  });
}

/** The means that trends along one axis are fitted to. */
export function trendFigure(trends: Effect[], evidence: Evidence): Part {
  const { measure, axis } = trends[0] ?? {};
  if (!measure || !axis) return {};

  const { incomparable } = evidence;
  const others = evidence.axes.filter((it) => it !== axis && !incomparable.includes(it));
  const isRoomy = trends.every(({ parts }) => parts.length <= MOST_SERIES);
  const series = isRoomy ? others : [];

  const pooledIn = (cells: AnalysedCell[]): Observation[] =>
    cells.flatMap((cell) =>
      evidence.observed(cell, measure).map((it) => ({ ...it, key: cell.id })),
    );

  const rows = trends.slice(0, MOST_PANELS).flatMap(({ cells }) =>
    groups(cells, ({ labels }) => nameOf(pick(labels, [axis, ...series]))).flatMap(([, same]) =>
      same.slice(0, 1).map((cell) => ({
        x: Number(cell.labels[axis]),
        ...channel('series', cell, series),
        ...channel('panel', cell, incomparable),
        ...withInterval(levelOf(pooledIn(same), measure.range)),
      })),
    ),
  );
  return lineFigure(rows, {
    name: figureName('trend', measure),
    title: `${meanOf(measure.label)} by ${axis}`,
    caption: `Means with 95% bands${isRoomy ? '' : ', over all settings of the other axes'}. The trend is the straight line that fits them best.`,
    x: axis,
    value: meanOf(measure.label),
    independent: incomparable.length > 0,
    ...(isShare(measure.range) && SHARE_AXIS),
  });
}
