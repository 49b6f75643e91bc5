import { healthWarnings, sharesOf } from '../../../analysis/health.js';
import {
  caveatsOf,
  endsOf,
  figuresOf,
  pointsWithIntervals,
  stated,
  type Comparison,
} from '../../../analysis/index.js';
import { tableOf, type About, type Fields, type Mean } from '../../../analysis/table.js';
import { percent, points } from '../../../analysis/wording.js';
import type { Draft, Verdict } from '../../../core/study/claim.js';
import type { AnalysisTable, Figure } from '../../../core/views/analysis.js';
import { inFigureOrder, type Arm, type Evidence } from './arms.js';

/** A row of a table: about one arm, and resting on any `others` too. */
export interface Result extends Arm {
  others?: Arm[];
  comparison?: Comparison;
}

export function invalidShare(result: Result): number | null {
  const episodes = [result, ...(result.others ?? [])].flatMap((arm) => arm.episodes);
  return sharesOf(episodes.map(({ unit }) => unit.health)).invalid;
}

/** It says whose labels it rests on, and warns of faulty replies and of its comparisons' caveats. */
export function table<T extends Result>(
  { columns, source, arms }: Evidence,
  results: T[],
  about: About,
  fields: Fields<T>,
): AnalysisTable {
  const cells = new Set(
    results.flatMap((it) => [it, ...(it.others ?? [])]).map(({ cell }) => cell),
  );
  const warnings = [
    ...(about.warnings ?? []),
    ...caveatsOf(results.flatMap(({ comparison }) => comparison ?? [])),
    ...arms
      .filter(({ cell }) => cells.has(cell))
      .flatMap(({ name, episodes }) =>
        healthWarnings(
          name,
          episodes.map(({ health }) => health),
        ),
      ),
  ];
  const caption = `${about.caption} ${source.credit}`;
  return tableOf(columns, results, { ...about, caption, warnings }, fields);
}

/** A table whose comparisons are claims, each with its adjusted p and its sentence. */
export function tested<T extends Result>(
  evidence: Evidence,
  results: T[],
  about: About,
  fields: Fields<T>,
  sentence: (result: T, comparison: Comparison, verdict: Verdict) => string,
): Draft {
  return {
    claims: results.flatMap(({ comparison }) => comparison ?? []),
    write: (verdictOf) => ({
      findings: results.flatMap((it) =>
        it.comparison?.n ? sentence(it, it.comparison, verdictOf(it.comparison)) : [],
      ),
      tables: [
        table(evidence, results, about, {
          ...fields,
          p_adjusted: ({ comparison }) => comparison && verdictOf(comparison).adjusted,
        }),
      ],
    }),
  };
}

/** `SUBJECT was higher than AGAINST: 61.6% against 43.9% (…)`, if the verdict allows it. */
export function worded(
  subject: string,
  against: string,
  found: Comparison,
  verdict: Verdict,
): string {
  const levels = found.means.length === 2 ? `: ${found.means.map(percent).join(' against ')}` : '';
  return stated(verdict, {
    found: `${subject} was ${Number(found.difference) > 0 ? 'higher' : 'lower'} than ${against}${levels}`,
    notFound: `${subject} was not clearly higher or lower than ${against}${levels}`,
    figures: figuresOf(found, points),
  });
}

/** Shares with their intervals, all panels on the scale from none to all. */
export function sharesFigure(
  { source }: Evidence,
  shares: (Arm & { category: string; share: Mean })[],
  {
    category,
    value,
    ...about
  }: Record<'name' | 'title' | 'caption' | 'category' | 'value', string>,
): Figure {
  const rows = inFigureOrder(shares).map(({ place, category, share }) => ({
    ...place,
    category,
    value: share.mean,
    ...endsOf(share.interval),
  }));
  const spec = pointsWithIntervals(rows, {
    category,
    value,
    series: 'Condition',
    format: '.0%',
    domain: [0, 1],
  });
  return { ...about, caption: `${about.caption} ${source.credit}`, warnings: [], spec };
}
