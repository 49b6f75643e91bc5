import { flatGroup, group, groups, max, rollup } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { ARM } from '../../core/fork/treatment.js';
import type { VerdictOf } from '../../core/study/claim.js';
import type { Value } from '../../core/values/table.js';
import { counted } from '../../core/values/text.js';
import { FEWEST_CLUSTERS } from '../../stats/bootstrap.js';
import { allowingFor, underLooks } from '../after-looks.js';
import type { Arm } from '../arms.js';
import { areShares, endsOf, pointFigure } from '../charts/figure.js';
import { MOST_PANELS } from '../charts/first-panels.js';
import type { Part } from '../combine.js';
import { compare, figuresOf, rose, type Comparison } from '../compare.js';
import { againstFirst } from '../controls.js';
import { COMPARED, type Result } from '../fields.js';
import { asColumn, groupCells, nameOf, pick, valuesOf } from '../groups.js';
import type { NamedMeasure } from '../measures.js';
import { tableSection } from '../table.js';
import { caveatsOf, statedInBrief, type Wording } from '../verdicts.js';
import { capitalised, decimal, fewOf, listed, percent, present } from '../wording.js';
import { besideAxes, figureName, roomFor, type Evidence } from './evidence.js';
import { channel } from './layout.js';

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
        observations: evidence.observed(cell, measure),
      });
      const measured = { axes, cells: evidence.cellsWith(measure) };
      const compared = groupCells(measured, { tested, fewest: 2 }).groups;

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
  const [after, before] = comparison.means.map((it) => (comparison.binary ? percent : decimal)(it));
  const subject = capitalised(`${where}mean ${measure.label}`);

  return {
    found: `${subject} was ${rose(comparison) ? 'higher' : 'lower'} at ${treated} than at ${control}: ${after} against ${before}`,
    notFound: `${subject} showed no clear difference between ${treated} and ${control}`,
    figures: figuresOf(comparison),
    confound,
  };
}

/** Sentences on these contrasts: every one while they are few, and then only those that stand out. */
export function contrastFindings(
  all: Contrast[],
  evidence: Evidence,
  verdictOf: VerdictOf,
): string[] {
  return flatGroup(
    all,
    (it) => it.measure,
    (it) => it.axis,
  ).flatMap(([measure, axis, own]) =>
    statedInBrief(own, wordingOf, verdictOf, {
      about: `the effect of ${axis} on ${measure.label}`,
      table: 'contrasts',
      ...(own[0]?.comparison.primary ? { most: MOST_CONFIRMATORY } : roomFor(evidence, measure)),
    }),
  );
}

function captionFor({ incomparable, primary, forked, stop }: Evidence): string {
  return present(
    `The difference is the value’s mean minus the control’s, over n pairs of episodes with the same ${forked ? 'parent and branch' : 'item and seed'}, with a 95% interval.`,
    `p flips the signs of whole ${forked ? 'parents, or of branches where there is one parent' : 'items, or of seeds where there are no items'}.`,
    `The adjusted p allows for every test in this report, and findings rest on it. It is 1 where the arms differ in fewer than ${FEWEST_CLUSTERS} ${forked ? 'parents or branches' : 'items or seeds'}.`,
    primary &&
      `The rows for ${primary.axis} and ${primary.measure} are confirmatory, and adjusted only for each other; the rest are exploratory.`,
    stop && 'The confirmatory rows’ p and interval allow for the planned looks.',
    incomparable.length > 0 &&
      `Nothing is claimed across ${listed(incomparable)}, which changes what is measured.`,
  ).join(' ');
}

export function contrasts(evidence: Evidence, all: Contrast[]): Part {
  const tested = all.filter(({ claim }) => claim);
  const exploratory = tested.filter(({ comparison }) => !comparison.primary);
  const reached = new Set(all.flatMap(({ axis }) => changingWith(axis, evidence)));
  const tangled = listed(comparedAxes(evidence).filter((axis) => !reached.has(axis)));
  const { type, cast } = asColumn(all.flatMap(({ value, control }) => [value, control]));
  const gaps = tested.flatMap(({ comparison: { name, dropped } }) =>
    dropped > 0 ? `On ${name}: ${counted(dropped, 'pair lacks', 'pairs lack')} an outcome.` : [],
  );

  const table = tableSection(all, {
    name: 'contrasts',
    title: 'Each value of an axis against its first',
    caption: captionFor(evidence),
    warnings: present(
      tangled && `No two cells differ in ${tangled} alone, so there is no contrast for that.`,
      ...fewOf(gaps),
      ...fewOf(caveatsOf(tested.map(({ comparison }) => comparison)), 3),
    ),
    headers: { interval: '95% CI' },
    fields: besideAxes(evidence, all, 4, {
      measure: ['text', ({ measure }) => measure.name],
      axis: ['text', ({ axis }) => axis],
      value: [type, ({ value }) => cast(value)],
      control: [type, ({ control }) => cast(control)],
      ...COMPARED,
      p: ({ comparison: { p, primary } }) => (primary ? allowingFor(evidence.stop, p) : p),
    }),
  });
  const told: Part = (verdictOf) => [
    { findings: contrastFindings(exploratory, evidence, verdictOf) },
    groups(tested, ({ measure }) => measure).map((own) => figure(own, evidence, verdictOf)),
  ];
  return [table, told];
}

function figure(
  [measure, own]: [NamedMeasure, Contrast[]],
  { axes, incomparable }: Evidence,
  verdictOf: VerdictOf,
): Part {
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
  const isCrowded = longest > MOST_ROWS_DRAWN || panels.size > MOST_PANELS;
  if (isCrowded || rows.every(({ value }) => value === null)) return {};

  const binary = own.every(({ comparison }) => comparison.binary);
  const means = own.flatMap(({ comparison }) => comparison.means);
  return pointFigure(rows, {
    name: figureName('contrasts', measure),
    title: `Effects on ${measure.label}`,
    caption:
      'Paired differences with 95% intervals, which are not adjusted for the other tests. A point is filled only if the effect survives the report’s correction, on healthy data.' +
      (panels.size > 1 ? ' Each panel has its own scale.' : ''),
    category: '',
    value: `Difference in ${measure.label}`,
    reference: 0,
    independent: true,
    ...(areShares(binary, means) && { format: '%' }),
  });
}
