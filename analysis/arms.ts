import { group, max, range, rollup, sum } from 'd3-array';
import type { Measure } from '../core/study/analysis.js';
import { isShare, SHARE, type Range } from '../core/study/range.js';
import type { Health, Unit } from '../core/study/unit.js';
import type { Total } from '../stats/mean-interval.js';

/** One value of one episode. */
export interface Observation {
  unit: Unit;
  /** Null is missing. */
  value: number | boolean | null;
  /** Tells several values of one episode apart, such as its seats. Only like keys are paired. */
  key?: string | number;
  /** Of the replies on which the value rests, where those are not all of the episode's. */
  health?: Health;
  standInFor?: Measure['standInFor'];
}

/** One side of a comparison: usually a cell. */
export interface Arm<O extends Observation = Observation> {
  name: string;
  observations: readonly O[];
  /** The least and the most that a value can be. Booleans need none. */
  range?: Range | undefined;
  /** Its episodes that failed, and so gave no observation. */
  failed?: number;
}

/** Counterparts under one item and seed, one from each arm. */
export interface Match {
  cluster: string;
  /** Equal for matches that are copies of each other in every arm. */
  original: string;
  /** Undefined where an arm has no such episode. */
  observations: (Observation | undefined)[];
  /** Null where an arm has no value. */
  values: (number | null)[];
  /** What it counts for in a mean. It is 1 on average. */
  weight: number;
}

export type WholeMatch = Match & { values: number[] };

/** A match in a weighted sum of its arms. */
export interface Term extends Match {
  /** One for each arm. */
  weights: readonly number[];
  /** Which of several pooled sums it is in. */
  stratum: number;
}

/** A term in which every arm has a value. */
export type Pair = Term & WholeMatch & { difference: number };

export function isWhole<M extends Match>(match: M): match is M & WholeMatch {
  return !match.values.includes(null);
}

/** Every item and seed that any arm played. Copies under other seeds join their original's cluster. */
export function matchesOf(arms: readonly Arm[]): Match[] {
  const placed = arms.flatMap((arm, place) => arm.observations.map((it) => ({ place, it })));
  const clusters = new Map<string, string>();

  const matches = Array.from(
    group(placed, ({ it }) => `${it.key ?? ''}\n${it.unit.pair}`).values(),
    (found) => {
      const observations = arms.map((_, at) => found.find(({ place }) => place === at)?.it);
      const episodes = observations.map((it) => it?.unit.original).join();
      const cluster = clusters.get(episodes) ?? found[0]?.it.unit.cluster ?? '';
      clusters.set(episodes, cluster);

      const values = observations.map((it) => (it && it.value !== null ? Number(it.value) : null));
      const original = `${episodes} ${found[0]?.it.key ?? ''}`;
      return { cluster, original, observations, values, weight: 1 };
    },
  );

  const played = max(arms, ({ observations, failed = 0 }) => observations.length + failed) ?? 0;
  const failedInAll = range(matches.length, played).map((at): Match => {
    const [observations, values] = [arms.map(() => undefined), arms.map(() => null)];
    return { cluster: `failed ${at}`, original: `failed ${at}`, observations, values, weight: 1 };
  });
  return [...matches, ...failedInAll];
}

/** The first of each set of copies. */
export function withoutCopies<M extends Match>(matches: readonly M[]): M[] {
  const seen = new Set<string>();
  return matches.filter(({ original }) => !seen.has(original) && seen.add(original));
}

export function totalsOf<M extends Match>(
  matches: readonly M[],
  valueOf: (match: M) => number,
): Map<string, Total> {
  return rollup(
    matches,
    (own) => ({
      sum: sum(own, (it) => it.weight * valueOf(it)),
      count: sum(own, (it) => it.weight),
    }),
    ({ cluster }) => cluster,
  );
}

export function rangeOf({ range, observations }: Arm): Range | undefined {
  const known = observations.filter(({ value }) => value !== null);
  const isYesOrNo = known.length > 0 && known.every(({ value }) => typeof value === 'boolean');
  return range ?? (isYesOrNo ? SHARE : undefined);
}

/** Whether each value is a yes or a no. Zeros and ones of another range are numbers like any other. */
export function isBinary(matches: readonly WholeMatch[], range: Range | undefined): boolean {
  return isShare(range) && matches.every(({ values }) => values.every(Number.isInteger));
}
