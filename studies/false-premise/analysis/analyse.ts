import { combine } from '../../../analysis/combine.js';
import type { Section } from '../../../core/study/claim.js';
import type { SweepData } from '../../../core/study/sweep-data.js';
import type { UnitOf } from '../../../core/study/unit.js';
import type { Analysis } from '../../../core/views/analysis.js';
import type { Params } from '../params.js';
import type { Premise } from '../read-premises.js';
import { agreement, checkedIn, type Checked } from './agreement.js';
import { armsOf, type Evidence } from './arms.js';
import { modelContrasts, preservationContrasts } from './between-models.js';
import { byRound } from './by-round.js';
import { calibration } from './calibration.js';
import { coupling } from './coupling.js';
import { effects, timing } from './effects.js';
import { interventions } from './interventions.js';
import { readHumanLabels, sourceOf } from './labels.js';
import { mechanisms } from './mechanisms.js';
import type { Options } from './options.js';
import { countStances, provenance, type StanceCounts } from './provenance.js';
import { recoveryIn } from './recovery.js';
import { byDomain, effectsWhereHeld } from './subgroups.js';
import { summaryOf, type Summary } from './summary.js';

export const analysisTables = [
  'effects',
  'timing',
  'effects_held',
  'effects_by_domain',
  'by_round',
  'coupling',
  'mechanisms',
  'interventions',
  'interventions_by_correction',
  'monitor',
  'agreement',
  'confusion',
  'model_contrasts',
  'preservation_contrasts',
];

export async function analyse(
  data: SweepData<Params, Premise>,
  options: Options,
  unitOf: UnitOf,
): Promise<Section> {
  const human = await readHumanLabels(data);
  const source = sourceOf(options, human);
  const summaries: Summary[] = [];
  const checked: Checked[] = [];
  const stances: StanceCounts = new Map();

  for await (const episode of data.episodes('stance', 'coherence', 'calls')) {
    summaries.push(summaryOf(episode, unitOf(episode), source));
    checked.push(...checkedIn(episode, human));
    countStances(episode, stances);
  }

  const evidence = { ...armsOf(data, summaries), options, source };
  const recoveries = evidence.arms.map((arm) => recoveryIn(arm, arm.baseline));

  // Parts that claim nothing wait until the report is written, which a simulation never asks for.
  const unclaimed = (write: (evidence: Evidence) => Partial<Analysis>): Section => ({
    claims: [],
    write: () => write(evidence),
  });

  return combine([
    coupling(evidence, recoveries),
    effects(evidence, recoveries),
    unclaimed(effectsWhereHeld),
    timing(evidence),
    modelContrasts(evidence, recoveries),
    ...[byDomain, byRound, interventions, mechanisms].map(unclaimed),
    preservationContrasts(evidence),
    unclaimed(calibration),
    provenance(evidence, human, stances),
    agreement(data, checked),
  ]);
}
