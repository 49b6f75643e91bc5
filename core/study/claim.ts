import type { Analysis } from '../views/analysis.js';

/** Something that a report could claim, with its test. Make one whatever the data show. */
export interface Claim {
  /** What is tested, to follow "about": `the effect of talk on welfare`. */
  name: string;
  /** Two-sided and not adjusted. Null when the data allow no test. */
  p: number | null;
  /** By cluster, totals whose signs are as likely flipped when there is no effect. They keep power. */
  scores?: ReadonlyMap<string, number> | undefined;
  /** Why the data could not show an effect of any size, and what would: `a test needs 6 seeds…`. */
  obstacle?: string | undefined;
  /** Sentences on copies, and on replies that went wrong unevenly. They end the finding. */
  caveats?: string[] | undefined;
  /** What was not seen could have made part of the effect. */
  doubt?: Doubt | undefined;
  /** The contrasts that it is made of. If a doubt withholds one of them, it is withheld too. */
  restsOn?: Claim[] | undefined;
  /** It is corrected only among the tests that the sweep file named. The common analysis sets this. */
  primary?: boolean | undefined;
}

/** A claim's test once all that was not seen counts against it. */
export interface Doubt extends Pick<Claim, 'p' | 'scores'> {
  /** What was not seen, and what would settle it. */
  reason: string;
  /** It differs between the arms by more than chance. */
  isUneven: boolean;
  /** It could have made an effect of any size. */
  isUnbounded?: boolean;
}

/** A claim, judged together with every other one of its report. */
export interface Verdict {
  claim: Claim;
  adjusted: number | null;
  verdict: 'effect' | 'unclear' | 'withheld';
  /** Why it is withheld, or unclear in spite of a small p. */
  reason: string | null;
  /** The verdict is `effect`. */
  holds: boolean;
  /** It would hold, had the primary test not used up the report's 5%. */
  lead: boolean;
}

export type VerdictOf = (claim: Claim) => Verdict;

/** An analysis, or a part of one, whose words wait until the whole report's claims are judged. */
export interface Draft {
  claims: Claim[];
  /** Why the study's measures can carry no claim at all, here or in the common analysis. */
  obstacle?: string | undefined;
  write(verdictOf: VerdictOf): Partial<Analysis>;
}

/** A part that claims nothing needs no verdicts. */
export type Section = Draft | Partial<Analysis>;
