import { fsum, mean, quantile, sum } from 'd3-array';
import type { Claim } from '../core/study/claim.js';
import type { Columns, Row } from '../core/values/table.js';
import { counted } from '../core/values/text.js';
import { FEWEST_CLUSTERS, type Interval } from '../stats/bootstrap.js';
import { meanInterval, shareInterval, type Total } from '../stats/mean-interval.js';
import { pairedInterval, pairedTest } from '../stats/paired-test.js';
import { difference } from '../stats/ties.js';
import { ALPHA } from './alpha.js';
import {
  isBinary,
  isWhole,
  matchesOf,
  totalsOf,
  withoutCopies,
  type Arm,
  type Match,
  type Observation,
  type WholeMatch,
} from './arms.js';
import { described, imbalancesIn, isFreeOf } from './imbalance.js';
import { capitalised, interval, points, present, pValue, signed } from './wording.js';

/** The share of matches that a test with no direction may lose to unevenly missing outcomes. */
const MOST_DROPPED = 0.2;

/** A weighted sum of arms, taken within each item and seed. It is a claim as it stands. */
export interface Comparison extends Claim {
  /** The pairs in which every arm has a value. */
  pairs: WholeMatch[];
  /** Their number, with copies counted once. */
  n: number;
  /** Pairs left out, as an arm has no value or no finished episode. */
  dropped: number;
  clusters: number;
  /** Of the pairs' differences, by cluster. */
  totals: ReadonlyMap<string, Total>;
  differenceIn(pair: WholeMatch): number;
  /** Each arm's mean over the pairs. */
  means: (number | null)[];
  difference: number | null;
  interval(level?: number): Interval | null;
  /** Every value is yes or no. */
  binary: boolean;
  /** Writes a difference: in points if `binary`. */
  format(value: number | null): string;
}

export function isComparison(claim: Claim): claim is Comparison {
  return 'differenceIn' in claim;
}

/** Whether the difference is above 0. */
export function rose({ difference }: Comparison): boolean {
  return Number(difference) > 0;
}

type Effect = Pick<
  Comparison,
  'difference' | 'differenceIn' | 'totals' | 'p' | 'scores' | 'interval'
>;

function weighted(values: readonly number[], weights: readonly number[]): number {
  const terms = weights.map((weight, arm) => weight * (values[arm] ?? 0));
  return difference(fsum(terms.filter((it) => it > 0)), -fsum(terms.filter((it) => it < 0)));
}

function effectOf(pairs: WholeMatch[], weights: readonly number[], binary: boolean): Effect {
  const differenceIn = ({ values }: WholeMatch): number => weighted(values, weights);
  const totals = totalsOf(pairs, differenceIn);
  const sums = [...totals.values()].map((total) => total.sum);
  const intervals = new Map<number, Interval | null>();
  const widest = binary ? sum(weights, Math.abs) / 2 : Infinity;
  const bounded = (range: Interval | null): Interval | null =>
    range && { low: Math.max(-widest, range.low), high: Math.min(widest, range.high) };

  return {
    difference: pairs.length === 0 ? null : fsum(sums) / pairs.length,
    differenceIn,
    totals,
    p: pairedTest(sums),
    scores: new Map([...totals].map(([cluster, total]) => [cluster, total.sum])),
    interval(level = 0.95) {
      if (!intervals.has(level))
        intervals.set(level, bounded(pairedInterval([...totals.values()], { binary, level })));
      return intervals.get(level) ?? null;
    },
  };
}

/** What is left of a claim on fewer pairs, and whether that bears it out. */
type Retest = (healthy: WholeMatch[]) => { figures: string; agrees: boolean };

/** Copies, too few clusters, and faults that differ between the arms. */
function doubtsAbout(
  arms: readonly Arm[],
  matches: Match[],
  retest: Retest,
  survivesMissing: () => boolean,
): Pick<Claim, 'obstacle' | 'caveats' | 'unhealthy'> {
  const pairs = matches.filter(isWhole);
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
  const obstacle = clusters < FEWEST_CLUSTERS ? thin : undefined;

  const imbalances = imbalancesIn(arms, matches);
  if (imbalances.length === 0) return { obstacle, caveats };

  const healthy = pairs.filter((pair) => isFreeOf(imbalances, pair));
  const left = healthy.length > 0 ? retest(healthy) : undefined;
  const remains = left
    ? `${counted(withoutCopies(healthy).length, 'pair remains', 'pairs remain')} (${left.figures})`
    : 'no pair remains';
  const missing = imbalances.some(({ kind }) => kind === 'missing');
  const faulty = imbalances.some(({ kind }) => kind !== 'missing');

  caveats.push(`${capitalised(described(imbalances))}; without those episodes, ${remains}.`);
  const unhealthy = (faulty && !left?.agrees) || (missing && !survivesMissing());
  return { obstacle, caveats, unhealthy };
}

