import type { Claim, Verdict, VerdictOf } from '../core/study/claim.js';
import type { Stopping } from '../core/sweep/stop.js';
import { counted } from '../core/values/text.js';
import { westfallYoung } from '../stats/westfall-young.js';
import { allowingFor } from './after-looks.js';
import { ALPHA } from './alpha.js';
import { clauses, listed, present, pValue } from './wording.js';

/**
 * Judges all that one report could claim. The primary claims are corrected only for each other.
 * They use up the report's 5%, and pass it on to the others only if one of them holds.
 * In a sweep that `stop` ended, every claim must also pass the look that ended it.
 */
export function judge(claims: readonly Claim[], stop?: Stopping): Map<Claim, Verdict> {
  const judged = (family: readonly Claim[]): Verdict[] =>
    westfallYoung(family).map((corrected, at) => {
      const adjusted = allowingFor(stop, corrected);
      const claim = family[at] ?? { name: '', p: null };
      const holds = adjusted !== null && adjusted < ALPHA && !claim.obstacle && !claim.unhealthy;
      return { claim, adjusted, holds, lead: false };
    });

  const all = [...new Set(claims)];
  const confirmatory = judged(all.filter(({ primary }) => primary));
  const spent =
    confirmatory.some(({ claim }) => claim.p !== null && !claim.obstacle) &&
    !confirmatory.some(({ holds }) => holds);
  const others = judged(all).map((verdict) => ({ ...verdict, lead: spent && verdict.holds }));

  return new Map([...others, ...confirmatory].map((verdict) => [verdict.claim, verdict]));
}

export interface Wording {
  /** Said if the claim holds: `In pgg, welfare rose with more links`. */
  found: string;
  /** Said if it was tested and does not: `In pgg, welfare showed no clear trend`. */
  notFound: string;
  /** Goes in the brackets, before the adjusted p. */
  figures?: string;
  /** What else differed between the cells. It ends the sentence. */
  confound?: string | undefined;
  /** A sentence that follows the caveats. */
  remark?: string;
}

export interface Brevity {
  /** What a family of claims is about, and the table that lists them all. */
  about: string;
  table: string;
  most: number;
  mostWithheld?: number;
}

/** The one way to put a claim into words. `found` is never said unless it holds. */
export function stated(
  verdict: Verdict,
  { found, notFound, figures = '', confound, remark }: Wording,
): string {
  const { claim, adjusted, holds, lead } = verdict;
  const { name, obstacle, unhealthy, caveats = [] } = claim;
  const inBrackets = (...parts: string[]): string =>
    parts.some(Boolean) ? ` (${clauses(...parts)})` : '';

  function opening(): string {
    if (obstacle) return `No claim is made about ${name}${inBrackets(figures)}: ${obstacle}.`;
    if (unhealthy) return `No claim is made about ${name}.`;

    const test = adjusted === null ? pValue(null) : `adjusted ${pValue(adjusted)}`;
    const reserve = lead
      ? ' This is a lead to test, not a finding, as the primary test showed no effect.'
      : '';
    return `${holds ? found : notFound}${inBrackets(figures, test)}${confound ? `; ${confound}` : ''}.${reserve}`;
  }
  return present(opening(), ...caveats, remark).join(' ');
}

/** The caveats of some claims, as warnings for the table or figure that shows them. */
export function caveatsOf(claims: readonly Claim[]): string[] {
  return claims.flatMap(({ name, caveats = [] }) =>
    caveats.map((it) => `On ${name}: ${it[0]?.toLowerCase()}${it.slice(1)}`),
  );
}

/**
 * Sentences on a family of claims that one table lists. Beyond `most`, only the clearest that hold and
 * those withheld get one each, and one more sentence accounts for the rest.
 */
export function statedInBrief<T extends { claim?: Claim | undefined }>(
  results: readonly T[],
  wordingOf: (result: T, verdictOf: VerdictOf) => Wording | undefined,
  verdictOf: VerdictOf,
  { about, table, most, mostWithheld = Math.ceil(most / 2) }: Brevity,
): string[] {
  const family = results.flatMap((it) => {
    const wording = it.claim && wordingOf(it, verdictOf);
    return it.claim && wording ? { verdict: verdictOf(it.claim), wording } : [];
  });
  const clearest = family.toSorted((a, b) => (a.verdict.adjusted ?? 1) - (b.verdict.adjusted ?? 1));
  const holding = clearest.filter(({ verdict }) => verdict.holds);
  const untested = family.filter(({ verdict }) => verdict.claim.obstacle);
  const withheld = clearest.filter(({ verdict: { claim } }) => claim.unhealthy && !claim.obstacle);
  const told = [...holding.slice(0, most), ...withheld.slice(0, mostWithheld)];
  if (family.length <= most || told.length === family.length)
    return family.map((it) => stated(it.verdict, it.wording));

  const obstacle = untested[0]?.verdict.claim.obstacle;
  if (untested.length === family.length) return [`No claim is made about ${about}: ${obstacle}.`];

  const outcomes = present(
    `${holding.length > 0 ? counted(holding.length, 'survives', 'survive') : 'none survives'} the correction`,
    withheld.length > 0 && `${counted(withheld.length, 'rests', 'rest')} on unhealthy data`,
    untested.length > 0 && `${untested.length} had too few data`,
  );
  return [
    ...told.map((it) => stated(it.verdict, it.wording)),
    `Of ${counted(family.length, 'test')} of ${about}, ${listed(outcomes)}; the table ${table} has them all.`,
  ];
}
