// The tests of the common analysis: contrasts between cells, their means over the other axes, and trends.
import { group, groups, mean, sort, sum } from 'd3-array';
import type { AnalysedCell } from '../core/cells/cell.js';
import { ARM } from '../core/fork/treatment.js';
import { canonical } from '../core/values/hash.js';
import type { Row, Value } from '../core/values/table.js';
import { underLooks } from './after-looks.js';
import type { Arm } from './arms.js';
import { pooled, type Comparison, type Stratum } from './compare.js';
import { againstFirst } from './controls.js';
import type { Result } from './fields.js';
import { groupCells, nameOf, pick, valuesOf } from './groups.js';
import type { NamedMeasure } from './measures.js';
import type { Evidence } from './sections/evidence.js';

export const FEWEST_DOSES = 3;

/** Its labels are the axes that it holds still. Across an incomparable axis it has no claim. */
export interface Effect extends Result {
  measure: NamedMeasure;
  /** Null where a mean is set against the constant `control`. */
  axis: string | null;
  /** Both are null in a trend. */
  value: Value;
  control: Value;
  isTrend: boolean;
  /** The sweep file named it. */
  isPrimary: boolean;
  cells: AnalysedCell[];
  strata: Stratum[];
  /** What it is the mean of, if of several: the same effect under each setting of the other axes. */
  parts: Effect[];
  confound: string | undefined;
  comparison: Comparison;
}

export interface Effects {
  contrasts: Effect[];
  /** With no other axis to pool over, one is its contrast. */
  mainEffects: Effect[];
  trends: Effect[];
  /** By name, the measures that the sweeps define differently. */
  unlike: string[];
}

type Draft = Omit<Effect, 'isPrimary' | 'confound' | 'comparison' | 'claim'>;

/** Sweeps that are reported together also differ in whatever is constant within each. */
export function changingWith(axis: string, { axes, cells }: Evidence): string[] {
  if (axis !== 'sweep') return [axis];

  const sweeps = [...group(cells, ({ labels }) => labels.sweep).values()];
  return axes.filter((other) => sweeps.every((own) => valuesOf(own, other).size === 1));
}

/** The axes that change with the sweep, where the sweeps define a measure differently. */
export function unlikeAxes(measure: NamedMeasure, evidence: Evidence): string[] {
  if (!evidence.axes.includes('sweep')) return [];

  const bySweep = groups(evidence.cellsWith(measure), ({ labels }) => labels.sweep).map(([, own]) =>
    sort(new Set(own.map((cell) => evidence.definitionIn(cell, measure)))).join(),
  );
  return new Set(bySweep).size > 1 ? changingWith('sweep', evidence) : [];
}

/** A fork's other axes are its parent's, whose own report compares them. */
export function comparedAxes({ axes, forked }: Evidence): string[] {
  return forked ? axes.filter((axis) => axis === ARM) : axes;
}

function nameFor({ measure, axis, control, isTrend, strata, labels, parts }: Draft): string {
  const [first, second] = strata[0]?.arms.map(({ name }) => name) ?? [];
  const held = Object.keys(labels).length > 0 ? ` with ${nameOf(labels)}` : '';

  if (isTrend) return `the trend of ${measure.label} with ${axis}${held && `,${held}`}`;
  if (axis === null) return `${measure.label} against ${control}${held}`;
  return `${measure.label} at ${first} against ${second}${held}${parts.length > 0 ? ', on average' : ''}`;
}

function tested(draft: Draft, evidence: Evidence, isPrimary = false): Effect {
  const { axis, control, strata, cells, measure } = draft;
  const plain = pooled(nameFor(draft), strata, axis === null ? Number(control) : undefined);
  const obstacle = plain.obstacle ?? evidence.obstacleTo(measure);
  const marked = { ...plain, obstacle, primary: isPrimary && evidence.isPlanned };
  const comparison = isPrimary ? underLooks(marked, evidence) : marked;

  const claim = axis !== null && evidence.incomparable.includes(axis) ? undefined : comparison;
  const { program = '' } = evidence;
  const isRewritten = axis === 'sweep' && valuesOf(cells, program).size > 1;
  const confound = isRewritten ? `their ${program} differs` : evidence.confoundIn(cells);
  return { ...draft, isPrimary, confound, comparison, claim };
}

function armOf(cell: AnalysedCell, measure: NamedMeasure, name: string, evidence: Evidence): Arm {
  const [observations, failed] = [evidence.observed(cell, measure), evidence.failedIn(cell)];
  return { name, observations, failed, range: measure.range };
}

/** Each value of the axis against the first listed, with every other axis held still. */
function contrastsAlong(axis: string, measure: NamedMeasure, evidence: Evidence): Draft[] {
  const order = [...valuesOf(evidence.cells, axis)];
  const placeOf = ({ labels }: AnalysedCell): number => order.indexOf(labels[axis] ?? null);
  const changing = changingWith(axis, evidence);
  const naming = changing.filter((it) => it === axis || it !== evidence.program);
  const measured = { axes: evidence.axes, cells: evidence.cellsWith(measure) };

  return groupCells(measured, { tested: changing, fewest: 2 }).groups.flatMap(({ cells, labels }) =>
    againstFirst(cells, placeOf).map((pair): Draft => {
      const [value = null, control = null] = pair.map((cell) => cell.labels[axis]);
      const arms = pair.map((it) => armOf(it, measure, nameOf(pick(it.labels, naming)), evidence));
      const strata = [{ arms, weights: [1, -1] }];
      return {
        measure,
        axis,
        value,
        control,
        isTrend: false,
        labels,
        cells: pair,
        strata,
        parts: [],
      };
    }),
  );
}

