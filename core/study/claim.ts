import type { Analysis } from '../views/analysis.js';

/** Something that a report could claim, with its test. Make one whatever the data show. */
export interface Claim {
  /** What is tested, to follow "about": `the effect of talk on welfare`. */
  name: string;
  /** Two-sided and not adjusted. Null when the data allow no test. */
  p: number | null;
  /** By cluster, totals whose signs are as likely flipped when there is no effect. They keep power. */
  scores?: ReadonlyMap<string, number> | undefined;
  /** Why the data could not show an effect of any size: `3 seeds are too few for a test`. */
  obstacle?: string | undefined;
  /** Sentences on copies, and on replies that went wrong unevenly. They end the finding. */
  caveats?: string[] | undefined;
  /** Those faults alone could have made the effect, so it is not claimed. */
  unhealthy?: boolean | undefined;
  /** The sweep file named it as `primary`. The common analysis sets this. */
  primary?: boolean | undefined;
}

/** A claim, judged together with every other one of its report. */
export interface Verdict {
  claim: Claim;
  adjusted: number | null;
  /** It survives the correction, on healthy data. */
  holds: boolean;
  /** It holds, but the primary test found nothing and so used up the report's 5%. */
  lead: boolean;
}

export type VerdictOf = (claim: Claim) => Verdict;

/** An analysis, or a part of one, whose words wait until the whole report's claims are judged. */
export interface Draft {
  claims: Claim[];
  write(verdictOf: VerdictOf): Partial<Analysis>;
}

/** A part that claims nothing needs no verdicts. */
export type Section = Draft | Partial<Analysis>;
