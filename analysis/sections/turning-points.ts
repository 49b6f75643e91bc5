import { greatest } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { FROM_ROUND } from '../../core/fork/treatment.js';
import type { Section, VerdictOf } from '../../core/study/claim.js';
import type { Observation } from '../arms.js';
import { endsOf } from '../charts/estimate.js';
import { MOST_PANELS } from '../charts/first-panels.js';
import { linesWithBands } from '../charts/lines-with-bands.js';
import { combine, deferred } from '../combine.js';
import { compare, figuresOf, levelOf, type Comparison, type Level } from '../compare.js';
import { ADJUSTED, ends } from '../fields.js';
import { groupCells } from '../groups.js';
import type { NamedMeasure } from '../measures.js';
import { tableSection } from '../table.js';
import { stated } from '../verdicts.js';
import { decimal, fewOf } from '../wording.js';
import { besideAxes, observed, type Evidence } from './evidence.js';

const MOST_STATED = 8;

interface Point {
  round: number;
  /** What was to be expected as the round began. */
  level: Level;
  /** What was to be expected after it, less that. */
  claim: Comparison;
}

function pointsOf(evidence: Evidence, cells: AnalysedCell[], measure: NamedMeasure, expected: string): Point[] {
  const byRound = new Map(cells.map((cell) => [Number(cell.labels[FROM_ROUND]), cell]));
  const observedFrom = (round: number): Observation[] => {
    const cell = byRound.get(round);
    return cell ? observed(evidence, cell, measure) : [];
  };

  // Once a parent has ended, what is to be expected is what happened. So short ones never drop out.
  const expectedFrom = (round: number): Observation[] => [
    ...observedFrom(round),
    ...observedFrom(1).flatMap(({ unit }) => {
      const { parent } = unit.branch ?? {};
      if (!parent || parent.rounds >= round) return [];
      return [{ unit: { ...unit, original: parent.episode }, value: parent.outcome }];
    }),
  ];

  return [...byRound.keys()]
    .sort((a, b) => a - b)
    .map((round) => {
      const before = { name: `${FROM_ROUND}=${round}`, observations: expectedFrom(round) };
      const after = { name: `${FROM_ROUND}=${round + 1}`, observations: expectedFrom(round + 1) };
      const name = `what round ${round} did to ${expected}`;
      return { round, level: levelOf(before.observations), claim: compare(name, after, before) };
    });
}

/** `expected` is `the expected welfare with game=pgg`. */
function largestStep(points: Point[], expected: string, verdictOf: VerdictOf): string[] {
  const clear = points.filter(({ claim }) => verdictOf(claim).holds);
  const size = ({ claim }: Point): number => Math.abs(claim.difference ?? 0);
  const largest = greatest(clear.length > 0 ? clear : points, size);
  if (!largest || largest.claim.n === 0) return [];
  if (size(largest) === 0) return [`No round moved ${expected}.`];

  const { round, claim } = largest;
  const [after, before] = claim.means.map((value) => decimal(value));
  const sentence = stated(verdictOf(claim), {
    found: `Of the rounds that clearly moved ${expected}, round ${round} moved it most: from ${before} to ${after}`,
    notFound: `No round clearly moved ${expected}; the largest step was in round ${round}`,
    figures: figuresOf(claim),
  });
  return [sentence];
}

/** The expected headline from each round on, and how far each round moved it. */
export function turningPoints(evidence: Evidence): Section {
  const [measure] = evidence.measures;
  if (!measure) return {};

  const { groups } = groupCells(evidence, { tested: [FROM_ROUND] });
  const courses = groups.map(({ cells, labels, name }) => {
    const expected = `the expected ${measure.label}${groups.length > 1 ? ` with ${name}` : ''}`;
    return { labels, name, expected, points: pointsOf(evidence, cells, measure, expected) };
  });
  const all = courses.flatMap(({ points, ...course }) =>
    points.map((it) => ({ ...course, ...it })),
  );
  const drawn = all.map(({ name, round, level }) => ({
    x: round,
    value: level.mean,
    ...endsOf(level.interval),
    ...(courses.length > 1 && { panel: name }),
  }));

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
      ...ADJUSTED,
    }),
  });
  const figure = {
    name: 'turning_points_by_round',
    title: 'Where it was decided',
    caption: `The expected ${measure.label} as each round began, with 95% intervals. A step after a round is that round’s doing.`,
    warnings: [],
    spec: linesWithBands(drawn, {
      x: 'Resampled from round',
      value: `Expected ${measure.label}`,
      independent: true,
    }),
  };
  const told = deferred((verdictOf) => ({
    findings: courses.slice(0, MOST_STATED).flatMap((it) => largestStep(it.points, it.expected, verdictOf)),
    figures: courses.length > MOST_PANELS || drawn.every(({ value }) => value === null) ? [] : [figure],
  }));
  return combine([table, told]);
}
