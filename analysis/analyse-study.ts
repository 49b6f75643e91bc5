import { z } from 'zod';
import { InputError } from '../core/input/errors.js';
import { parseInput } from '../core/input/parse-input.js';
import type { Score } from '../core/score/score.js';
import type { Claim, Verdict } from '../core/study/claim.js';
import { COMMON_TABLES, takenNames } from '../core/study/common-tables.js';
import type { Study } from '../core/study/study.js';
import type { Unit } from '../core/study/unit.js';
import type { AddedMeasure } from '../core/sweep/added-measure.js';
import { hasStoppedEarly } from '../core/sweep/looks.js';
import type { Primary } from '../core/sweep/primary.js';
import type { Stopping } from '../core/sweep/stop.js';
import { counted } from '../core/values/text.js';
import { analysisSchema, type Analysis, type Figure } from '../core/views/analysis.js';
import { giveAdded } from './added-measures.js';
import { firstPanels } from './charts/first-panels.js';
import { combine, type Combined } from './combine.js';
import { contrastFindings, contrasts, contrastsIn, type Contrast } from './sections/contrasts.js';
import { detectable } from './sections/detectable.js';
import { evidenceOf, type Evidence } from './sections/evidence.js';
import { forkSection } from './sections/fork.js';
import { health } from './sections/health.js';
import { interactions } from './sections/interactions.js';
import { records } from './sections/records.js';
import { addScores, scoreSection } from './sections/scores.js';
import { summary } from './sections/summary.js';
import { readUnits, type AnyData } from './units/read-units.js';
import { judge } from './verdicts.js';
import { present } from './wording.js';

/** Every table that an analysis may give, or undefined if only running it can tell. */
export function possibleTables({ analyse, analysisTables }: Study): string[] | undefined {
  return analyse && !analysisTables ? undefined : [...(analysisTables ?? []), ...COMMON_TABLES];
}

export interface AnalysisSettings {
  /** The study's own options, unparsed. */
  options?: Record<string, unknown>;
  primary?: Primary | undefined;
  stop?: Stopping | undefined;
  scores?: Score[];
  added?: AddedMeasure[];
}

interface Judged {
  units: Unit[];
  evidence: Evidence;
  compared: Contrast[];
  own: Combined;
  common: Combined;
  verdicts: Map<Claim, Verdict>;
}

/** The verdict on all that a report could claim, and the drafts from which to write it. */
export async function judgeStudy(
  study: Study,
  data: AnyData,
  { options = {}, primary, stop, scores = [], added }: AnalysisSettings,
): Promise<Judged> {
  const schema = study.options ?? z.strictObject({});
  const chosen = parseInput(schema, options, (path) => ['--set', ...path]);
  const { units, unitOf } = await readUnits(study, data);

  // A study's own analysis takes a cell's parameters to hold throughout, and its episodes to be free.
  const forked = data.cells.some(({ fork }) => fork);
  const ofStudy = combine([(forked ? {} : await study.analyse?.(data, chosen, unitOf)) ?? {}]);
  const scored = [...addScores(units, scores), ...giveAdded(units, added)];
  const brief = forked || ofStudy.claims.length > 0;
  const evidence = evidenceOf(study, data, units, { primary, stop, brief, scored });
  const own = combine([ofStudy, forkSection(evidence)]);
  const compared = contrastsIn(evidence);
  const isTested = compared.some(({ claim }) => claim);
  const common = combine([
    summary(evidence, isTested),
    contrasts(evidence, compared),
    interactions(evidence, compared),
    await records(study, data, evidence, unitOf),
    health(evidence),
    scoreSection(units, scores),
  ]);

  const verdicts = judge([...own.claims, ...common.claims], stop);
  return { units, evidence, compared, own, common, verdicts };
}

/** The study's own analysis and the common one, with the verdict on all that they could have claimed. */
export async function analyseStudy(
  study: Study,
  data: AnyData,
  settings: AnalysisSettings = {},
): Promise<Analysis & { verdicts: Verdict[]; sensitivity: string[] }> {
  const judged = await judgeStudy(study, data, settings);
  const { units, evidence, compared, own, common, verdicts } = judged;
  const { primary, stop } = settings;
  const verdictOf = (claim: Claim): Verdict =>
    verdicts.get(claim) ??
    fail(`${study.name} states ${claim.name}, but left it out of its claims`);
  const first = analysisSchema.parse(own.write(verdictOf));
  const second = common.write(verdictOf);

  // In a fork, the first tables are the common ones and not the study's.
  const [taken] = evidence.forked ? [] : takenNames(first.tables.map(({ name }) => name));
  if (taken) throw new InputError(`${study.name}: ${taken}`);

  const findings = [...first.findings, ...(units.length > 0 ? second.findings : [])];
  const named = compared.filter(({ comparison }) => comparison.primary);
  const confirmatory = contrastFindings(named, evidence, verdictOf);
  const labelled = <T extends { caption: string }>(results: T[]): T[] =>
    primary ? results.map((it) => ({ ...it, caption: `${it.caption} Exploratory.` })) : results;
  const claims = { own: own.claims, all: [...verdicts.keys()] };
  const reach = combine([detectable(evidence, compared, claims)]).write(verdictOf);
  const tables = [...labelled(first.tables), ...second.tables, ...reach.tables];

  const possible = possibleTables(study);
  for (const { name } of tables) {
    if (possible?.includes(name) === false)
      fail(`${study.name} gives the table ${name}, but left it out of its analysisTables`);
  }

  return {
    findings: [
      ...confirmatory.map((it) => `Confirmatory: ${it}`),
      ...findings.map((it) => (primary ? `Exploratory: ${it}` : it)),
    ],
    sensitivity: units.length > 0 ? reach.findings : [],
    warnings: [...sweepWarnings(units, stop), ...second.warnings, ...first.warnings],
    tables,
    figures: numbered([...labelled(first.figures), ...second.figures]).map(firstPanels),
    verdicts: [...verdicts.values()],
  };
}

function fail(message: string): never {
  throw new Error(message);
}

/** A figure's name is that of its file, and two measures' names can give the same one. */
function numbered(figures: Figure[]): Figure[] {
  const taken = new Set<string>();

  return figures.map((figure) => {
    let { name } = figure;
    for (let number = 2; taken.has(name); number++) name = `${figure.name}_${number}`;
    taken.add(name);
    return { ...figure, name };
  });
}

function sweepWarnings(units: Unit[], stop: Stopping | undefined): string[] {
  const copies = units.filter(({ id, original }) => id !== original).length;

  return present(
    stop &&
      hasStoppedEarly(stop) &&
      'This sweep stopped early because its primary effect looked large, so that estimate tends to be too large. ' +
        'Its p and interval allow for the stopping, and so does every adjusted p; other intervals do not.',
    copies > 0 &&
      `Of ${counted(units.length, 'episode')}, ${counted(copies, 'is an identical copy', 'are identical copies')} of another ${units[0]?.branch ? 'branch' : 'seed'}’s, and copies count once. ` +
        'Seeds add evidence only where something is drawn, as at a temperature above 0.',
  );
}
