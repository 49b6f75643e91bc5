import { combine } from '../../../analysis/combine.js';
import type { Section } from '../../../core/study/claim.js';
import type { SweepData } from '../../../core/study/sweep-data.js';
import type { UnitOf } from '../../../core/study/unit.js';
import type { Params } from '../params.js';
import type { Premise } from '../read-premises.js';
import { agreement, checkedIn, type Checked } from './agreement.js';
import { modelContrasts, preservationContrasts } from './between-models.js';
import { byRound } from './by-round.js';
import { calibration } from './calibration.js';
import { coupling } from './coupling.js';
import { effects, timing } from './effects.js';
import { interventions } from './interventions.js';
import { readHumanLabels, sourceOf } from './labels.js';
import { mechanisms } from './mechanisms.js';
import type { Options } from './options.js';
import { outcomeOf, type Outcome } from './outcome.js';
import { monotonyIn, provenance } from './provenance.js';
import { recoveryIn } from './recovery.js';
import { samplesOf } from './samples.js';
import { byDomain, effectsWhereHeld } from './subgroups.js';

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
  const outcomes: Outcome[] = [];
  const checked: Checked[] = [];

  for await (const episode of data.episodes('stance', 'coherence', 'calls')) {
    outcomes.push(outcomeOf(episode, unitOf(episode), source));
    checked.push(...checkedIn(episode, human));
  }

  const corpus = { ...samplesOf(data, outcomes), options, source };
  const recoveries = corpus.samples.map((it) => recoveryIn(it, it.control));

  // The parts behind a function describe, and put none of their comparisons to the test.
  const report = combine([
    coupling(corpus, recoveries),
    effects(corpus, recoveries),
    () => effectsWhereHeld(corpus),
    timing(corpus),
    modelContrasts(corpus, recoveries),
    () => [byDomain, byRound, interventions, mechanisms].map((part) => part(corpus)),
    preservationContrasts(corpus),
    () => [calibration(corpus), provenance(corpus, outcomes, human), agreement(data, checked)],
  ]);
  return { ...report, obstacle: source.judged ? monotonyIn(outcomes) : undefined };
}