/** The difference if every missing value told against `sign`: as no or yes, or else as a decile. */
function worstCase(matches: Match[], weights: readonly number[], sign: number): number {
  const seen = matches.flatMap(({ values }) => values);
  const tail = isBinary(matches.filter(isWhole)) ? 0 : 0.1;
  const [lowest = 0, highest = 0] = [quantile(seen, tail), quantile(seen, 1 - tail)];
  const filled = ({ values }: Match): number[] =>
    values.map((value, arm) => value ?? (sign * (weights[arm] ?? 0) > 0 ? lowest : highest));
  return sum(matches, (match) => weighted(filled(match), weights));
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
  const matches = matchesOf(arms);
  const pairs = matches.filter(isWhole);
  const binary =
    pairs.length > 0 &&
    arms.length > 1 &&
    isBinary(pairs) &&
    sum(weights) === 0 &&
    weights.every((it) => Math.abs(it) === 1);
  const format: Comparison['format'] = binary ? points : (value) => signed(value);
  const effect = effectOf(pairs, weights, binary);
  const sign = Math.sign(effect.difference ?? 0);

  const retest: Retest = (healthy) => {
    const left = effectOf(healthy, weights, binary);
    return {
      figures: `${format(left.difference)}, ${interval(left.interval(), format)}, ${pValue(left.p)}`,
      agrees: (left.p ?? 1) < ALPHA && Math.sign(left.difference ?? 0) === sign,
    };
  };

  return {
    name,
    pairs,
    n: withoutCopies(pairs).length,
    dropped: matches.length - pairs.length,
    clusters: effect.scores?.size ?? 0,
    means: arms.map((_, arm) => mean(pairs, ({ values }) => values[arm]) ?? null),
    binary,
    format,
    ...effect,
    ...doubtsAbout(arms, matches, retest, () => sign * worstCase(matches, weights, sign) > 0),
  };
}

/** `treated` minus `control`. */
export function compare(name: string, treated: Arm, control: Arm): Comparison {
  return contrast(name, [treated, control], [1, -1]);
}

/** A claim from a test of your own, such as an omnibus one. It is given whole matches, without copies. */
export function testAcross(
  name: string,
  arms: readonly Arm[],
  test: (matches: WholeMatch[]) => number | null,
): Claim {
  const matches = matchesOf(arms);
  const retest: Retest = (healthy) => {
    const p = test(withoutCopies(healthy));
    return { figures: pValue(p), agrees: (p ?? 1) < ALPHA };
  };
  const whole = matches.filter(isWhole);
  const p = test(withoutCopies(whole));
  const mostlyWhole = (): boolean => whole.length >= (1 - MOST_DROPPED) * matches.length;
  const { obstacle, ...doubts } = doubtsAbout(arms, matches, retest, mostlyWhole);
  // Unlike sign flips, a test over many arms can reach 0.05 with few clusters.
  return { name, p, obstacle: p === null ? obstacle : undefined, ...doubts };
}

export interface Level {
  /** Values, with copies counted once. */
  n: number;
  missing: number;
  mean: number | null;
  interval: Interval | null;
  binary: boolean;
}

/** The mean of one arm, with a 95% interval over its clusters. */
export function levelOf(observations: readonly Observation[]): Level {
  const matches = matchesOf([{ name: '', observations }]);
  const known = matches.filter(isWhole);
  const totals = [...totalsOf(known, ({ values }) => values[0] ?? 0).values()];
  const binary = isBinary(known);

  return {
    n: withoutCopies(known).length,
    missing: matches.length - known.length,
    mean: known.length === 0 ? null : fsum(totals, (total) => total.sum) / known.length,
    interval: binary ? shareInterval(totals) : meanInterval(totals),
    binary,
  };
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
export function figuresOf(comparison: Comparison, format = comparison.format): string {
  const { difference, n, clusters } = comparison;
  const range = comparison.interval();
  const spread = range || clusters < 2 ? interval(range, format) : 'the same in every pair';
  return n === 0 ? '' : `${format(difference)}, ${spread}, ${counted(n, 'pair')}`;
}
