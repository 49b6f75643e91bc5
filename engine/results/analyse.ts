import { greatest, groups, sum } from 'd3-array';
import { usageOf } from '../../adapters/postgres/replies.js';
import { replyCountsOf } from '../../adapters/postgres/reply-counts.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { analyseStudy, type Hindsight } from '../../analysis/analyse-study.js';
import { samplingNotes } from '../../core/calls/sampling-notes.js';
import { priced, type Usage } from '../../core/calls/spend.js';
import { namesIn, paramValues } from '../../core/cells/cell-labels.js';
import type { Cell } from '../../core/cells/cell.js';
import { withLaterParams } from '../../core/fork/lineage.js';
import { dataWarnings } from '../../core/items/duplicates.js';
import type { Item } from '../../core/items/item.js';
import type { Score } from '../../core/score/score.js';
import type { SweepData } from '../../core/study/sweep-data.js';
import { versionsIn } from '../../core/sweep/code-note.js';
import type { Definition } from '../../core/sweep/definition.js';
import type { EarlierSize } from '../../core/sweep/earlier-size.js';
import { primaryTest } from '../../core/sweep/primary.js';
import { counted } from '../../core/values/text.js';
import { VERSION } from '../../core/version.js';
import type { History, Report } from '../../core/views/report.js';
import { studyOf, type Context } from '../context.js';
import { joinAdded } from '../measures/results.js';
import { joinScores, readScore } from '../scores/results.js';
import { scoresOf } from '../scores/stored.js';
import { warningsOf } from '../sweeps/status.js';
import { ensureTables } from '../tables/rebuild.js';
import { baselinesOf } from './cells.js';
import { atSize, type Sized } from './earlier-size.js';
import { fittedStudy } from './fitted-study.js';
import { hindsightOf } from './hindsight.js';
import { joiningWarnings, joinSweeps, refuseUnjoinable } from './join-sweeps.js';
import { reusedSpend } from './reused-spend.js';
import { samplePrompts } from './sample-prompts.js';
import { dataOf, type Finished } from './sweep-data.js';

/** One sweep, or several of one study that are reported together. */
export type Sweeps = [SweepRow, ...SweepRow[]];

export type Analyser = (
  sweeps: Sweeps,
  options: Record<string, unknown>,
  size: EarlierSize,
) => Promise<Report>;

/** All that a report needs of one sweep. */
interface Part {
  name: string;
  sweep: SweepRow;
  definition: Definition;
  cells: Cell[];
  finished: Finished[];
  data: SweepData<unknown, Item | null>;
  usage: Usage[];
  history: History;
  hindsight: Hindsight | undefined;
  prompts: Report['methods']['prompts'];
  warnings: string[];
  scores: Score[];
}

function gapsOf({ total, failed, abandoned }: SweepRow, analysed: number): string[] {
  const unfinished = total - analysed - failed - abandoned;
  const gaps: [number, string][] = [
    [unfinished, 'unfinished or not yet in the tables, so these results may still change'],
    [failed, 'left out after a failure, which the tests allow for and the means do not'],
    [abandoned, 'given up and left out, which the tests allow for and the means do not'],
  ];
  return gaps
    .filter(([count]) => count > 0)
    .map(
      ([count, what]) => `Of ${counted(total, 'episode')}, ${counted(count, 'is', 'are')} ${what}.`,
    );
}

/** Adds a sweep's scores, with what their judges were sent and what they cost. */
async function withScores(context: Context, scored: SweepRow, part: Part): Promise<Part> {
  for (const { name, sweep } of await scoresOf(context.db, scored)) {
    const usage = await usageOf(context.db, sweep.id);
    const warnings = warningsOf(sweep, usage, await replyCountsOf(context.db, sweep.id));
    const prompts = await samplePrompts(context, sweep);

    part.scores.push(await readScore(context, { name, sweep }));
    part.usage.push(...usage);
    part.warnings.push(...warnings.map((warning) => `The score ${name}: ${warning}`));
    part.prompts.push(...prompts.map((prompt) => ({ ...prompt, where: `the score ${name}` })));
  }
  return part;
}

