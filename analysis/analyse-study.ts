import { z } from 'zod';
import { InputError } from '../core/input/errors.js';
import { parseInput } from '../core/input/parse-input.js';
import type { Item } from '../core/items/item.js';
import type { Score } from '../core/score/score.js';
import type { Claim, Verdict } from '../core/study/claim.js';
import { COMMON_TABLES, takenNames } from '../core/study/common-tables.js';
import type { Study } from '../core/study/study.js';
import type { SweepData } from '../core/study/sweep-data.js';
import type { Unit } from '../core/study/unit.js';
import { hasStoppedEarly } from '../core/sweep/looks.js';
import type { Primary } from '../core/sweep/primary.js';
import type { Stopping } from '../core/sweep/stop.js';
import { counted } from '../core/values/text.js';
import { analysisSchema, type Analysis, type Figure } from '../core/views/analysis.js';
import { firstPanels } from './charts/first-panels.js';
import { combine } from './combine.js';
import { contrastFindings, contrasts, contrastsIn } from './sections/contrasts.js';
import { detectable } from './sections/detectable.js';
import { evidenceOf, type Evidence } from './sections/evidence.js';
import { forkSection } from './sections/fork.js';
import { health } from './sections/health.js';
import { interactions } from './sections/interactions.js';
import { records } from './sections/records.js';
import { addScores, scoreSection } from './sections/scores.js';
import { summary } from './sections/summary.js';
import { readUnits } from './units/read-units.js';
import { judge } from './verdicts.js';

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
}

const STOPPED_EARLY =
  'This sweep stopped early because its primary effect looked large, so that estimate tends to be too large. ' +
  'Its p and interval allow for the stopping, and so does every adjusted p; other intervals do not.';

type Data = SweepData<unknown, Item | null>;

const isFork = ({ cells }: Data): boolean => cells.some(({ fork }) => fork);

interface Judged {
  read: Awaited<ReturnType<typeof readUnits>>;
  evidence: Evidence;
  compared: ReturnType<typeof contrastsIn>;
  own: ReturnType<typeof combine>;
  common: ReturnType<typeof combine>;
  verdicts: Map<Claim, Verdict>;
}

/** The verdict on all that a report could claim, and the drafts from which to write it. */
export async function judgeStudy(
  study: Study,
  data: Data,
  { options = {}, primary, stop, scores = [] }: AnalysisSettings,
): Promise<Judged> {
  const chosen = parseInput(study.options ?? z.strictObject({}), options, (path) => [
    '--set',
    ...path,
  ]);
  const read = await readUnits(study, data);
  const { unitOf } = read;

  // A study's own analysis takes a cell's parameters to hold throughout, and its episodes to be free.
  const forked = isFork(data);
  const ofStudy = combine([(forked ? {} : await study.analyse?.(data, chosen, unitOf)) ?? {}]);
  const scored = addScores(read.units, scores);
  const brief = forked || ofStudy.claims.length > 0;
  const evidence = evidenceOf(study, data, read.units, { primary, stop, brief, scored });
  const own = combine([ofStudy, forkSection(evidence)]);
  const compared = contrastsIn(evidence);
  const isTested = compared.some(({ claim }) => claim);
  const common = combine([
    summary(evidence, isTested),
    contrasts(evidence, compared),
    interactions(evidence, compared),
    await records(study, data, evidence, unitOf),
    health(evidence),
    scoreSection(read.units, scores),
  ]);

  const verdicts = judge([...own.claims, ...common.claims], stop);
  return { read, evidence, compared, own, common, verdicts };
}

/** The study's own analysis and the common one, with the verdict on all that they could have claimed. */
export async function analyseStudy(
  study: Study,
  data: Data,
  settings: AnalysisSettings = {},
): Promise<Analysis & { verdicts: Verdict[]; sensitivity: string[] }> {
  const { read, evidence, compared, own, common, verdicts } = await judgeStudy(
    study,
    data,
    settings,
  );
  const { primary, stop } = settings;
  const verdictOf = (claim: Claim): Verdict =>
    verdicts.get(claim) ??
    fail(`${study.name} states ${claim.name}, but left it out of its claims`);
  const first = analysisSchema.parse(own.write(verdictOf));
  const second = common.write(verdictOf);

  // In a fork, the first tables are the common ones and not the study's.
  const [taken] = isFork(data) ? [] : takenNames(first.tables.map(({ name }) => name));
  if (taken) throw new InputError(`${study.name}: ${taken}`);

  const findings = [...first.findings, ...(read.units.length > 0 ? second.findings : [])];
  const confirmatory = contrastFindings(
    compared.filter(({ comparison }) => comparison.primary),
    evidence,
    verdictOf,
  );
  const labelled = <T extends { caption: string }>(results: T[]): T[] =>
    primary ? results.map((it) => ({ ...it, caption: `${it.caption} Exploratory.` })) : results;
  const reach = detectable(evidence, compared, { own: own.claims, all: [...verdicts.keys()] });
  const tables = [...labelled(first.tables), ...second.tables, ...reach.tables];

  const possible = possibleTables(study);
  for (const { name } of tables) {
    if (possible?.includes(name) === false)
      fail(`${study.name} gives the table ${name}, but left it out of its analysisTables`);
  }

  return {
    findings: primary
      ? [
          ...confirmatory.map((it) => `Confirmatory: ${it}`),
          ...findings.map((it) => `Exploratory: ${it}`),
        ]
      : findings,
    sensitivity: read.units.length > 0 ? reach.sentences : [],
    warnings: [
      ...(stop && hasStoppedEarly(stop) ? [STOPPED_EARLY] : []),
      ...copyWarnings(read.units),
      ...second.warnings,
      ...first.warnings,
    ],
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

function copyWarnings(units: Unit[]): string[] {
  const copies = units.filter(({ id, original }) => id !== original).length;
  if (copies === 0) return [];

  return [
    `Of ${counted(units.length, 'episode')}, ${counted(copies, 'is an identical copy', 'are identical copies')} of another ${units[0]?.branch ? 'branch' : 'seed'}’s, and copies count once. ` +
      'Seeds add evidence only where something is drawn, as at a temperature above 0.',
  ];
}
