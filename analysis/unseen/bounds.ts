// Could what was not seen explain an effect? Every kind of fault is answered here, in one way: the
// test is made again on differences from which all that the faults could have added is taken away.
//
// What is alike in the arms is taken to do alike in them, and cancels. So only an excess counts:
//
//   lost pairs   For each pair that one arm lost in excess, one of the most favourable is dropped, as
//                in Lee's bounds. That holds whatever the lost values were, so it needs no range, and
//                they may have lain beyond all that was seen.
//   replies      The part of the differences that goes with the differences in a fault is taken
//                away. Stand-ins always get this, since a gap that chance explains can still be all
//                of an effect. An uneven fault also takes the most that its excess could be worth.
//
// Nothing cancels where stand-ins differ between the arms, or where one arm is set against a constant.
// There every stand-in and every failed episode is taken to be worth the most that it could.
import {
  deviation,
  extent,
  flatRollup,
  greatest,
  groups,
  max,
  mean,
  min,
  sort,
  sum,
} from 'd3-array';
import type { Doubt } from '../../core/study/claim.js';
import type { Range } from '../../core/study/range.js';
import { counted } from '../../core/values/text.js';
import { tTail } from '../../stats/distributions.js';
import { pairedTest } from '../../stats/paired-test.js';
import type { Test } from '../../stats/westfall-young.js';
import { isBinary, totalsOf, type Match, type Observation, type Pair, type Term } from '../arms.js';
import { capitalised, listed, percent } from '../wording.js';
import {
  changeFlaws,
  described,
  gapIn,
  healthIn,
  replyFlaws,
  scaleOf,
  type Flaw,
  type Gap,
} from './faults.js';

/** Where every arm loses more than this to failures, they may have lost opposite ends. */
const MANY = { share: 0.1, episodes: 3 };
/** How often chance may be taken for an uneven loss of episodes, and for any uneven fault of replies. */
const LEVELS = { lost: 0.1, replies: 0.025, unlike: 0.01 };
/** In one arm, more failures than this can move a mean with no range anywhere. */
const FEW_FAILED = 0.05;
/** Replies that were read in the end explain nothing if their shares are this close. */
const NARROWEST_GAP = 0.02;
const MOST_NAMED = 2;
const MEND = 'mend what failed, and play those episodes again';

export interface Compared {
  terms: Term[];
  pairs: Pair[];
  /** The names of the arms. */
  arms: string[];
  range: Range | undefined;
}

export interface Bounds {
  doubt?: Doubt;
  /** On what went wrong unevenly. */
  caveats: string[];
  /** How much further the interval reaches. */
  below: number;
  above: number;
}

/** Why a flaw counts, and whether that is to be said even of an effect that survives it. */
interface Cause {
  text: string;
  cure: string;
  isUneven: boolean;
}

type Value = Match & { difference: number };

function isFailed(observation: Observation | undefined): boolean {
  if (!observation) return true;

  const health = healthIn(observation);
  const asks = [...(health.asks?.values() ?? [health])];
  return observation.value === null && asks.some((it) => it.invalid >= Math.max(1, it.questions));
}

/** How many pairs count as lost in excess, if any do. */
function lostIn({ terms: all, arms }: Compared): { lost: number; cause: Cause } | undefined {
  const terms = all.filter(({ observations }) =>
    observations.every((it) => it ?? !observations.some((other) => other?.unit.unpaired)),
  );
  const gapped = terms.filter(({ values }) => values.includes(null));
  if (gapped.length === 0) return undefined;

  const failed = gapped.filter(({ observations }) => observations.some(isFailed));
  const flaw: Flaw = {
    kind: 'missing',
    what: 'outcomes were missing',
    cure: failed.length > 0 ? MEND : 'use a measure that every episode has',
    shareIn: ({ values }, arm) => Number(values[arm] === null),
    questionsIn: () => 1,
  };
  const oneSided = failed.filter(({ values }) => values.some((it) => it !== null));
  const fewest =
    min(arms, (_, arm) => sum(oneSided, (it) => Number(isFailed(it.observations[arm])))) ?? 0;
  if (fewest >= MANY.episodes && fewest > MANY.share * terms.length) {
    const text = `every arm lost many episodes (${oneSided.length} of ${terms.length} pairs lack one)`;
    return { lost: oneSided.length, cause: { text, cure: flaw.cure, isUneven: true } };
  }

  const gap = gapIn(terms, flaw);
  if (!gap.isUneven(LEVELS.lost)) return undefined;

  const cause = { text: described(flaw, terms, arms), cure: flaw.cure, isUneven: true };
  return { lost: gap.size * terms.length, cause };
}