async function partOf(sized: Sized): Promise<Part> {
  const { context, sweep, history, finished, warnings } = sized;
  const isUnfinished = finished.length + sweep.failed + sweep.abandoned < sweep.total;
  const partial = isUnfinished ? 'the sweep is not finished' : sized.partial;
  const definition = await context.definitionOf(sweep);
  const usage = await usageOf(context.db, sweep.id);

  return {
    name: sweep.name,
    sweep,
    definition,
    cells: [...definition.cells.values()],
    finished,
    data: await dataOf(context, sweep, finished),
    usage,
    history,
    hindsight: hindsightOf(history, definition, partial),
    prompts: await samplePrompts(context, sweep),
    scores: [],
    warnings: [
      ...warnings,
      ...gapsOf(sweep, finished.length),
      // A sweep stores the warnings about its data, unless it is older than they are.
      ...new Set([
        ...warningsOf(sweep, usage, await replyCountsOf(context.db, sweep.id)),
        ...dataWarnings(studyOf(context, sweep), [...definition.items.values()]),
      ]),
    ],
  };
}

/** The study's analysis and the common one, over the finished episodes. */
export async function analyseSweeps(
  context: Context,
  sweeps: Sweeps,
  options: Record<string, unknown>,
  size: EarlierSize = {},
): Promise<Report> {
  refuseUnjoinable(sweeps);
  const study = await fittedStudy(context, ...sweeps);
  await ensureTables(context, study);

  const parts: Part[] = [];
  for (const sweep of sweeps)
    parts.push(await withScores(context, sweep, await partOf(await atSize(context, sweep, size))));
  const alone = parts.length === 1;
  const distinct = <T>(of: (part: Part) => Iterable<T>): T[] => [
    ...new Set(parts.flatMap((part) => [...of(part)])),
  ];
  const cells = parts.flatMap((part) => part.cells);
  const finished = parts.flatMap((part) => part.finished);
  const notes = parts.flatMap(({ definition }) => definition.notes);
  const baselines = parts.flatMap(({ definition }) => baselinesOf(study, definition));

  // To join sweeps is a choice made after the fact, so nothing in such a report is confirmatory.
  const [only] = alone ? parts : [];
  const primary = only && primaryTest(only.history.primary, only.definition.edition);
  const { scores, warnings: unjoined } = joinScores(parts);
  const { added, warnings: ofAdded } = joinAdded(study, parts);
  const { verdicts, ...analysis } = await analyseStudy(study, joinSweeps(study, parts), {
    options,
    primary,
    stop: only?.history.stop,
    hindsight: greatest(parts, ({ hindsight }) => hindsight?.looks)?.hindsight,
    ratings: parts[0]?.definition.ratings,
    scores,
    added,
  });
  const prompts = parts.flatMap(({ name, prompts }) =>
    prompts.map((prompt) => (alone ? prompt : { ...prompt, where: `${name}, ${prompt.where}` })),
  );

  return {
    ...analysis,
    warnings: [
      ...parts.flatMap(({ name, warnings }) =>
        warnings.map((it) => (alone ? it : `${name}: ${it}`)),
      ),
      ...joiningWarnings(
        study,
        parts.map(({ definition }) => definition),
      ),
      ...unjoined,
      ...ofAdded,
      ...analysis.warnings,
    ],
    sweep: parts.map(({ name }) => name).join(' + '),
    study: { name: study.name, title: study.title, version: sweeps[0].version, paper: study.paper },
    methods: {
      params: paramValues(cells),
      names: namesIn(cells),
      options,
      seeds: distinct(({ definition }) => definition.seeds),
      cells: cells.length,
      items: distinct(({ definition }) => definition.items.keys()).length,
      episodes: {
        total: sum(parts, ({ sweep }) => sweep.total),
        analysed: finished.length,
        failed: sum(parts, ({ sweep }) => sweep.failed + sweep.abandoned),
      },
      questions: sum(finished, ({ questions }) => questions),
      invalid: sum(finished, ({ invalid }) => invalid),
      spend: priced(
        context.endpoints,
        parts.flatMap(({ usage }) => usage),
      ),
      reused: await reusedSpend(context, sweeps),
      sampling: distinct((part) =>
        samplingNotes(withLaterParams(part.cells), part.usage, context.endpoints),
      ),
      baselines: [...new Set(baselines.map(({ model }) => model))],
      baselineNotes: [...new Set(baselines.flatMap(({ note }) => note ?? []))],
      prompts: groups(prompts, ({ text }) => text).flatMap(([, same]) => same.slice(0, 1)),
      history: parts.map(({ history }) => history),
      tests: verdicts.filter(({ adjusted }) => adjusted !== null).length,
      versions: {
        'Murmur (run)': distinct(({ definition }) => [definition.murmur]).join(' and '),
        'Murmur (analysis)': VERSION,
        Node: process.versions.node,
        ...versionsIn(notes),
      },
      code: [...new Set(notes.map(({ source }) => source))],
    },
  };
}
