import { mean } from 'd3-array';
import { judgeStudy, type AnalysisSettings } from '../../analysis/analyse-study.js';
import { isComparison } from '../../analysis/compare.js';
import type { AnyData } from '../../analysis/units/read-units.js';
import type { Claim, Verdict } from '../../core/study/claim.js';
import type { Study } from '../../core/study/study.js';
import { randomFrom, type Random } from '../../core/values/random.js';
import { upTo } from './made-up.js';

/** An experiment whose truth is known. Each file in designs/ exports a list of them as `designs`. */
export interface Design extends AnalysisSettings {
  name: string;
  study: Study;
  /** The real effect, in words. */
  effect: string;
  /** One sweep, with that effect or with none of any kind. Draw only from `random`. */
  data(random: Random, real: boolean): Made | Promise<Made>;
  /** Whether a claim is of that effect. */
  finds(claim: Claim): boolean;
  /** Whether a claim is of another effect, which is there even where that one is not. */
  isTrue?(claim: Claim): boolean;
  /** The sweep is extended through these numbers of seeds, until a report states an effect. */
  sizes?: number[];
  /** The name of the same design without faults, whose power this one must be within 10 points of. */
  clean?: string;
}

export type Made = AnyData & Pick<AnalysisSettings, 'scores'>;

export interface Rates {
  /** The share of reports that state any effect where there is none, or find the real one. */
  stating: number;
  /** Of the intervals that are given for the effect, the share that hold 0. Null if none is. */
  covering: number | null;
}

/** The most of so many runs that may state an effect. A true 5% passes this once in a hundred. */
export function highestRate(runs: number): number {
  return 0.05 + 2.33 * Math.sqrt((0.05 * 0.95) / runs);
}

export async function ratesOf(
  design: Design,
  real: boolean,
  reports: number,
  first = 1,
): Promise<Rates> {
  const { finds, isTrue, sizes = [Infinity] } = design;
  const counts = ({ claim, holds }: Verdict): boolean =>
    holds && (real ? finds(claim) : !isTrue?.(claim));
  const covers: boolean[] = [];
  let stating = 0;

  for (let report = first; report < first + reports; report++) {
    const data = await design.data(randomFrom(design.name, String(real), report), real);

    let verdicts: Verdict[] = [];
    for (const [looks, seeds] of sizes.entries()) {
      const hindsight = looks > 0 ? { looks, choseTest: false, why: '' } : undefined;
      const settings = { ...design, hindsight, scores: data.scores ?? [] };
      verdicts = [
        ...(await judgeStudy(design.study, upTo(data, seeds), settings)).verdicts.values(),
      ];
      if (verdicts.some(counts)) break;
    }
    stating += Number(verdicts.some(counts));

    const tested = real
      ? []
      : verdicts
          .map(({ claim }) => claim)
          .filter(finds)
          .filter(isComparison);
    for (const { low, high } of tested.flatMap((it) => it.interval() ?? []))
      covers.push(low <= 0 && high >= 0);
  }
  return { stating: stating / reports, covering: mean(covers, Number) ?? null };
}
