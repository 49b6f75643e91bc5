import { group } from 'd3-array';
import type { Call } from '../../core/calls/call.js';
import { rehearse } from '../../core/episode/rehearse.js';
import { builtInStudies } from '../../studies/index.js';

/** The cap on calls in flight, for every contender. */
export const SLOTS = 64;

/** A public goods game. The server always answers alike, so every episode has the same prompts. */
export interface Workload {
  episodes: number;
  game: { agents: number; rounds: number; links: number; conversation?: false };
}

const PAPERS_GAME = { agents: 10, rounds: 20, links: 40 };

export const long = (episodes: number): Workload => ({ episodes, game: PAPERS_GAME });

/** With the prompts of 0.2.0, whose history is one message. */
export function inOneMessage({ episodes, game }: Workload): Workload {
  return { episodes, game: { ...game, conversation: false } };
}

export function short(episodes: number): Workload {
  return { episodes, game: { agents: 2, rounds: 1, links: 2 } };
}

export const callsIn = ({ episodes, game }: Workload): number =>
  episodes * game.agents * game.rounds;

/** How many episodes the other contenders run at once, which is what Murmur chooses when embedded. */
export const windowOf = ({ game }: Workload): number => 4 + Math.ceil((3 * SLOTS) / game.agents);

function paramsOf(game: Workload['game']): Record<string, string | number | boolean> {
  return { model: 'gpu/bench', game: 'pgg', topology: 'regular', ...game };
}

export function oneCell({ episodes, game }: Workload): object {
  return { name: 'bench', study: 'network-games', seeds: episodes, params: paramsOf(game) };
}

/** An episode's requests by round, for the contenders that do not build prompts themselves. */
export async function recordedRounds(game = PAPERS_GAME): Promise<Call['request'][][]> {
  const study = builtInStudies().find(({ name }) => name === 'network-games');
  if (!study) throw new Error('the games study is not built in');

  const [episode] = await rehearse(study, {
    // A sweep gets this from its edition of the defaults, and a rehearsal has none.
    cells: [{ conversation: true, ...paramsOf(game) }],
    seeds: [1],
    script: () => '{"action":10}',
  });
  const rounds = group(episode?.calls ?? [], (_, at) => Math.floor(at / game.agents));
  return [...rounds.values()].map((calls) => calls.map(({ request }) => request));
}
