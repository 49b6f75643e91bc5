import type { EpisodeView } from '../../../../core/views/episode.js';
import { joined } from '../../../cli/print/text.js';

export type Call = EpisodeView['calls'][number];

/** What the scenes call each agent. They may count from 1, where calls count from 0. */
export function speakersOf({ scenes, calls }: EpisodeView): Map<number | null, string> {
  const speeches = scenes.flatMap(({ blocks }) =>
    blocks.filter((block) => block.kind === 'speech'),
  );
  const agents = new Map<unknown, number | null>(calls.map(({ call, agent }) => [call, agent]));
  // Reversed, so that an agent's first speech names it.
  return new Map(
    speeches.toReversed().map(({ call, speaker }) => [agents.get(call) ?? null, speaker]),
  );
}

/** Says of an episode's calls whom each asked, and what for. */
export function callNamer(episode: EpisodeView): (call: Call) => string {
  const speakers = speakersOf(episode);

  return ({ purpose, agent, attempt }) => {
    const speaker = agent !== null && (speakers.get(agent) ?? `Agent ${agent}`);
    return joined([speaker, purpose, attempt > 1 && 'asked again'], ' · ');
  };
}

/** The step with which a fork forces this very call. An ask's name alone means its last turn. */
export function stepOf({ calls }: EpisodeView, { round, agent, purpose }: Call): string {
  const goesOn = calls.some(
    (it) => it.round === round && it.agent === agent && it.purpose === `${purpose}/2`,
  );
  return goesOn ? `${purpose}/1` : purpose;
}