/** How far one arm's mean could move each way, had its failed episodes lain at the ends of the range. */
function failedInOne({
  terms,
  pairs,
  range,
}: Compared): { down: number; up: number; cause: Cause } | undefined {
  const failed = sum(terms, ({ observations }) => Number(isFailed(observations[0])));
  if (failed === 0) return undefined;

  // Without a range, a few are taken to lie as far beyond what was seen as that is wide.
  const share = failed / (failed + pairs.length);
  const [low = 0, high = 0] = extent(pairs, ({ values }) => values[0]);
  const beyond = share > FEW_FAILED ? Infinity : high - low;
  const [least, most] = range ?? [low - beyond, high + beyond];
  const centre = mean(pairs, ({ values }) => values[0]) ?? 0;

  const text = `${failed} of ${counted(failed + pairs.length, 'episode')} failed`;
  const cause = { text, cure: MEND, isUneven: true };
  return { down: share * (centre - least), up: share * (most - centre), cause };
}

function slopeOf(ys: number[], xs: number[]): number {
  const centre = mean(xs) ?? 0;
  const squares = sum(xs, (x) => (x - centre) ** 2);
  if (squares <= 1e-18 * sum(xs, (x) => x ** 2)) return 0;
  return sum(xs, (x, at) => (x - centre) * (ys[at] ?? 0)) / squares;
}

function fitOf(ys: number[], xs: number[]): { slope: number; residuals: number[] } {
  const slope = slopeOf(ys, xs);
  return { slope, residuals: ys.map((y, at) => y - slope * (xs[at] ?? 0)) };
}

/**
 * How far the measure could move if a flaw touched every reply. In a mean of Q replies that is √Q
 * times as far as the episodes lie apart. It is unbounded if the flaw never varies within an arm.
 */
function spanOf(flaw: Flaw, { apart }: Gap, left: number[], { pairs, range }: Compared): number {
  const width = range ? range[1] - range[0] : Infinity;
  if (range && !isBinary(pairs, range)) return width;

  const placed = pairs.flatMap(({ stratum, values }) =>
    values.map((value, arm) => ({ arm: `${stratum} ${arm}`, value })),
  );
  const extents = flatRollup(
    placed,
    (own) => extent(own, ({ value }) => value),
    ({ arm }) => arm,
  );
  const spread = range ? width : (max(extents, ([, [low = 0, high = 0]]) => high - low) ?? 0);
  const questions = mean(pairs, (it) => max(it.observations, (of) => of && flaw.questionsIn(of)));

  const varying = deviation(apart) ?? 0;
  if (varying <= 1e-9 * (max(apart, Math.abs) ?? 0)) return Infinity;
  const slopeError = (deviation(left) ?? 0) / (varying * Math.sqrt(pairs.length));
  return Math.max(Math.sqrt(questions ?? 1) * spread, 2 * slopeError);
}

/** Where stand-ins are known to differ between the arms, or the differences clearly grow with them. */
function unlikeStandIns(
  flaw: Flaw,
  { apart }: Gap,
  left: number[],
  sign: number,
  compared: Compared,
): (Cause & { worth: number }) | undefined {
  const { pairs } = compared;
  const inAll = gapIn(
    pairs.map((it) => ({ ...it, weights: it.weights.map((weight) => Math.abs(weight) / 2) })),
    flaw,
  );
  // What goes with the gap between the arms' shares is not this.
  const shares = fitOf(inAll.apart, apart).residuals;
  const { slope, residuals } = fitOf(fitOf(left, apart).residuals, shares);
  const freedom = pairs.length - 3;
  const error = (deviation(residuals) ?? 0) / (deviation(shares) ?? 0) / Math.sqrt(freedom);
  const isRounding = Math.abs(slope) <= 1e-9 * (max(left, Math.abs) ?? 0);
  const grows =
    freedom > 0 && !isRounding && tTail((sign * slope) / error, freedom) < LEVELS.unlike;
  if (!flaw.isUnlike && !grows) return undefined;

  const share = percent(mean(pairs, (it) => mean(it.weights, (_, arm) => flaw.shareIn(it, arm))));
  return {
    text: `${flaw.what} (${share}), and their stand-ins ${flaw.isUnlike ? 'differ' : 'seem to differ'} between the arms`,
    cure: 'use the same stand-in in every cell, or none',
    isUneven: true,
    worth:
      Math.max(Math.abs(slope), spanOf(flaw, inAll, residuals, compared)) * (inAll.mean + inAll.se),
  };
}

