import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { measuresIn } from '../../analysis/measures.js';
import { cellOf } from '../../core/cells/cell.js';
import { MAX_ROUNDS } from '../../core/episode/round.js';
import { transcriptOf } from '../../core/episode/transcript.js';
import { isModelReplied } from '../../core/events/episode-facts.js';
import { InputError } from '../../core/input/errors.js';
import type { Item } from '../../core/items/item.js';
import type { Transcript } from '../../core/score/facts.js';
import {
  scoreSweepName,
  withScoreDefaults,
  type ScoreQuestion,
  type ScoreRequest,
} from '../../core/score/score.js';
import { scoreStudy } from '../../core/score/study.js';
import { standing } from '../../core/sweep/added-measure.js';
import { refuseUnstorable, type ResolvedSweep } from '../../core/sweep/design.js';
import { MAX_SUBMISSION_BYTES } from '../../core/sweep/file.js';
import { canonical } from '../../core/values/hash.js';
import { counted, excerpt } from '../../core/values/text.js';
import { settingOf, studyOf, type Context } from '../context.js';
import { episodePages, factsOf } from '../results/episodes.js';
import { fittedStudy } from '../results/fitted-study.js';
import { editionOf } from '../sweeps/edition.js';
import { checkNeeds, needsOf, type CheckedSweep } from '../sweeps/plan.js';
import { cellOfScore, SCORE_SEED, scoresOf } from './stored.js';

const FORCED =
  'The transcripts hold replies that a fork forced. The judge is not told which, and they count toward the score like those of a model.';

async function refuseName(context: Context, sweep: SweepRow, name: string): Promise<void> {
  if (sweep.kind === 'score')
    throw new InputError(`"${sweep.name}" is a score itself; score "${sweep.parent}"`);

  const { cells, added } = await context.definitionOf(sweep);
  const own = measuresIn(await fittedStudy(context, sweep), cells.values());
  if ([...own, ...standing(added)].some((it) => it.name === name)) {
    const message = `sweep "${sweep.name}" has a measure "${name}" already; use another name`;
    throw new InputError({ path: ['name'], message });
  }
}

function refuseChange(stored: SweepRow, was: ScoreQuestion, now: ScoreQuestion): void {
  for (const key of ['ask', 'judge', 'scale', 'per', 'conversation'] as const) {
    if (canonical(was[key]) === canonical(now[key])) continue;

    const before = canonical({ conversation: false, ...was }[key]);
    const message =
      `the score ${stored.name} began with ${excerpt(before)}; restore that, use another name, ` +
      `or delete it with "murmur remove ${stored.name}"`;
    throw new InputError({ path: [key], message });
  }
}

/** One for each finished episode. Those that the score has already stay as the judge read them. */
async function transcriptsOf(
  context: Context,
  sweep: SweepRow,
  { per }: ScoreQuestion,
  stored: Map<string, Item> | undefined,
): Promise<{ items: Item[]; forced: boolean }> {
  const study = studyOf(context, sweep);
  const all = new Map(stored);
  let bytes = 0;
  let forced = false;

  for await (const page of episodePages(context, sweep, { only: 'tabled', limit: 500 })) {
    for (const head of page.filter(({ episode }) => !all.has(episode))) {
      const { episode } = await settingOf(context, sweep, head);
      const facts = await factsOf(context, head);
      forced ||= facts.filter(isModelReplied).some((reply) => reply.forced);

      const turns = transcriptOf(study, facts, episode);
      const transcript: Transcript = { id: head.episode, turns };
      refuseUnstorable('transcript', [transcript], 'no judge can be sent it');

      if (per === 'turn' && turns.length > MAX_ROUNDS) {
        const message = `episode ${head.episode} has over ${counted(MAX_ROUNDS, 'turn')}; score it whole`;
        throw new InputError({ path: ['per'], message });
      }
      bytes += Buffer.byteLength(JSON.stringify(transcript));
      if (bytes > MAX_SUBMISSION_BYTES) {
        throw new InputError(
          `the transcripts of "${sweep.name}" take over ${MAX_SUBMISSION_BYTES / 2 ** 20} MiB; ` +
            `score it in parts, each a sweep of fewer seeds with "reuse: [${sweep.name}]"`,
        );
      }
      all.set(head.episode, transcript);
    }
  }
  if (all.size === 0)
    throw new InputError(`sweep "${sweep.name}" has no finished episode to score`);
  return { items: [...all.values()], forced };
}

/** The sweep that puts a question to a judge about each finished episode of another. Stores nothing. */
export async function checkScore(
  context: Context,
  scored: SweepRow,
  { name, limits = {}, ...asked }: ScoreRequest,
): Promise<CheckedSweep> {
  await refuseName(context, scored, name);

  const edition = await editionOf(context, scoreSweepName(scored.name, name));
  const question = withScoreDefaults(asked, edition);

  let stored: SweepRow | undefined;
  const twins: string[] = [];
  for (const score of await scoresOf(context.db, scored)) {
    const { params } = await cellOfScore(context, score.sweep);
    if (score.name === name) {
      refuseChange(score.sweep, params, question);
      stored = score.sweep;
    } else if (canonical(params) === canonical(question)) {
      twins.push(score.sweep.name);
    }
  }

  const cell = { ...cellOf(question), locate: (path: (string | number)[]) => path };
  refuseUnstorable('ask', [cell]);

  const known = stored && (await context.definitionOf(stored)).items;
  const { items, forced } = await transcriptsOf(context, scored, question, known);
  const sweep: ResolvedSweep = {
    name: scoreSweepName(scored.name, name),
    study: scoreStudy,
    scored: scored.name,
    edition,
    cells: [cell],
    items,
    seeds: [SCORE_SEED],
    // The same question under another name is not paid for again.
    reuse: stored?.reuse ?? twins,
    limits,
  };
  const needs = needsOf(scoreStudy, sweep);
  checkNeeds(context, needs, limits);
  return { sweep, needs, doubts: forced ? [{ message: FORCED }] : [] };
}
