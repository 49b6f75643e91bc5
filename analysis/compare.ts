import { fsum, greatest, least, mean, sum } from 'd3-array';
import type { Claim } from '../core/study/claim.js';
import { isShare, spanning, type Range } from '../core/study/range.js';
import type { Columns, Row } from '../core/values/table.js';
import { counted } from '../core/values/text.js';
import { bisect } from '../stats/bisect.js';
import { FEWEST_CLUSTERS, type Interval } from '../stats/bootstrap.js';
import type { Total } from '../stats/mean-interval.js';
import { pairedInterval, pairedTest } from '../stats/paired-test.js';
import { difference } from '../stats/ties.js';
import {
  isBinary,
  isWhole,
  matchesOf,
  rangeOf,
  totalsOf,
  withoutCopies,
  type Arm,
  type Pair,
  type Term,
  type WholeMatch,
} from './arms.js';
import { levelInterval, within } from './level.js';
import { boundsOf } from './unseen/bounds.js';
import { interval, points, present, signed } from './wording.js';

/** A weighted sum of arms, taken within each item and seed. It is a claim as it stands. */
export interface Comparison extends Claim {
  /** Those in which every arm has a value. */
  pairs: Pair[];
  /** Their number, with copies counted once. */
  n: number;
  /** Pairs left out, as an arm has no value or no finished episode. */
  dropped: number;
  clusters: number;
  /** Of the pairs' differences, by cluster. */
  totals: ReadonlyMap<string, Total>;
  /** Each arm's mean over the pairs. */
  means: (number | null)[];
  difference: number | null;
  /** It allows for what was not seen. */
  interval(level?: number): Interval | null;
  /** How much further it reaches for that. */
  allowance: number;
  /** Every value is yes or no, and they are set against each other. */
  binary: boolean;
  /** The values are shares. */
  share: boolean;
  /** Writes a difference: in points if it is one of shares. */
  format(value: number | null): string;
}

/** One of several weighted sums that are pooled. */
export interface Stratum {
  arms: readonly Arm[];
  weights: readonly number[];
  /** What it counts for beside the others. Default: 1. */
  importance?: number;
}

export function isComparison(claim: Claim): claim is Comparison {
  return 'totals' in claim;
}

/** Whether something that was not seen differs clearly between the arms. */
export function isUneven({ doubt }: Claim): boolean {
  return Boolean(doubt?.isUneven);
}

/** Whether the difference is above 0. */
export function rose({ difference }: Comparison): boolean {
  return Number(difference) > 0;
}

function weighted({ values, weights }: Term, constant: number): number {
  const parts = [...weights.map((weight, arm) => weight * (values[arm] ?? 0)), -constant];
  return difference(fsum(parts.filter((it) => it > 0)), -fsum(parts.filter((it) => it < 0)));
}

/** Each stratum counts for its importance, however many of its pairs are left. */
function termsOf(strata: readonly Stratum[]): Term[] {
  const all = strata.map(({ arms, importance = 1, weights }) => {
    const matches = matchesOf(arms);
    const whole = matches.filter(isWhole).length;
    return { matches, weights, whole, importance: whole > 0 ? importance : 0 };
  });
  const perPair = sum(all, (it) => it.importance) / sum(all, (it) => it.whole);

  return all.flatMap(({ matches, weights, whole, importance }, stratum) => {
    const weight = whole > 0 && all.length > 1 ? importance / whole / perPair : 1;
    return matches.map((match) => ({ ...match, weight, weights, stratum }));
  });
}

/** Copies, and too few clusters. */
function thinnessOf(pairs: WholeMatch[]): { obstacle: string | undefined; caveats: string[] } {
  const distinct = withoutCopies(pairs).length;
  const clusters = new Set(pairs.map(({ cluster }) => cluster)).size;
  const cluster = pairs[0]?.observations[0]?.unit.clusteredBy ?? 'seed';
  const copied = distinct < pairs.length;

  const caveats = present(
    copied &&
      `Identical episodes count once: the ${counted(pairs.length, 'pair')} are copies of ${distinct}.`,
  );
  const plural = cluster === 'branch' ? 'branches' : `${cluster}s`;
  const kind = copied ? 'distinct ' : '';
  const few = counted(clusters, kind + cluster, kind + plural);
  const thin =
    clusters === 0
      ? 'no pair has every outcome'
      : `a test needs ${FEWEST_CLUSTERS} ${plural}, and this has ${few}`;
  return { obstacle: clusters < FEWEST_CLUSTERS ? thin : undefined, caveats };
}

/** The level at which an interval first leaves out 0. */
function pOfInterval(intervalAt: (level: number) => Interval | null): number {
  const leavesOut = (p: number): boolean => {
    const { low = 1, high = 1 } = intervalAt(1 - p) ?? {};
    return low > 0 || high < 0;
  };
  return bisect(leavesOut, 0, 1);
}

/**
 * The weighted mean of several weighted sums, as a main effect is of its contrasts. With `constant`,
 * each stratum is one arm, which is set against that.
 */
