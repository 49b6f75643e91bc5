import { greatest, groups, mean, pairs, sort, variance } from 'd3-array';
import type { AnalysedCell } from '../../core/cells/cell.js';
import { FROM_ROUND } from '../../core/fork/treatment.js';
import type { VerdictOf } from '../../core/study/claim.js';
import type { Range } from '../../core/study/range.js';
import { fallingFit } from '../../stats/falling-fit.js';
import type { Arm, Observation } from '../arms.js';
import { lineFigure, withInterval } from '../charts/figure.js';
import { MOST_PANELS } from '../charts/first-panels.js';
import type { Part } from '../combine.js';
import { compare, figuresOf, rose, type Comparison } from '../compare.js';
import { adjustedP, ends, type Result } from '../fields.js';
import { groupCells, type Group } from '../groups.js';
import { levelOf, type Level } from '../level.js';
import { tableSection } from '../table.js';
import { stated } from '../verdicts.js';
import { decimal, fewOf, listed, percent, present } from '../wording.js';
import { besideAxes, type Evidence } from './evidence.js';

const MOST_STATED = 8;

interface Point extends Result {
  round: number;
  /** What was to be expected as the round began. */
  level: Level;
  /** What was to be expected after it, less that. */
  change: number | null;
  /** Of the variance that is open as round 1 begins, the part that this round settles. */
  share: number | null;
  /** With one parent it tests the change, and with several the fall in the variance. */
  claim: Comparison;
  isOfOneParent: boolean;
}

/** Each observation with the variance among its parent's branches. The parent is one more draw like them. */
function variancesOf(observations: Observation[]): Observation[] {
  return groups(observations, ({ unit }) => unit.branch?.parent.episode).flatMap(([, own]) => {
    const drawn = [own[0]?.unit.branch?.parent.outcome ?? null, ...own.map(({ value }) => value)];
    const open = variance(drawn.filter((value) => value !== null).map(Number)) ?? null;
    return own.map((it) => ({ ...it, value: it.value === null ? null : open }));
  });
}

/** A variance can only fall as more is fixed, so a rise is taken for noise. `open` ends after the last round. */
function sharesOf(open: (number | undefined)[]): (number | null)[] {
  const known = open.filter((value) => value !== undefined);
  const fitted = known.length === open.length ? fallingFit(known) : [];
  const [whole = 0] = fitted;
  return pairs(fitted, (before, after) => (whole > 0 ? (before - after) / whole : null));
}

/** `outcome` is `welfare with game=pgg`. */
function pointsOf(
  { cells, labels }: Group,
  observed: (cell: AnalysedCell) => Observation[],
  outcome: string,
  range: Range | undefined,
): Point[] {
  const byRound = new Map(cells.map((cell) => [Number(cell.labels[FROM_ROUND]), observed(cell)]));
  const fromStart = byRound.get(1) ?? [];
  const isOfOneParent = fromStart.every(({ unit }) => unit.clusteredBy === 'branch');

  // Once a parent has ended, what is to be expected is what happened. So short ones never drop out.
  const drawnFrom = (round: number): { outcomes: Arm; open: Arm } => {
    const ended = fromStart.flatMap(({ unit }) => {
      const { parent } = unit.branch ?? {};
      if (!parent || parent.rounds >= round) return [];
      return [{ unit: { ...unit, original: parent.episode }, value: parent.outcome }];
    });
    const [name, observations] = [
      `${FROM_ROUND}=${round}`,
      [...(byRound.get(round) ?? []), ...ended],
    ];
    return {
      outcomes: { name, observations, range },
      open: { name, observations: variancesOf(observations) },
    };
  };

  const rounds = sort(byRound.keys());
  const starts = [...rounds, rounds.length + 1].map(drawnFrom);
  const shares = sharesOf(
    starts.map(({ open }) =>
      mean(open.observations, ({ value }) => (value === null ? null : Number(value))),
    ),
  );

  return pairs(starts).map(([before, after], at) => {
    const round = at + 1;
    const moved = compare(
      `what round ${round} did to the expected ${outcome}`,
      after.outcomes,
      before.outcomes,
    );
    // Over several parents the changes have a mean of 0, however much a round decides.
    const claim = isOfOneParent
      ? moved
      : compare(`how much round ${round} settled of ${outcome}`, before.open, after.open);

    const level = levelOf(before.outcomes.observations, range);
    return {
      labels,
      round,
      level,
      change: moved.difference,
      share: shares[at] ?? null,
      claim,
      isOfOneParent,
    };
  });
}

function largestStep(points: Point[], outcome: string, verdictOf: VerdictOf): string | [] {
  const expected = `the expected ${outcome}`;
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

function largestShare(points: Point[], outcome: string, verdictOf: VerdictOf): string | [] {
  if (points.some(({ claim }) => claim.n === 0)) return [];

  const largest = greatest(
    points.filter(({ claim }) => rose(claim)),
    ({ share }) => share ?? 0,
  );
  if (!largest?.share)
    return `No round settled any of ${outcome}, as no parent’s branches differ in it.`;

  const { round, share, claim } = largest;
  const [before, after] = claim.means.map((value) => decimal(value));
  const part = `an estimated ${percent(share)} of its variance`;
  const onLargest = stated(verdictOf(claim), {
    found: `By estimate, round ${round} settled the most of ${outcome}: ${percent(share)} of its variance`,
    notFound: `The round that settled the most of ${outcome} may be round ${round}, with ${part}, but it did not clearly settle any`,
    figures: `the variance among branches went from ${before} to ${after}`,
  });

  // Where several rounds settle as much, luck alone makes one of them the largest.
  const others = points
    .filter((it) => it !== largest && rose(it.claim) && verdictOf(it.claim).holds)
    .map((it) => `${it.round}`);
  const rounds = `${others.length > 1 ? 'Rounds' : 'Round'} ${listed(others)}`;
  return present(
    onLargest,
    others.length > 0 &&
      `${rounds} clearly settled some, and the order of the shares is not tested.`,
  ).join(' ');
}

/** The expected headline from each round on, and how far each round moved it. */
export function turningPoints(evidence: Evidence): Part {
  const [measure] = evidence.measures;
  if (!measure) return {};

  const { groups: settings } = groupCells(evidence, { tested: [FROM_ROUND] });
  const courses = settings.map((group) => {
    const outcome = `${measure.label}${settings.length > 1 ? ` with ${group.name}` : ''}`;
    const points = pointsOf(
      group,
      (cell) => evidence.observed(cell, measure),
      outcome,
      measure.range,
    );
    return { place: settings.length > 1 && { panel: group.name }, outcome, points };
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
      'The share is the part of the outcome’s variance among a parent’s branches that the round settles. ' +
      'The adjusted p allows for every round. It is that of the share, or with one parent that of the change.',
    warnings: fewOf(caveats, 3),
    headers: { interval: '95% CI' },
    fields: besideAxes(evidence, all, 0, {
      round: ['integer', ({ round }) => round],
      n: ['integer', ({ level }) => level.n],
      mean: ({ level }) => level.mean,
      ...ends(({ level }: Point) => level.interval),
      change: ({ change }) => change,
      share: ({ share }) => share,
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
    courses.slice(0, MOST_STATED).flatMap(({ points, outcome }) => {
      const sentenceOn = points[0]?.isOfOneParent ? largestStep : largestShare;
      return sentenceOn(points, outcome, verdictOf);
    });
  return [table, figure, (verdictOf) => ({ findings: findingsUnder(verdictOf) })];
}
