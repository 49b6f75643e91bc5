import { sort } from 'd3-array';
import { z } from 'zod';
import { InputError } from '../core/input/errors.js';
import { parseInput } from '../core/input/parse-input.js';
import type { Score } from '../core/score/score.js';
import type { Claim, Verdict, VerdictOf } from '../core/study/claim.js';
import { commonName, commonTables, takenNames } from '../core/study/common-tables.js';
import type { Study } from '../core/study/study.js';
import type { Unit } from '../core/study/unit.js';
import type { AddedMeasure } from '../core/sweep/added-measure.js';
import { hasStoppedEarly } from '../core/sweep/looks.js';
import type { PrimaryTest } from '../core/sweep/primary.js';
import type { Ratings } from '../core/sweep/ratings.js';
import type { Stopping } from '../core/sweep/stop.js';
import { counted } from '../core/values/text.js';
import {
  analysisSchema,
  type Analysis,
  type AnalysisTable,
  type Figure,
} from '../core/views/analysis.js';
import { giveAdded } from './added-measures.js';
import { priceOfLooks } from './after-looks.js';
import { firstPanels } from './charts/first-panels.js';
import { combine, type Combined } from './combine.js';
import { effectsIn } from './effects.js';
import { detectable } from './sections/detectable.js';
import { contrastFigures } from './sections/effect-figures.js';
import { effectTables } from './sections/effect-tables.js';
import { evidenceOf, type Evidence } from './sections/evidence.js';
import { answerIn, furtherFindings, type Answer, type Tests } from './sections/findings.js';
import { forkSection } from './sections/fork.js';
import { health } from './sections/health.js';
import { interactionsIn, interactionTable } from './sections/interactions.js';
import { ratingSection } from './sections/ratings.js';
import { records } from './sections/records.js';
import { addScores, scoreSection } from './sections/scores.js';
import { summary } from './sections/summary.js';
import { survivalCurves } from './sections/survival.js';
import { readUnits, type AnyData } from './units/read-units.js';
import { judge } from './verdicts.js';
import { capitalised, present } from './wording.js';

/** Every table that an analysis may give, or undefined if only running it can tell. */
export function possibleTables(study: Study): string[] | undefined {
  const { analyse, analysisTables } = study;
  if (analyse && !analysisTables) return undefined;
  return [...(analysisTables ?? []), ...commonTables(ownTables(study))];
}

function ownTables({ tables, views, analysisTables = [] }: Study): string[] {
  return [...Object.keys({ ...tables, ...views }), ...analysisTables];
}

/** What was known of a sweep's results before its size or its test was settled. */
export interface Hindsight {
  /** Earlier sizes at which a finding could have been seen. */
  looks: number;
  /** The primary test, or the cells that it covers, may have been chosen for its results. */
  choseTest: boolean;
  /** `seeds were added after a first run`. */
  why: string;
}

export interface AnalysisSettings {
  /** The study's own options, unparsed. */
  options?: Record<string, unknown>;
  primary?: PrimaryTest | undefined;
  stop?: Stopping | undefined;
  hindsight?: Hindsight | undefined;
  ratings?: Ratings | undefined;
  scores?: Score[];
  added?: AddedMeasure[];
}

interface Judged {
  units: Unit[];
  evidence: Evidence;
  tests: Tests;
  own: Combined;
  common: Combined;
  verdicts: Map<Claim, Verdict>;
}

/** The verdict on all that a report could claim, and the drafts from which to write it. */
export async function judgeStudy(
  study: Study,
  data: AnyData,
  { options = {}, primary, stop, hindsight, scores = [], added }: AnalysisSettings,
): Promise<Judged> {
  const schema = study.options ?? z.strictObject({});
  const chosen = parseInput(schema, options, (path) => ['--set', ...path]);
  const { units, unitOf } = await readUnits(study, data);

  // A study's own analysis takes a cell's parameters to hold throughout, and its episodes to be free.
  const forked = data.cells.some(({ fork }) => fork);
  const section = (forked ? {} : await study.analyse?.(data, chosen, unitOf)) ?? {};
  const ofStudy = combine([section]);
  const obstacle = 'obstacle' in section ? section.obstacle : undefined;
  for (const claim of ofStudy.claims) claim.obstacle ??= obstacle;

  const scored = [...addScores(units, scores), ...giveAdded(units, added)];
  const brief = forked || ofStudy.claims.length > 0;
  const known = { isPlanned: !hindsight?.choseTest, unplanned: hindsight?.looks ?? 0 };
  const evidence = evidenceOf(study, data, units, {
    primary,
    ...known,
    stop,
    brief,
    scored,
    obstacle,
  });
  const effects = effectsIn(evidence);
  const tests = { ...effects, interactions: interactionsIn(evidence, effects.contrasts) };

  const own = combine([ofStudy, forkSection(evidence)]);
  const common = combine([
    () => summary(evidence, effects.mainEffects.length > 0),
    effectTables(evidence, effects),
    contrastFigures(evidence, effects),
    interactionTable(evidence, tests.interactions),
    survivalCurves(evidence),
    await records(study, data, evidence, unitOf),
    health(evidence),
    scoreSection(units, scores),
  ]);

  const verdicts = judge([...own.claims, ...common.claims], evidence);
  return { units, evidence, tests, own, common, verdicts };
}

