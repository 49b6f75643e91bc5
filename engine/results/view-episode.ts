import type { EpisodeRow } from '../../adapters/postgres/episodes.js';
import type { SweepRow } from '../../adapters/postgres/sweeps.js';
import { scenesOf } from '../../core/episode/scenes-of.js';
import { turnsOf } from '../../core/episode/transcript.js';
import { isModelReplied } from '../../core/events/episode-facts.js';
import { describer } from '../../core/fork/describe.js';
import { withForkMarks } from '../../core/fork/mark-scenes.js';
import { withForcedTurns } from '../../core/score/forced-turns.js';
import type { EpisodeView } from '../../core/views/episode.js';
import { settingOf, studyOf, type Context } from '../context.js';
import { scoresOn, turnsScoredIn } from '../scores/verdicts.js';
import { factsOf, summariser } from './episodes.js';
import { relativesOf } from './relatives.js';

export async function viewEpisode(
  context: Context,
  sweep: SweepRow,
  head: EpisodeRow,
): Promise<EpisodeView> {
  const setting = await settingOf(context, sweep, head);
  const { episode } = setting;
  const study = studyOf(context, sweep);
  const { params = [], variables = [] } = study.changeable?.(episode.params, 1) ?? {};
  const facts = await factsOf(context, head);

  const describe = describer(study, facts);
  const scenes = withForkMarks(scenesOf(study, facts, episode), episode, describe);
  const scores = await scoresOn(context, sweep, head.episode, () => turnsOf(study, facts, episode));

  return {
    ...(await summariser(context, sweep))(head),
    ...(await relativesOf(context, sweep, setting, describe)),
    changeable: [...params, ...variables],
    ...(scores.length > 0 && { scores }),
    scenes: withForcedTurns(scenes, await turnsScoredIn(context, sweep, head)),
    calls: facts.filter(isModelReplied).map(({ type, ...call }) => call),
  };
}
