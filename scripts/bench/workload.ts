import { group } from 'd3-array';
import type { Call } from '../../core/calls/call.js';
import { rehearse } from '../../core/episode/rehearse.js';
import { builtInStudies } from '../../studies/index.js';

/** The cap on calls in flight, for every contender. */
export const SLOTS = 64;
/** How many episodes the other contenders run at once; Murmur chooses the same by itself. */
export const WINDOW = 24;
export const CALLS_PER_EPISODE = 200;

/** 10 agents × 20 rounds. The server always answers alike, so every episode has the same prompts. */
const params = { model: 'gpu/bench', game: 'pgg', links: 40, topology: 'regular' };

export function oneCell(episodes: number): object {
  return { name: 'bench', study: 'network-games', seeds: episodes, params };
}

/** An episode's requests by round, for the contenders that do not build prompts themselves. */
export async function recordedRounds(): Promise<Call['request'][][]> {
  const study = builtInStudies().find(({ name }) => name === 'network-games');
  if (!study) throw new Error('the games study is not built in');

  const [episode] = await rehearse(study, {
    cells: [params],
    seeds: [1],
    script: () => '{"action":10}',
  });
  const rounds = group(episode?.calls ?? [], (_, at) => Math.floor(at / 10));
  return [...rounds.values()].map((calls) => calls.map(({ request }) => request));
}
