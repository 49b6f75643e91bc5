import { greatest, sort } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { FROM_ROUND } from '../../core/fork/treatment.js';
import type { VerdictOf } from '../../core/study/claim.js';
import type { Range } from '../../core/study/range.js';
import type { Arm, Observation } from '../arms.js';
import { lineFigure, withInterval } from '../charts/figure.js';
import { MOST_PANELS } from '../charts/first-panels.js';
import type { Part } from '../combine.js';
import { compare, figuresOf, type Comparison } from '../compare.js';
import { adjustedP, ends, type Result } from '../fields.js';
import { groupCells, type Group } from '../groups.js';
import { levelOf, type Level } from '../level.js';
import { tableSection } from '../table.js';
import { stated } from '../verdicts.js';
import { decimal, fewOf } from '../wording.js';
import { besideAxes, type Evidence } from './evidence.js';

const MOST_STATED = 8;

interface Point extends Result {
  round: number;
  /** What was to be expected as the round began. */
  level: Level;
  /** What was to be expected after it, less that. */
  claim: Comparison;
}

/** `expected` is `the expected welfare with game=pgg`. */
function pointsOf(
  { cells, labels }: Group,
  observed: (cell: AnalysedCell) => Observation[],
  expected: string,
  range: Range | undefined,
): Point[] {
  const byRound = new Map(cells.map((cell) => [Number(cell.labels[FROM_ROUND]), observed(cell)]));

  // Once a parent has ended, what is to be expected is what happened. So short ones never drop out.
  const expectedFrom = (round: number): Arm => {
    const ended = (byRound.get(1) ?? []).flatMap(({ unit }) => {
      const { parent } = unit.branch ?? {};
      if (!parent || parent.rounds >= round) return [];
      return [{ unit: { ...unit, original: parent.episode }, value: parent.outcome }];
    });
    const observations = [...(byRound.get(round) ?? []), ...ended];
    return { name: `${FROM_ROUND}=${round}`, observations, range };
  };

  return sort(byRound.keys()).map((round) => {
    const [before, after] = [expectedFrom(round), expectedFrom(round + 1)];
    const claim = compare(`what round ${round} did to ${expected}`, after, before);
    return { labels, round, level: levelOf(before.observations, range), claim };
  });
}

function largestStep(points: Point[], expected: string, verdictOf: VerdictOf): string | [] {
  const clear = points.filter(({ claim }) => verdictOf(claim).holds);
  const size = ({ claim }: Point): number => Math.abs(claim.difference ?? 0);
  const largest = greatest(clear.length > 0 ? clear : points, size);
  if (!largest || largest.claim.n === 0) return [];
  if (size(largest) === 0) return `No round moved ${expected}.`;

  const { round, claim } = largest;
  const [after, before] = claim.means.map((value) => decimal(value));
  return stated(verdictOf(claim), {
    found: `Of the rounds that clearly moved ${expected}, round ${round} moved it most: from ${before} to ${after}`,
    notFound: `No round clearly moved ${expected}; the largest step was in round ${round}`,
    figures: figuresOf(claim),
  });
}

/** The expected headline from each round on, and how far each round moved it. */
export function turningPoints(evidence: Evidence): Part {
  const [measure] = evidence.measures;
  if (!measure) return {};

  const { groups } = groupCells(evidence, { tested: [FROM_ROUND] });
  const courses = groups.map((group) => {
    const expected = `the expected ${measure.label}${groups.length > 1 ? ` with ${group.name}` : ''}`;
    const points = pointsOf(
      group,
      (cell) => evidence.observed(cell, measure),
      expected,
      measure.range,
    );
    return { place: groups.length > 1 && { panel: group.name }, expected, points };
  });
  const all = courses.flatMap(({ points }) => points);
  const drawn = courses.flatMap(({ place, points }) =>
    points.map(({ round, level }) => ({ ...place, x: round, ...withInterval(level) })),
  );

  const caveats = all.flatMap(({ claim }) => claim.caveats ?? []);
  const table = tableSection(all, {
    name: 'turning_points',
    title: `The expected ${measure.label} from each round on`,
    caption:
      'The mean is over branches that keep the rounds before and sample this round and all later ones anew, with a 95% interval. ' +
      'The change is what the round, as the parent played it, added to that: the next row’s mean, or at the end the parent’s own outcome, less this one. ' +
      'The adjusted p allows for every round.',
    warnings: fewOf(caveats, 3),
    headers: { interval: '95% CI' },
    fields: besideAxes(evidence, all, 0, {
      round: ['integer', ({ round }) => round],
      n: ['integer', ({ level }) => level.n],
      mean: ({ level }) => level.mean,
      ...ends(({ level }: Point) => level.interval),
      change: ({ claim }) => claim.difference,
      p_adjusted: adjustedP,
    }),
  });
  const isDrawn = courses.length <= MOST_PANELS && drawn.some(({ value }) => value !== null);
  const figure = lineFigure(isDrawn ? drawn : [], {
    name: 'turning_points_by_round',
    title: 'Where it was decided',
    caption: `The expected ${measure.label} as each round began, with 95% intervals. A step after a round is that round’s doing.`,
    x: 'Resampled from round',
    value: `Expected ${measure.label}`,
    independent: true,
  });
  const findingsUnder = (verdictOf: VerdictOf): string[] =>
    courses.slice(0, MOST_STATED).flatMap((it) => largestStep(it.points, it.expected, verdictOf));
  return [table, figure, (verdictOf) => ({ findings: findingsUnder(verdictOf) })];
}
