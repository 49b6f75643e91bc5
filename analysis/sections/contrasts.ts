import { flatGroup, group, groups, max, rollup } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { ARM } from '../../core/fork/treatment.js';
import type { Draft, VerdictOf } from '../../core/study/claim.js';
import type { Value } from '../../core/values/table.js';
import { counted } from '../../core/values/text.js';
import type { Figure } from '../../core/views/analysis.js';
import { FEWEST_CLUSTERS } from '../../stats/bootstrap.js';
import { allowingFor, underLooks } from '../after-looks.js';
import type { Arm } from '../arms.js';
import { areShares } from '../charts/channels.js';
import { endsOf } from '../charts/estimate.js';
import { MOST_PANELS } from '../charts/first-panels.js';
import { pointsWithIntervals } from '../charts/points-with-intervals.js';
import { combine, deferred } from '../combine.js';
import { compare, figuresOf, rose, type Comparison } from '../compare.js';
import { againstFirst } from '../controls.js';
import { COMPARED } from '../fields.js';
import { asColumn, groupCells, nameOf, pick } from '../groups.js';
import type { NamedMeasure } from '../measures.js';
import { tableSection, type Result } from '../table.js';
import { caveatsOf, statedInBrief, type Wording } from '../verdicts.js';
import { capitalised, decimal, fewOf, listed, percent } from '../wording.js';
import { besideAxes, figureName, observed, roomFor, type Evidence } from './evidence.js';
import { channel, valuesOf } from './layout.js';

const MOST_ROWS_DRAWN = 40;
const MOST_CONFIRMATORY = 8;

/** Its labels are the other axes. Across an incomparable axis it has no claim. */
export interface Contrast extends Result {
  measure: NamedMeasure;
  axis: string;
  value: Value;
  control: Value;
  /** The cells compared: the value's, then the control's. */
  cells: [AnalysedCell, AnalysedCell];
  arms: [Arm, Arm];
  /** `With model=a, `, or nothing. */
  where: string;
  confound: string | undefined;
  comparison: Comparison;
}

/** Sweeps that are reported together also differ in whatever is constant within each. */
function changingWith(axis: string, { axes, cells }: Evidence): string[] {
  if (axis !== 'sweep') return [axis];

  const sweeps = [...group(cells, ({ labels }) => labels.sweep).values()];
  return axes.filter((other) => sweeps.every((own) => valuesOf(own, other).size === 1));
}

/** A fork's other axes are its parent's, whose own report compares them. */
function comparedAxes({ axes, forked }: Evidence): string[] {
  return forked ? axes.filter((axis) => axis === ARM) : axes;
}

/** Each value of each axis against the first listed, with every other axis held still. */
export function contrastsIn(evidence: Evidence): Contrast[] {
  const { axes, measures, incomparable, primary, stop } = evidence;

  return measures.flatMap((measure) =>
    comparedAxes(evidence).flatMap((axis) => {
      const order = [...valuesOf(evidence.cells, axis)];
      const placeOf = ({ labels }: AnalysedCell): number => order.indexOf(labels[axis] ?? null);
      const tested = changingWith(axis, evidence);
      const armOf = (cell: AnalysedCell): Arm => ({
        name: nameOf(pick(cell.labels, tested)),
        observations: observed(evidence, cell, measure),
      });
      const compared = groupCells(
        { axes, cells: evidence.cellsWith(measure) },
        { tested, fewest: 2 },
      ).groups;

      return compared.flatMap(({ cells, labels, name: others }) => {
        const held = compared.length > 1 ? ` with ${others}` : '';
        return againstFirst(cells, placeOf).map(([cell, base]): Contrast => {
          const arms: Contrast['arms'] = [armOf(cell), armOf(base)];
          const name = `${measure.label} at ${arms[0].name} against ${arms[1].name}${held}`;
          const isPrimary = primary?.measure === measure.name && primary.axis === axis;
          const plain = { ...compare(name, ...arms), primary: isPrimary };
          const comparison = isPrimary ? underLooks(plain, stop) : plain;
          return {
            measure,
            axis,
            value: cell.labels[axis] ?? null,
            control: base.labels[axis] ?? null,
            labels,
            cells: [cell, base],
            arms,
            where: held && `With ${others}, `,
            confound: evidence.confoundIn([cell, base]),
            comparison,
            claim: incomparable.includes(axis) ? undefined : comparison,
          };
        });
      });
    }),
  );
}

function wordingOf({ measure, arms, where, confound, comparison }: Contrast): Wording {
  const [treated, control] = arms.map(({ name }) => name);
  const [after, before] = comparison.means.map((it) =>
    comparison.binary ? percent(it) : decimal(it),
  );
  const direction = rose(comparison) ? 'higher' : 'lower';

  return {
    found: capitalised(
      `${where}mean ${measure.label} was ${direction} at ${treated} than at ${control}: ${after} against ${before}`,
    ),
    notFound: capitalised(
      `${where}mean ${measure.label} showed no clear difference between ${treated} and ${control}`,
    ),
    figures: figuresOf(comparison),
    confound,
  };
}