function againstConstant(control: number, measure: NamedMeasure, evidence: Evidence): Draft[] {
  return evidence.cellsWith(measure).map((cell) => ({
    measure,
    axis: null,
    value: null,
    control,
    isTrend: false,
    labels: pick(cell.labels, evidence.axes),
    cells: [cell],
    strata: [{ arms: [armOf(cell, measure, measure.label, evidence)], weights: [1] }],
    parts: [],
  }));
}

/**
 * The least-squares slope through the cells' means, as slopes between a high dose and a low one. So
 * an episode that is lost costs one pair, and not its seed's every dose.
 */
function slopeStrata(
  axis: string,
  cells: AnalysedCell[],
  measure: NamedMeasure,
  evidence: Evidence,
): Stratum[] {
  const doseOf = ({ labels }: AnalysedCell): number => Number(labels[axis]);
  const centre = mean(cells, doseOf) ?? 0;
  const squares = sum(cells, (cell) => (doseOf(cell) - centre) ** 2);
  const left = sort(cells, doseOf).map((cell) => ({
    cell,
    weight: Math.abs(doseOf(cell) - centre) / squares,
  }));
  const rounding = 1e-12 * sum(left, ({ weight }) => weight);

  const strata: Stratum[] = [];
  for (let [low, high] = [left.shift(), left.pop()]; low && high;) {
    const [weight, step] = [
      Math.min(low.weight, high.weight),
      doseOf(high.cell) - doseOf(low.cell),
    ];
    const arms = [
      armOf(high.cell, measure, `higher ${axis}`, evidence),
      armOf(low.cell, measure, `lower ${axis}`, evidence),
    ];
    strata.push({ arms, weights: [1 / step, -1 / step], importance: weight * step });

    low.weight -= weight;
    high.weight -= weight;
    if (low.weight <= rounding) low = left.shift();
    if (high.weight <= rounding) high = left.pop();
  }
  return strata;
}

function trendsAlong(axis: string, measure: NamedMeasure, evidence: Evidence): Draft[] {
  const cells = evidence
    .cellsWith(measure)
    .filter(({ labels }) => typeof labels[axis] === 'number');
  const rule = { tested: [axis], fewest: FEWEST_DOSES };

  return groupCells({ axes: evidence.axes, cells }, rule).groups.map(({ cells, labels }) => {
    const strata = slopeStrata(axis, cells, measure, evidence);
    return {
      measure,
      axis,
      value: null,
      control: null,
      isTrend: true,
      labels,
      cells,
      strata,
      parts: [],
    };
  });
}

/** The drafts that differ only in comparable axes, and what they have in common. */
function alike(drafts: Draft[], evidence: Evidence): [Row, Draft[]][] {
  const apart = [
    ...evidence.incomparable,
    ...drafts.slice(0, 1).flatMap(({ measure }) => unlikeAxes(measure, evidence)),
  ];
  const heldIn = ({ labels }: Draft): Row =>
    pick(
      labels,
      apart.filter((axis) => axis in labels),
    );
  return groups(drafts, (it) => canonical([it.value, it.control, heldIn(it)])).flatMap(([, same]) =>
    same.slice(0, 1).map((first): [Row, Draft[]] => [heldIn(first), same]),
  );
}

/** Each draft's own test, and their mean. */
function withMeans(
  drafts: Draft[],
  evidence: Evidence,
  isPrimary: boolean,
): { each: Effect[]; means: Effect[] } {
  const byCell = isPrimary && Boolean(evidence.primary?.byCell);
  const effects = new Map<Draft, Effect>();

  const means = alike(drafts, evidence).flatMap(([labels, same]) => {
    const parts = same.map((draft) => {
      const effect = tested(draft, evidence, byCell || (isPrimary && same.length === 1));
      effects.set(draft, effect);
      return effect;
    });
    const [first, second] = parts;
    if (!first || !second) return parts;

    const [cells, strata] = [parts.flatMap((it) => it.cells), parts.flatMap((it) => it.strata)];
    return tested({ ...first, labels, cells, strata, parts }, evidence, isPrimary && !byCell);
  });
  return { each: drafts.flatMap((draft) => effects.get(draft) ?? []), means };
}

export function effectsIn(evidence: Evidence): Effects {
  const { primary, incomparable } = evidence;
  const effects: Effects = { contrasts: [], mainEffects: [], trends: [], unlike: [] };

  for (const measure of evidence.measures) {
    const named = primary?.measure === measure.name ? primary : undefined;
    const isAlike = ({ axis, cells }: Draft): boolean =>
      axis !== 'sweep' || new Set(cells.map((it) => evidence.definitionIn(it, measure))).size === 1;

    function add(drafts: Draft[], isPrimary: boolean): void {
      if (!drafts.every(isAlike)) effects.unlike.push(measure.name);

      const { each, means } = withMeans(drafts.filter(isAlike), evidence, isPrimary);
      effects.contrasts.push(...each);
      effects.mainEffects.push(...means.filter(({ claim }) => claim));
    }
    if (named?.against !== undefined) add(againstConstant(named.against, measure, evidence), true);

    for (const axis of comparedAxes(evidence)) {
      const isNamed = named?.axis === axis;
      add(contrastsAlong(axis, measure, evidence), isNamed && !named.test);
      if (incomparable.includes(axis)) continue;

      const slopes = trendsAlong(axis, measure, evidence);
      effects.trends.push(...withMeans(slopes, evidence, isNamed && named.test === 'trend').means);
    }
  }
  return effects;
}

/** Each once. */
export function allEffects({ contrasts, mainEffects, trends }: Effects): Effect[] {
  return [...new Set([...trends, ...mainEffects, ...contrasts])];
}
