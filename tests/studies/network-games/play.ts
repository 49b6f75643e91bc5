import { rehearse } from '../../../core/episode/rehearse.js';
import { networkGames } from '../../../studies/network-games/study.js';

export const study = networkGames();

export const promptOf = (call) => call.request.messages[0].content;
export const agentOf = (call) => Number(call.speaker.split('/')[1]);
export const roundOf = (call) => promptOf(call).match(/^Round \d+\./gm).length;
export const ofType = (facts, type) => facts.filter((fact) => fact.type === type);

/** One episode in which `moves[round - 1][agent]` is each action; null is an unreadable reply. */
export async function play(params, moves, { seed = 1, games = study } = {}) {
  const [episode] = await rehearse(games, {
    cells: [{ model: 'script/model', agents: moves[0].length, rounds: moves.length, ...params }],
    seeds: [seed],
    script: (call) => JSON.stringify({ action: moves[roundOf(call) - 1][agentOf(call)] }),
  });
  return episode;
}
