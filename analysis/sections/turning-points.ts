import { greatest } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { FROM_ROUND } from '../../core/fork/treatment.js';
import type { Section } from '../../core/study/claim.js';
import type { Observation } from '../arms.js';
import { endsOf } from '../charts/estimate.js';
import { linesWithBands } from '../charts/lines-with-bands.js';
import { compare, figuresOf, levelOf, type Comparison, type Level } from '../compare.js';
import { groupCells } from '../groups.js';
import type { NamedMeasure } from '../measures.js';
import { stated } from '../verdicts.js';
import { capitalised, decimal } from '../wording.js';
import { besideAxes, fewOf, observed, type Evidence } from './evidence.js';
import { MOST_PANELS } from './layout.js';

const MOST_STATED = 8;

interface Point {
  round: number;
  /** What was to be expected as the round began. */
  level: Level;
  /** What was to be expected after it, less that. */
  change: Comparison;
}

function pointsOf(
  evidence: Evidence,
  cells: AnalysedCell[],
  measure: NamedMeasure,
  held: string,
): Point[] {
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
      const name = `what round ${round} did to the expected ${measure.label}${held}`;
      return { round, level: levelOf(before.observations), change: compare(name, after, before) };
    });
}

/** The expected headline from each round on, and how far each round moved it. */
export function turningPoints(evidence: Evidence): Section {
  const [measure] = evidence.measures;
  if (!measure) return {};

  const { groups, columns } = groupCells(evidence, { tested: [FROM_ROUND] });
  const courses = groups.map(({ cells, labels, name }) => {
    const held = groups.length > 1 ? ` with ${name}` : '';
    return { labels, name, held, points: pointsOf(evidence, cells, measure, held) };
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

  return {
    claims: all.map(({ change }) => change),
    write: (verdictOf) => ({
      findings: courses.slice(0, MOST_STATED).flatMap(({ points, held }) => {
        const clear = points.filter(({ change }) => verdictOf(change).holds);
        const size = ({ change }: Point): number => Math.abs(change.difference ?? 0);
        const largest = greatest(clear.length > 0 ? clear : points, size);
        if (!largest || largest.change.n === 0) return [];
        if (size(largest) === 0) return [`No round moved the expected ${measure.label}${held}.`];

        const { round, change } = largest;
        const [after, before] = change.means.map((value) => decimal(value));
        return stated(verdictOf(change), {
          found: capitalised(
            `of the rounds that clearly moved the expected ${measure.label}${held}, round ${round} moved it most: from ${before} to ${after}`,
          ),
          notFound: `No round clearly moved the expected ${measure.label}${held}; the largest step was in round ${round}`,
          figures: figuresOf(change),
        });
      }),
      tables: [
        {
          name: 'turning_points',
          title: `The expected ${measure.label} from each round on`,
          caption:
            'The mean is over branches that keep the rounds before and sample this round and all later ones anew, with a 95% interval. ' +
            'The change is what the round, as the parent played it, added to that: the next row’s mean, or at the end the parent’s own outcome, less this one. ' +
            'The adjusted p allows for every round.',
          warnings: fewOf(
            all.flatMap(({ change }) => change.caveats ?? []),
            3,
          ),
          headers: { interval: '95% CI' },
          ...besideAxes(
            {
              round: 'integer',
              n: 'integer',
              mean: 'number',
              low: 'number',
              high: 'number',
              change: 'number',
              p_adjusted: 'number',
            },
            columns,
            all.map(({ labels, round, level, change }) => ({
              labels,
              row: {
                round,
                n: level.n,
                mean: level.mean,
                ...endsOf(level.interval),
                change: change.difference,
                p_adjusted: verdictOf(change).adjusted,
              },
            })),
          ),
        },
      ],
      figures:
        courses.length > MOST_PANELS || drawn.every(({ value }) => value === null)
          ? []
          : [
              {
                name: 'turning_points_by_round',
                title: 'Where it was decided',
                caption: `The expected ${measure.label} as each round began, with 95% intervals. A step after a round is that round’s doing.`,
                warnings: [],
                spec: linesWithBands(drawn, {
                  x: 'Resampled from round',
                  value: `Expected ${measure.label}`,
                  independent: true,
                }),
              },
            ],
    }),
  };
}
