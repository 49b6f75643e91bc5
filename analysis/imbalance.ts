import { flatGroup, greatestIndex, leastIndex, sum } from 'd3-array';
import type { Health, Tally } from '../core/study/unit.js';
import { FEWEST_CLUSTERS } from '../stats/bootstrap.js';
import { pairedTest } from '../stats/paired-test.js';
import { totalsOf, type Arm, type Match, type Observation } from './arms.js';
import { FAULT_WORDS, FAULTS, shareOf, type Fault } from './health.js';
import { listed, percent } from './wording.js';

/** Shares closer than this are too alike to explain a difference. */
const NARROWEST_GAP = 0.02;
/** A gap this wide counts even if chance could have made it. */
const WIDE_GAP = 0.1;

/** Something that went wrong more often in one arm than in another. */
export interface Imbalance {
  kind: Fault | 'missing';
  /** Where: `replies`, `last-round replies` or `outcomes`. */
  among: string;
  /** `60.0% in A, against 0.0% in B`. */
  gap: string;
}

export function healthIn(observation: Observation): Health {
  return observation.health ?? observation.unit.health;
}

interface Rate {
  ofArm(arm: number): number | null;
  /** Null where the match says nothing of that arm. */
  ofMatch(match: Match, arm: number): number | null;
  wideGap: number;
}

/** The shares of the two arms furthest apart, if the gap is wide or holds across the clusters. */
function gapIn(arms: readonly Arm[], matches: Match[], rate: Rate): string | undefined {
  const shares = arms.map((_, arm) => rate.ofArm(arm) ?? NaN);
  const [most = -1, least = -1] = [greatestIndex(shares), leastIndex(shares)];
  const gap = (shares[most] ?? 0) - (shares[least] ?? 0);
  if (!(gap > NARROWEST_GAP)) return undefined;

  if (gap < rate.wideGap) {
    const apart = (match: Match): number =>
      (rate.ofMatch(match, most) ?? NaN) - (rate.ofMatch(match, least) ?? NaN);
    const totals = [...totalsOf(matches, apart).values()].map((total) => total.sum);
    if (totals.length >= FEWEST_CLUSTERS && (pairedTest(totals) ?? 1) >= 0.05) return undefined;
  }
  return [most, least]
    .map((arm) => `${percent(shares[arm])} in ${arms[arm]?.name}`)
    .join(', against ');
}

/** The faults that differ between arms, over all replies or in the last round, and missing values. */
export function imbalancesIn(arms: readonly Arm[], matches: Match[]): Imbalance[] {
  const healths = arms.map(({ observations }) => observations.map(healthIn));

  const faults = FAULTS.flatMap((kind): Imbalance[] => {
    if (healths.every((all) => all.every((health) => health[kind] === 0))) return [];

    const gapOf = (part: (health: Health) => Tally, wideGap: number): string | undefined =>
      gapIn(arms, matches, {
        // Rule-based agents are asked nothing, so nothing goes wrong for them.
        ofArm: (arm) =>
          healths[arm]?.length ? (shareOf(kind, healths[arm].map(part)) ?? 0) : null,
        ofMatch({ observations }, arm) {
          const found = observations[arm];
          return found ? (shareOf(kind, [part(healthIn(found))]) ?? 0) : null;
        },
        wideGap,
      });

    // A fault that gathers in the last round is named there, as a share of all replies understates it.
    const all = healths.flat();
    const late = 2 * sum(all, ({ last }) => last[kind]) > sum(all, (health) => health[kind]);
    const early = all.some(({ questions, last }) => questions > last.questions);

    const overall = gapOf((health) => health, WIDE_GAP);
    const last = overall && !(late && early) ? undefined : gapOf(({ last }) => last, Infinity);
    const gap = last ?? overall;
    const among = last ? 'last-round replies' : 'replies';
    return gap ? [{ kind, among, gap }] : [];
  });

  const isMissing = ({ values }: Match, arm: number): number => Number(values[arm] === null);
  const gap = gapIn(arms, matches, {
    ofArm: (arm) => sum(matches, (match) => isMissing(match, arm)) / matches.length,
    ofMatch: isMissing,
    wideGap: WIDE_GAP,
  });
  return gap ? [...faults, { kind: 'missing', among: 'outcomes', gap }] : faults;
}

/** Whether none of a match's episodes had any of these faults. */
export function isFreeOf(imbalances: readonly Imbalance[], { observations }: Match): boolean {
  return imbalances.every(
    ({ kind }) => kind === 'missing' || observations.every((it) => !it || healthIn(it)[kind] === 0),
  );
}

/** `replies were re-asked and refused unevenly (60.0% in A, against 0.0% in B)`. */
export function described(imbalances: readonly Imbalance[]): string {
  const words = { ...FAULT_WORDS, missing: 'missing' };
  return listed(
    flatGroup(
      imbalances,
      (it) => it.among,
      (it) => it.gap,
    ).map(
      ([among, gap, alike]) =>
        `${among} were ${listed(alike.map(({ kind }) => words[kind]))} unevenly (${gap})`,
    ),
  );
}