export function pooled(name: string, strata: readonly Stratum[], constant?: number): Comparison {
  const terms = termsOf(strata);
  const pairs = terms
    .filter(isWhole)
    .map((term): Pair => ({ ...term, difference: weighted(term, constant ?? 0) }));
  const totals = totalsOf(pairs, (pair) => pair.difference);
  const sums = [...totals.values()].map((total) => total.sum);

  const { arms = [], weights = [] } = strata[0] ?? {};
  const range = spanning(strata.flatMap((it) => it.arms.map(rangeOf)));
  const isPlain = strata.every((it) => it.weights.every((weight) => Math.abs(weight) === 1));
  const binary = pairs.length > 0 && isPlain && sum(weights) === 0 && isBinary(pairs, range);
  const share = isShare(range);

  // One arm without a constant holds differences that were taken elsewhere.
  const { doubt, caveats, below, above } =
    arms.length > 1 || constant !== undefined
      ? boundsOf({ terms, pairs, range, arms: arms.map((arm) => arm.name) })
      : { doubt: undefined, caveats: [], below: 0, above: 0 };

  function seen(level: number): Interval | null {
    if (constant === undefined) return pairedInterval([...totals.values()], { binary, level });

    const found = levelInterval(pairs, range, level);
    return found && { low: found.low - constant, high: found.high - constant };
  }
  const possible = range && spanning(strata.map((it) => reachOf(it.weights, range, constant)));
  const intervals = new Map<number, Interval | null>();
  function intervalAt(level = 0.95): Interval | null {
    if (!intervals.has(level)) {
      const found = doubt?.isUnbounded ? null : seen(level);
      intervals.set(
        level,
        found && within({ low: found.low - below, high: found.high + above }, possible),
      );
    }
    return intervals.get(level) ?? null;
  }

  // Sign flips take values to lie evenly about a constant, which skewed ones and shares do not.
  const flipped = pairedTest(sums);
  const p =
    flipped !== null && constant !== undefined ? Math.max(flipped, pOfInterval(seen)) : flipped;
  const meanOf = (total: number): number | null =>
    pairs.length === 0 ? null : total / sum(pairs, ({ weight }) => weight);
  const thin = thinnessOf(pairs);

  return {
    name,
    pairs,
    n: withoutCopies(pairs).length,
    dropped: terms.length - pairs.length,
    clusters: totals.size,
    totals,
    means: arms.map((_, arm) => meanOf(sum(pairs, (it) => it.weight * (it.values[arm] ?? 0)))),
    difference: meanOf(fsum(sums)),
    interval: intervalAt,
    allowance: Math.max(below, above),
    binary,
    share,
    format: share ? points : (value) => signed(value),
    p,
    scores: new Map(Array.from(totals, ([cluster, total]) => [cluster, total.sum])),
    obstacle: thin.obstacle,
    caveats: [...thin.caveats, ...caveats],
    doubt,
  };
}

/** What a weighted sum of values in this range can be. */
function reachOf(weights: readonly number[], [low, high]: Range, constant = 0): Range {
  const end = (up: number, down: number): number => sum(weights, (it) => it * (it > 0 ? up : down));
  return [end(low, high) - constant, end(high, low) - constant];
}

/**
 * Any linear contrast: `[1, -1, -1, 1]` is an interaction, centred budgets are a trend, and `[1]`
 * tests one arm's values against 0.
 */
export function contrast(
  name: string,
  arms: readonly Arm[],
  weights: readonly number[],
): Comparison {
  return pooled(name, [{ arms, weights }]);
}

/** `treated` minus `control`. */
export function compare(name: string, treated: Arm, control: Arm): Comparison {
  return contrast(name, [treated, control], [1, -1]);
}

/** What was not seen counts against a test with no direction as it does between the arms furthest apart. */
export function doubtsAcross(arms: readonly Arm[]): Pick<Claim, 'doubt' | 'caveats'> {
  const meanOf = ({ observations }: Arm): number | undefined =>
    mean(observations, ({ value }) => (value === null ? null : Number(value)));
  const [highest, lowest] = [greatest(arms, meanOf), least(arms, meanOf)];
  if (!highest || !lowest || highest === lowest) return {};

  const { doubt, caveats = [], pairs } = compare('', highest, lowest);
  return {
    doubt: doubt?.isUneven ? doubt : undefined,
    caveats: caveats.slice(thinnessOf(pairs).caveats.length),
  };
}

/** A claim from a test of your own, such as an omnibus one. It is given whole matches, without copies. */
export function testAcross(
  name: string,
  arms: readonly Arm[],
  test: (matches: WholeMatch[]) => number | null,
): Claim {
  const whole = matchesOf(arms).filter(isWhole);
  const p = test(withoutCopies(whole));
  const thin = thinnessOf(whole);
  const { doubt, caveats = [] } = doubtsAcross(arms);
  // Unlike sign flips, a test over many arms can reach 0.05 with few clusters.
  const obstacle = p === null ? thin.obstacle : undefined;
  return { name, p, obstacle, doubt, caveats: [...thin.caveats, ...caveats] };
}

export const COMPARISON_COLUMNS: Columns = {
  n: 'integer',
  difference: 'number',
  low: 'number',
  high: 'number',
  p: 'number',
  p_adjusted: 'number',
};

export function comparisonRow(comparison: Comparison, adjusted: number | null): Row {
  const { n, difference, p } = comparison;
  const { low = null, high = null } = comparison.interval() ?? {};
  return { n, difference, low, high, p, p_adjusted: adjusted };
}

/** `+12.5, 95% CI +3.1 to +21.9, 12 pairs`. */
export function figuresOf(
  comparison: Comparison,
  format = comparison.format,
  size = counted(comparison.n, 'pair'),
): string {
  const { difference, n, clusters } = comparison;
  const range = comparison.interval();
  const spread = range || clusters < 2 ? interval(range, format) : 'the same each time';
  return n === 0 ? '' : `${format(difference)}, ${spread}, ${size}`;
}