/** Sentences on these contrasts: every one while they are few, and then only those that stand out. */
export function contrastFindings(
  contrasts: Contrast[],
  evidence: Evidence,
  verdictOf: VerdictOf,
): string[] {
  return flatGroup(
    contrasts,
    (it) => it.measure,
    (it) => it.axis,
  ).flatMap(([measure, axis, own]) => {
    const worded = own.map((it) => ({ ...it, wording: () => wordingOf(it) }));
    return statedInBrief(worded, verdictOf, {
      about: `the effect of ${axis} on ${measure.label}`,
      table: 'contrasts',
      ...(own[0]?.comparison.primary ? { most: MOST_CONFIRMATORY } : roomFor(evidence, measure)),
    });
  });
}

export function contrasts(evidence: Evidence, all: Contrast[]): Draft {
  const { incomparable, primary, forked, stop } = evidence;
  const tested = all.filter(({ claim }) => claim);
  const exploratory = tested.filter(({ comparison }) => !comparison.primary);
  const reached = new Set(all.flatMap(({ axis }) => changingWith(axis, evidence)));
  const tangled = comparedAxes(evidence).filter((axis) => !reached.has(axis));
  const { type, cast } = asColumn(all.flatMap(({ value, control }) => [value, control]));
  const gaps = tested.flatMap(({ comparison: { name, dropped } }) =>
    dropped > 0 ? `On ${name}: ${counted(dropped, 'pair lacks', 'pairs lack')} an outcome.` : [],
  );

  const table = tableSection(all, {
    name: 'contrasts',
    title: 'Each value of an axis against its first',
          caption:
            `The difference is the value’s mean minus the control’s, over n pairs of episodes with the same ${forked ? 'parent and branch' : 'item and seed'}, with a 95% interval. ` +
            `p flips the signs of whole ${forked ? 'parents, or of branches where there is one parent' : 'items, or of seeds where there are no items'}. ` +
            `The adjusted p allows for every test in this report, and findings rest on it. It is 1 where the arms differ in fewer than ${FEWEST_CLUSTERS} ${forked ? 'parents or branches' : 'items or seeds'}.` +
            (primary
              ? ` The rows for ${primary.axis} and ${primary.measure} are confirmatory, and adjusted only for each other; the rest are exploratory.`
              : '') +
            (stop ? ' The confirmatory rows’ p and interval allow for the planned looks.' : '') +
            (incomparable.length > 0
              ? ` Nothing is claimed across ${listed(incomparable)}, which changes what is measured.`
              : ''),
    warnings: [
      ...(tangled.length > 0
        ? [`No two cells differ in ${listed(tangled)} alone, so there is no contrast for that.`]
        : []),
      ...fewOf(gaps),
      ...fewOf(caveatsOf(tested.map(({ comparison }) => comparison)), 3),
    ],
    headers: { interval: '95% CI' },
    fields: besideAxes(evidence, all, 4, {
      measure: ['text', ({ measure }) => measure.name],
      axis: ['text', ({ axis }) => axis],
      value: [type, ({ value }) => cast(value)],
      control: [type, ({ control }) => cast(control)],
      ...COMPARED,
      p: ({ comparison: { p, primary } }) => (primary ? allowingFor(stop, p) : p),
    }),
  });
  const told = deferred((verdictOf) => ({
    findings: contrastFindings(exploratory, evidence, verdictOf),
    figures: groups(tested, ({ measure }) => measure).flatMap(([measure, own]) =>
      figure(measure, own, evidence, verdictOf),
    ),
  }));
  return combine([table, told]);
}

function figure(
  measure: NamedMeasure,
  own: Contrast[],
  { axes, incomparable }: Evidence,
  verdictOf: VerdictOf,
): Figure[] {
  const varyingBeside = rollup(
    own,
    (all) => axes.filter((other) => !incomparable.includes(other) && valuesOf(all, other).size > 1),
    ({ axis }) => axis,
  );
  const rows = own.map(({ axis, arms, control, labels, comparison }) => {
    const varying = varyingBeside.get(axis) ?? [];
    const held = varying.length > 0 ? ` (${nameOf(pick(labels, varying))})` : '';
    return {
      category: `${arms[0].name} against ${control ?? 'none'}${held}`,
      ...channel('panel', { labels }, incomparable),
      filled: verdictOf(comparison).holds,
      value: comparison.difference,
      ...endsOf(comparison.interval()),
    };
  });

  const panels = group(rows, ({ panel }) => panel);
  const longest = max(panels.values(), ({ length }) => length) ?? 0;
  if (
    longest > MOST_ROWS_DRAWN ||
    panels.size > MOST_PANELS ||
    rows.every(({ value }) => value === null)
  )
    return [];

  const binary = own.every(({ comparison }) => comparison.binary);
  const means = own.flatMap(({ comparison }) => comparison.means);
  return [
    {
      name: figureName('contrasts', measure),
      title: `Effects on ${measure.label}`,
      caption:
        'Paired differences with 95% intervals, which are not adjusted for the other tests. A point is filled only if the effect survives the report’s correction, on healthy data.' +
        (panels.size > 1 ? ' Each panel has its own scale.' : ''),
      warnings: [],
      spec: pointsWithIntervals(rows, {
        category: '',
        value: `Difference in ${measure.label}`,
        reference: 0,
        independent: true,
        ...(areShares(binary, means) && { format: '%' }),
      }),
    },
  ];
}
