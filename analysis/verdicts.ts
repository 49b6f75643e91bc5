import type { Claim, Verdict, VerdictOf } from '../core/study/claim.js';
import { hasStopped } from '../core/sweep/looks.js';
import type { Columns, Row } from '../core/values/table.js';
import { counted } from '../core/values/text.js';
import { westfallYoung, type Test } from '../stats/westfall-young.js';
import { allowingFor, priceOfLooks, type Looks } from './after-looks.js';
import { ALPHA } from './alpha.js';
import { clauses, listed, present, pValue } from './wording.js';

const LEAD = 'the report’s 5% goes to the primary test until that shows an effect';

/**
 * Judges all that one report could claim. The primary claims are corrected only for each other.
 * They use up the report's 5%, and pass it on to the others only if all of them hold.
 * A claim must also survive the correction when what was not seen counts against it.
 */
export function judge(claims: readonly Claim[], looks: Looks = {}): Map<Claim, Verdict> {
  const { stop, unplanned = 0 } = looks;
  const corrected = (tests: readonly Test[]): (number | null)[] =>
    westfallYoung(tests).map((p) => {
      const planned = allowingFor(stop, p);
      return planned && Math.min(1, planned * priceOfLooks(unplanned));
    });

  function judged(family: readonly Claim[]): Verdict[] {
    const plain = corrected(family);
    const isDoubted = family.some(({ doubt }, at) => doubt && (plain[at] ?? 1) < ALPHA);
    const atWorst = isDoubted ? corrected(family.map((it) => it.doubt ?? it)) : plain;

    return family.map((claim, at): Verdict => {
      const adjusted = plain[at] ?? null;
      const { obstacle, doubt } = claim;
      const as = (verdict: Verdict['verdict'], reason: string | null = null): Verdict => {
        const holds = verdict === 'effect';
        return { claim, adjusted, verdict, reason, holds, lead: false };
      };

      if (obstacle) return as('withheld', obstacle);
      if (doubt?.isUnbounded) return as('withheld', doubt.reason);
      if (adjusted === null) return as('withheld', 'the data allow no test');
      if (adjusted >= ALPHA) return as('unclear');
      if (doubt && (atWorst[at] ?? 1) >= ALPHA) return as('withheld', doubt.reason);
      return as('effect');
    });
  }

  const all = [...new Set(claims)];
  const primaries = all.filter(({ primary }) => primary);
  const alone = new Map([...judged(all), ...judged(primaries)].map((it) => [it.claim, it]));
  const verdicts = [...alone.values()].map((it) => withParts(it, alone));

  const isSpent =
    (stop !== undefined && !hasStopped(stop)) ||
    verdicts.some(
      ({ claim, holds }) => claim.primary && claim.p !== null && !claim.obstacle && !holds,
    );
  const asLead = (it: Verdict): Verdict =>
    isSpent && it.holds && !it.claim.primary
      ? { ...it, verdict: 'unclear', reason: LEAD, holds: false, lead: true }
      : it;
  return new Map(verdicts.map((it) => [it.claim, asLead(it)]));
}

/** A fault can cancel in a difference of two contrasts, and still have made both. */
function withParts(own: Verdict, verdicts: Map<Claim, Verdict>): Verdict {
  const part = own.claim.restsOn?.find(
    (it) => it.doubt && verdicts.get(it)?.reason === it.doubt.reason,
  );
  if (!part || own.verdict === 'withheld') return own;

  const reason = `it rests on ${part.name}, where ${part.doubt?.reason}`;
  return { ...own, verdict: 'withheld', reason, holds: false };
}

export const VERDICT_COLUMNS: Columns = { verdict: 'text', reason: 'text' };

export function verdictRow({ verdict, reason }: Verdict): Row {
  return { verdict, reason };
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

/** The one way to put a claim into words. Of one that is withheld, no direction or figure is given. */
export function stated(
  { claim, adjusted, verdict, reason, holds, lead }: Verdict,
  { found, notFound, figures = '', confound, remark }: Wording,
): string {
  const { name, caveats = [] } = claim;
  if (verdict === 'withheld') {
    const others = claim.doubt?.reason === reason ? [] : caveats;
    return present(`No claim is made about ${name}: ${reason}.`, ...others).join(' ');
  }

  const numbers = clauses(figures, `adjusted ${pValue(adjusted)}`);
  return present(
    `${holds || lead ? found : notFound} (${numbers})${confound ? `; ${confound}` : ''}.`,
    lead && `This is a lead to test, not a finding, as ${reason}.`,
    ...caveats,
    remark,
  ).join(' ');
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
  const holding = clearest.filter(({ verdict }) => verdict.holds || verdict.lead);
  const untested = family.filter(({ verdict }) => verdict.claim.obstacle);
  const withheld = clearest.filter(
    ({ verdict }) => verdict.verdict === 'withheld' && !verdict.claim.obstacle,
  );
  const told = [...holding.slice(0, most), ...withheld.slice(0, mostWithheld)];
  if (family.length <= most || told.length === family.length)
    return family.map((it) => stated(it.verdict, it.wording));

  const obstacle = untested[0]?.verdict.claim.obstacle;
  if (untested.length === family.length) return [`No claim is made about ${about}: ${obstacle}.`];

  const outcomes = present(
    `${holding.length > 0 ? counted(holding.length, 'survives', 'survive') : 'none survives'} the correction`,
    withheld.length > 0 && `${counted(withheld.length, 'is', 'are')} withheld`,
    untested.length > 0 && `${untested.length} had too few data`,
  );
  return [
    ...told.map((it) => stated(it.verdict, it.wording)),
    `Of ${counted(family.length, 'test')} of ${about}, ${listed(outcomes)}; the table ${table} has them all.`,
  ];
}
