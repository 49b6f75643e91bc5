import { sum } from 'd3-array';
import { playingSecondsOf } from '../../adapters/postgres/playing-time.js';
import { usageOf } from '../../adapters/postgres/replies.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { sizeFromPilot } from '../../analysis/power/from-pilot.js';
import { powerSummary, powerWarnings } from '../../analysis/power/sentences.js';
import { priced, tokensBy, totalsOf } from '../../core/calls/spend.js';
import { InputError } from '../../core/input/errors.js';
import { MAX_EPISODES } from '../../core/sweep/file.js';
import { primaryTest } from '../../core/sweep/primary.js';
import { counted } from '../../core/values/text.js';
import type { Power, PowerQuery } from '../../core/views/power.js';
import type { Context } from '../context.js';
import { joinAdded } from '../measures/results.js';
import { fittedStudy } from '../results/fitted-study.js';
import { hindsightOf } from '../results/hindsight.js';
import { historyOf } from '../results/history.js';
import { dataOf, finishedEpisodes } from '../results/sweep-data.js';
import { readScore } from '../scores/results.js';
import { scoresOf } from '../scores/stored.js';
import { ensureTables } from '../tables/rebuild.js';

type Bill = Pick<Power, 'episodes' | 'calls' | 'tokens' | 'cost' | 'seconds'>;

/** What so many episodes take, to judge by the pilot's. Replies that it copied count as paid for. */
async function billFor(context: Context, pilot: SweepRow, episodes: number | null): Promise<Bill> {
  if (episodes === null) return { episodes, calls: null, tokens: null, cost: null, seconds: null };

  const usage = await usageOf(context.db, pilot.id);
  const times = episodes / pilot.completed;
  const [paid, asked] = [sum(usage, (it) => it.calls), sum(usage, (it) => it.calls + it.reused)];
  const calls = Math.round(times * asked);
  if (usage.some((it) => it.calls === 0 && it.reused > 0))
    return { episodes, calls, tokens: null, cost: null, seconds: null };

  const scaled = usage.map((it) => {
    const factor = (times * (it.calls + it.reused)) / Math.max(1, it.calls);
    return { ...it, ...tokensBy((kind) => factor * it[kind]) };
  });
  const { tokens, cost } = totalsOf(priced(context.endpoints, scaled));
  const seconds =
    times * (paid > 0 ? asked / paid : 1) * (await playingSecondsOf(context.db, pilot.id));
  return { episodes, calls, tokens: Math.round(tokens), cost, seconds };
}

/** How large a sweep has to be, and what that takes, from this pilot. */
export async function planPower(
  context: Context,
  pilot: SweepRow,
  query: PowerQuery,
): Promise<Power> {
  if (pilot.kind !== 'design') {
    throw new InputError(
      pilot.kind === 'score'
        ? `"${pilot.name}" is a score; name "${pilot.parent}", and the score as --measure`
        : `"${pilot.name}" is a fork, which has branches and not seeds; its report says what size of effect it could have found`,
    );
  }

  const study = await fittedStudy(context, pilot);
  await ensureTables(context, study);
  const scores = [];
  for (const score of await scoresOf(context.db, pilot))
    scores.push(await readScore(context, score));
  const finished = await finishedEpisodes(context, pilot);
  const data = await dataOf(context, pilot, finished);
  const definition = await context.definitionOf(pilot);
  const { cells, items: stored, stop, edition } = definition;
  const primary = primaryTest(pilot.primary_test, edition);
  const found = hindsightOf(await historyOf(context, pilot), definition);
  // The sweep that is planned for names its test in advance, whatever the pilot did.
  const hindsight = found && { ...found, choseTest: false };
  const { added } = joinAdded(study, [{ name: pilot.name, definition, finished, scores }]);
  const sizing = await sizeFromPilot(study, data, { primary, scores, added, hindsight }, query);

  const [seeds, items] =
    sizing.seeds === null ? [sizing.pilot.seeds, sizing.items] : [sizing.seeds, stored.size || 1];
  const bill = await billFor(context, pilot, items && cells.size * items * seeds);

  const warnings = [
    finished.length < pilot.total &&
      `Only ${finished.length.toLocaleString('en-US')} of the pilot’s ${counted(pilot.total, 'episode')} are finished, and the figures assume that pairs go on being lost as often.`,
    scores.length > 0 &&
      bill.episodes !== null &&
      'The calls and the cost are without those of scoring.',
    Number(bill.episodes) > MAX_EPISODES &&
      `A sweep may have ${counted(MAX_EPISODES, 'episode')}; use fewer cells.`,
    stop && 'These figures are for a new sweep of a fixed size. One with stop cannot be extended.',
  ].filter((warning) => typeof warning === 'string');

  const { named, nextSeed, clusters, byItem, ceiling, silent, caveats, ...figures } = sizing;
  return {
    sweep: pilot.name,
    ...figures,
    ...bill,
    summary: powerSummary(sizing),
    warnings: [...powerWarnings(sizing), ...warnings],
  };
}