/** The differences without what goes with the flaws, and the most that the uneven ones could add. */
function withoutFlaws(
  compared: Compared,
  sign: number,
): { left: number[]; most: number; causes: Cause[] } {
  const { pairs, arms } = compared;
  // A reply that was read in the end is the arm's own answer, with no other arm to differ from.
  const flaws = [...changeFlaws(pairs), ...replyFlaws(pairs)].filter(
    ({ kind }) => arms.length > 1 || kind === 'invalid',
  );

  let left = pairs.map(({ difference }) => difference);
  let most = 0;
  const found: (Cause & { kind: string; size: number })[] = [];

  for (const flaw of sort(flaws, ({ kind }) => -['invalid', 'changed'].indexOf(kind))) {
    const gap = gapIn(pairs, flaw);
    const unlike =
      arms.length > 1 && flaw.kind === 'invalid' && unlikeStandIns(flaw, gap, left, sign, compared);
    if (unlike) {
      most = Math.max(most, unlike.worth);
      found.push({ ...unlike, kind: 'unlike', size: unlike.worth });
    }

    const isSeen = flaw.kind !== 'invalid' && flaw.kind !== 'changed';
    const isUneven =
      (!isSeen || gap.size > NARROWEST_GAP) && gap.isUneven(LEVELS.replies / flaws.length);
    if (!isUneven && flaw.kind !== 'invalid') continue;

    const { slope, residuals } = fitOf(left, gap.apart);
    const explains = sign * slope * gap.mean > 0;
    if (explains) left = residuals;
    // Several flaws mostly touch the same replies, so their shares are not added up.
    if (isUneven)
      most = Math.max(most, spanOf(flaw, gap, left, compared) * (Math.abs(gap.mean) + gap.se));
    if (explains || isUneven)
      found.push({ ...flaw, text: described(flaw, pairs, arms), size: gap.size, isUneven });
  }

  // Of each kind, the widest gap is named. A reply that was invalid was also re-asked.
  const hasInvalid = found.some(({ kind, isUneven }) => kind === 'invalid' && isUneven);
  const named = found.filter(({ kind }) => kind !== 'reasked' || !hasInvalid);
  const causes = groups(named, ({ kind }) => kind).flatMap(
    ([, own]) =>
      greatest(own, ({ size, isUneven }) => Number(isUneven) + Math.round(1e6 * size) / 1e6) ?? [],
  );
  return { left, most, causes };
}

function meanOf(values: readonly Value[]): number {
  return sum(values, (it) => it.weight * it.difference) / sum(values, (it) => it.weight);
}

/** For an effect of this sign. */
function testOf(values: Value[], sign: number): Test {
  if (sign * meanOf(values) <= 0) return { p: 1, scores: new Map() };

  const totals = totalsOf(values, ({ difference }) => difference);
  const scores = new Map(Array.from(totals, ([cluster, total]) => [cluster, total.sum]));
  return { p: pairedTest([...scores.values()]) ?? 1, scores };
}

export function boundsOf(compared: Compared): Bounds {
  const { pairs, range } = compared;
  const none = { caveats: [], below: 0, above: 0 };
  if (pairs.length === 0) return none;

  const observed = meanOf(pairs);
  const sign = observed < 0 ? -1 : 1;
  const isOne = compared.arms.length === 1;
  const { lost = 0, cause } = (isOne ? undefined : lostIn(compared)) ?? {};
  const { down = 0, up = 0, cause: failure } = (isOne ? failedInOne(compared) : undefined) ?? {};
  const { left, most: flawed, causes: others } = withoutFlaws(compared, sign);
  const most = flawed + (sign > 0 ? down : up);
  const causes = [cause ?? [], failure ?? [], others].flat();
  if (causes.length === 0) return none;

  // What rounding leaves of an exact fit must not pass for an effect.
  const rounding = 1e-9 * (max(pairs, (it) => Math.abs(it.difference)) ?? 0);
  const adjusted = pairs.map((pair, at): Value => {
    const difference = left[at] ?? 0;
    return { ...pair, difference: Math.abs(difference) <= rounding ? 0 : difference };
  });
  const favourable = sort(adjusted, (it) => -sign * it.weight * it.difference);

  // The excess is itself uncertain, which the pairs that are left do not show.
  const trimmed = Math.round(lost + Math.sqrt(lost) / 2);
  const width = range ? (range[1] - range[0]) * (max(pairs, scaleOf) ?? 1) : Infinity;
  const isUnbounded = trimmed >= pairs.length || most >= width;

  const uneven = causes.filter(({ isUneven }) => isUneven);
  const named = (uneven.length > 0 ? uneven : causes).slice(0, MOST_NAMED);
  const text = listed(named.map((it) => it.text));
  const reason = `${text}, which could explain a difference; to settle it, ${named[0]?.cure}`;
  const allowance = isUnbounded ? 'no test can allow' : 'the test and interval allow';
  const caveats = uneven.length > 0 ? [`${capitalised(text)}; ${allowance} for that.`] : [];
  if (isUnbounded) {
    const doubt = { p: null, reason, isUneven: true, isUnbounded };
    return { doubt, caveats, below: Infinity, above: Infinity };
  }

  const kept = favourable.slice(trimmed);
  const ends = [kept, favourable.slice(0, pairs.length - trimmed)].map(meanOf);
  const lessened = (values: Value[], by: number): Test =>
    testOf(
      values.map((it) => ({ ...it, difference: it.difference - by })),
      sign,
    );

  // Those that are kept vary too little, so all are also tested, moved as far as dropping moves them.
  const moved = lessened(adjusted, sign * most + meanOf(adjusted) - meanOf(kept));
  const test = {
    ...moved,
    p: Math.max(moved.p ?? 1, (trimmed > 0 && lessened(kept, sign * most).p) || 0),
  };

  return {
    doubt: { ...test, reason, isUneven: uneven.length > 0 },
    caveats,
    below: flawed + down + observed - Math.min(observed, ...ends),
    above: flawed + up + Math.max(observed, ...ends) - observed,
  };
}
