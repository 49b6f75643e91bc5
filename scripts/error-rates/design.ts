import { judgeStudy, type AnalysisSettings } from '../../analysis/analyse-study.js';
import type { AnyData } from '../../analysis/units/read-units.js';
import type { Claim, Verdict } from '../../core/study/claim.js';
import type { Study } from '../../core/study/study.js';
import { randomFrom, type Random } from '../../core/values/random.js';

/** An experiment whose truth is known. Each file in designs/ exports a list of them as `designs`. */
export interface Design extends AnalysisSettings {
  name: string;
  study: Study;
  /** The real effect, in words. */
  effect: string;
  /** One sweep, with that effect or with none of any kind. Draw only from `random`. */
  data(random: Random, real: boolean): AnyData | Promise<AnyData>;
  /** Whether a claim is of that effect. */
  finds(claim: Claim): boolean;
}

export const isStated = ({ holds, lead }: Verdict): boolean => holds && !lead;

/** The most of so many runs that may state an effect. A true 5% passes this once in a hundred. */
export function highestRate(runs: number): number {
  return 0.05 + 2.33 * Math.sqrt((0.05 * 0.95) / runs);
}

/** The share of seeded reports that state any effect where there is none, or find the real one. */
export async function rateOf(design: Design, real: boolean, reports: number): Promise<number> {
  let stating = 0;

  for (let report = 1; report <= reports; report++) {
    const data = await design.data(randomFrom(design.name, String(real), report), real);
    const { verdicts } = await judgeStudy(design.study, data, design);
    const stated = [...verdicts.values()].filter(isStated);
    if (stated.some(({ claim }) => !real || design.finds(claim))) stating++;
  }
  return stating / reports;
}
