import { z } from 'zod';
import { combine } from '../../../analysis/combine.js';
import type { Section } from '../../../core/study/claim.js';
import type { SweepData } from '../../../core/study/sweep-data.js';
import type { UnitOf } from '../../../core/study/unit.js';
import type { Params } from '../params.js';
import type { RulebookOf } from '../rulebook.js';
import { cellMeans } from './cell-means.js';
import { confounds } from './confounds.js';
import { coupling } from './coupling.js';
import { managers } from './managers.js';
import { modelGains, modelLevels } from './model-contrasts.js';
import { networkDrawings } from './network-drawings.js';
import { readSamples } from './samples.js';
import { schedules } from './schedules.js';
import { signSeparation } from './sign-separation.js';
import { structure } from './structure.js';
import { topology } from './topology.js';
import { trend, trendsIn } from './trend.js';
import { welfareByLinks, welfareByRound } from './welfare-curves.js';

export const analysisTables = [
  'cells',
  'trend',
  'sign_separation',
  'topology',
  'structure',
  'schedules',
  'coupling',
  'coupling_controlled',
  'managers',
  'model_welfare',
  'model_gains',
];

export const options = z.strictObject({
  margin: z
    .number()
    .positive()
    .default(0.5)
    .describe("The equivalence margin for schedules, in SDs of the constant schedule's welfare."),
});

/** Each part gives what the sweep's design allows, and nothing if it has no such contrast. */
export async function analyse(
  data: SweepData<Params, null>,
  { margin }: z.infer<typeof options>,
  unitOf: UnitOf,
  rulebookOf: RulebookOf,
): Promise<Section> {
  const played = await readSamples(data, unitOf, rulebookOf);
  const trends = trendsIn(played);

  const report = combine([
    confounds(played),
    trend(trends),
    signSeparation(trends, played),
    () => [welfareByLinks(trends, played), welfareByRound(played)],
    topology(played),
    () => networkDrawings(played),
    schedules(played, margin),
    [managers, coupling, structure, modelLevels, modelGains, cellMeans].map((part) => part(played)),
  ]);
  if (played.samples.some(({ n }) => n > 0)) return report;

  const empty = { findings: ['No episode has finished yet.'], figures: [] };
  return { ...report, write: (verdictOf) => ({ ...report.write(verdictOf), ...empty }) };
}
