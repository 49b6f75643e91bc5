import { combine } from '../../../analysis/combine.js';
import type { Section } from '../../../core/study/claim.js';
import type { SweepData } from '../../../core/study/sweep-data.js';
import type { UnitOf } from '../../../core/study/unit.js';
import type { Params } from '../params.js';
import type { Question } from '../questions/question.js';
import { advice } from './advice.js';
import { calibration } from './calibration.js';
import { readCases } from './cases.js';
import { changesOf, type Pairing } from './change.js';
import { againstControls, againstInitial } from './controls.js';
import { designWarnings } from './design-warnings.js';
import { changeFigures } from './figures.js';
import { gates } from './gates.js';
import { impact, states, type Changes } from './impact.js';
import type { Options } from './options.js';
import { readersOf } from './readers.js';
import { signals } from './signals.js';

function changesUnder(pairings: Pairing[]): Changes {
  return { overall: changesOf(pairings), byDomain: changesOf(pairings, 'domain') };
}

export async function analyse(
  data: SweepData<Params, Question>,
  options: Options,
  unitOf: UnitOf,
): Promise<Section> {
  const readers = readersOf(data, await readCases(data, unitOf));
  const impacts = changesUnder(readers.all.flatMap(againstInitial));
  const controls = changesUnder(againstControls(readers.all));
  const { overall, byDomain } = impacts;

  return combine([
    { warnings: designWarnings(readers, controls.overall) },
    () => changeFigures(overall, byDomain),
    impact(readers, impacts, controls),
    advice(readers, [...byDomain, ...controls.byDomain], options),
    gates(readers, options),
    signals(readers),
    states(readers, [...overall, ...controls.overall]),
    calibration(readers, overall),
  ]);
}