/** The answer, under the word that it has earned. */
function labelledAnswer(
  { text, effects }: Answer,
  { primary, hindsight }: AnalysisSettings,
  verdictOf: VerdictOf,
): string {
  if (!primary) return text;
  if (hindsight) return `Exploratory: ${text} It is the primary test, but ${hindsight.why}.`;

  const isWithheld = effects.every(
    ({ comparison }) => verdictOf(comparison).verdict === 'withheld',
  );
  return `${isWithheld ? 'Primary test' : 'Confirmatory'}: ${text}`;
}

/** The study's own analysis and the common one, with the verdict on all that they could have claimed. */
export async function analyseStudy(
  study: Study,
  data: AnyData,
  settings: AnalysisSettings = {},
): Promise<Analysis & { verdicts: Verdict[]; sensitivity: string[] }> {
  const { units, evidence, tests, own, common, verdicts } = await judgeStudy(study, data, settings);
  const { primary } = settings;
  const verdictOf = (claim: Claim): Verdict =>
    verdicts.get(claim) ??
    fail(`${study.name} states ${claim.name}, but left it out of its claims`);
  const first = analysisSchema.parse(own.write(verdictOf));

  // In a fork, the first tables are the common ones and not the study's.
  const [taken] = evidence.forked ? [] : takenNames(first.tables.map(({ name }) => name));
  if (taken) throw new InputError(`${study.name}: ${taken}`);

  const rated = combine([ratingSection(evidence, settings.ratings)]).write(verdictOf);
  // Without a primary test, a sweep that asks for ratings has them as its answer.
  const answer =
    primary || rated.findings.length === 0 ? answerIn(evidence, tests, verdictOf) : undefined;
  const second = combine([answer?.figures ?? {}, common]).write(verdictOf);
  const unlike = [...new Set(tests.unlike)].map(
    (name) => `The sweeps are not compared on ${name}, as they define it differently.`,
  );
  const further = [
    ...unlike,
    ...rated.findings,
    ...first.findings,
    ...(units.length > 0
      ? [...furtherFindings(evidence, tests, answer, verdictOf), ...second.findings]
      : []),
  ];

  const labelled = <T extends { caption: string }>(results: T[]): T[] =>
    primary ? results.map((it) => ({ ...it, caption: `${it.caption} Exploratory.` })) : results;
  const claims = { own: own.claims, all: [...verdicts.keys()] };
  const reach = combine([detectable(evidence, tests, claims)]).write(verdictOf);
  const names = [...ownTables(study), ...first.tables.map(({ name }) => name)];
  const beside = (all: AnalysisTable[]): AnalysisTable[] =>
    all.map((it) => ({ ...it, name: commonName(it.name, names) }));
  const tables = [
    ...beside(rated.tables),
    ...labelled(first.tables),
    ...beside([...second.tables, ...reach.tables]),
  ];

  const possible = possibleTables(study);
  for (const { name } of tables) {
    if (possible?.includes(name) === false)
      fail(`${study.name} gives the table ${name}, but left it out of its analysisTables`);
  }

  const [shown] = (answer?.shownBy ?? []).flatMap((name) =>
    second.figures.filter((it) => it.name === name),
  );
  const figures = [...rated.figures, ...labelled(first.figures), ...second.figures];
  return {
    findings: [
      ...(answer && units.length > 0 ? [labelledAnswer(answer, settings, verdictOf)] : []),
      ...further.map((it) => (primary ? `Exploratory: ${it}` : it)),
    ],
    sensitivity: units.length > 0 ? reach.findings : [],
    warnings: [
      ...sweepWarnings(units, settings),
      ...rated.warnings,
      ...second.warnings,
      ...first.warnings,
    ],
    tables,
    figures: numbered(sort(figures, (it) => it !== shown)).map(firstPanels),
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

function sweepWarnings(units: Unit[], { stop, hindsight }: AnalysisSettings): string[] {
  const copies = units.filter(({ id, original }) => id !== original).length;

  return present(
    hindsight?.looks &&
      `${capitalised(hindsight.why)}. Each size that could be looked at is one more chance of a false finding, so every adjusted p is multiplied by ${priceOfLooks(hindsight.looks)}, and a primary test’s interval is widened to match. A finished sweep of a fixed size, or one with stop, needs no such allowance.`,
    stop &&
      hasStoppedEarly(stop) &&
      'This sweep stopped early because its primary effect looked large, so that estimate tends to be too large. ' +
        'Its p and interval allow for the stopping, and so does every adjusted p; other intervals do not.',
    copies > 0 &&
      `Of ${counted(units.length, 'episode')}, ${counted(copies, 'is an identical copy', 'are identical copies')} of another ${units[0]?.branch ? 'branch' : 'seed'}’s, and copies count once. ` +
        'Seeds add evidence only where something is drawn, as at a temperature above 0.',
  );
}
