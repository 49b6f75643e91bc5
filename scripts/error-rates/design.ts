import { judgeStudy, type AnalysisSettings } from '../../analysis/analyse-study.js';
import type { Item } from '../../core/items/item.js';
import type { Claim } from '../../core/study/claim.js';
import type { Study } from '../../core/study/study.js';
import type { SweepData } from '../../core/study/sweep-data.js';
import { randomFrom, type Random } from '../../core/values/random.js';

type Data = SweepData<unknown, Item | null>;

/** An experiment whose truth is known. Each file in designs/ exports a list of them as `designs`. */
export interface Design extends AnalysisSettings {
  name: string;
  study: Study;
  /** The real effect, in words. */
  effect: string;
  /** One sweep, with that effect or with none of any kind. Draw only from `random`. */
  data(random: Random, real: boolean): Data | Promise<Data>;
  /** Whether a claim is of that effect. */
  finds(claim: Claim): boolean;
}

/** The share of seeded reports that state any effect where there is none, or find the real one. */
export async function rateOf(design: Design, real: boolean, reports: number): Promise<number> {
  let stating = 0;

  for (let report = 1; report <= reports; report++) {
    const data = await design.data(randomFrom(design.name, String(real), report), real);
    const { verdicts } = await judgeStudy(design.study, data, design);
    const stated = [...verdicts.values()].filter(({ holds, lead }) => holds && !lead);
    if (stated.some(({ claim }) => !real || design.finds(claim))) stating++;
  }
  return stating / reports;
}
