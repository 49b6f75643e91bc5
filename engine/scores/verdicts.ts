// What ties a score's episode to the one that its judge read, in both directions.
import { episodesByName, type EpisodeRow } from '../../adapters/postgres/episodes.js';
import { findSweep, type SweepRow } from '../../adapters/postgres/sweeps.js';
import { turnsOf } from '../../core/episode/transcript.js';
import type { PlayedTurn } from '../../core/episode/turn.js';
import { isForced } from '../../core/fork/forced.js';
import { facts as scoreFacts } from '../../core/score/facts.js';
import { excerpt } from '../../core/values/text.js';
import type { ScoreView } from '../../core/views/episode.js';
import { findStudy, settingOf, type Context } from '../context.js';
import { factsOf } from '../results/episodes.js';
import { cellOfScore, judgedAs, scoresOf } from './stored.js';

/** The scores that have a verdict on an episode. `played` gives its turns. */
export async function scoresOn(
  context: Context,
  sweep: SweepRow,
  episode: string,
  played: () => PlayedTurn[],
): Promise<ScoreView[]> {
  const views: ScoreView[] = [];

  for (const { name, sweep: score } of await scoresOf(context.db, sweep)) {
    const [head] = await episodesByName(
      context.db,
      score.id,
      await judgedAs(context, score, [episode]),
    );
    if (!head) continue;

    const { ask, judge, scale, per } = (await cellOfScore(context, score)).params;
    const turns = per === 'turn' ? played() : [];
    const verdicts = (await factsOf(context, head))
      .filter(({ type }) => type === 'score.given')
      .map((fact) => scoreFacts.options[0].parse(fact))
      .map(({ turn: number, value, reason, call }) => {
        const turn = turns[number - 1];
        const shown = turn && {
          ...turn,
          number,
          text: excerpt(turn.text),
          forced: isForced(turn.call),
        };
        return { turn: shown, value, reason, call };
      });

    const judged = { sweep: score.name, episode: head.episode };
    if (verdicts.length > 0) views.push({ name, ask, judge: judge.name, scale, judged, verdicts });
  }
  return views;
}

/** For an episode of a fork's score, the turns that its judge read. For any other, none. */
export async function turnsScoredIn(
  context: Context,
  { kind, parent }: SweepRow,
  { item }: EpisodeRow,
): Promise<PlayedTurn[]> {
  if (kind !== 'score' || !parent || !item) return [];

  const scored = await findSweep(context.db, 'name', parent);
  const study = scored && findStudy(context, scored);
  if (scored?.kind !== 'fork' || !study) return [];

  const [head] = await episodesByName(context.db, scored.id, [item]);
  if (!head) return [];

  const { episode } = await settingOf(context, scored, head);
  return turnsOf(study, await factsOf(context, head), episode);
}
