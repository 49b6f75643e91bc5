import { episodeAt } from '../../core/fork/lineage.js';
import { networkOf } from '../../core/networks/network.js';
import { linksInRound } from '../../core/networks/schedule.js';
import type { Action, Game, RoundSummary } from './game.js';
import type { GameEpisode, PastRound } from './state.js';

/** All that one agent learns of one round. Prompts and baseline agents are made from this alone. */
export interface View {
  action: Action;
  payoff: number | null;
  summary: RoundSummary | null;
  observed: { agent: number; action: Action }[];
}

/** For each agent, those whose last action it sees before it acts in this round, with no manager. */
export function observedIn(episode: GameEpisode, round: number): number[][] {
  const { params, seed } = episodeAt(episode, round);
  return networkOf(params, linksInRound(params, round), seed).observed;
}

/** By agent. A round is seen through the links that are in force in the next one. */
export function viewsOf(past: PastRound, episode: GameEpisode, game: Game): View[] {
  const network = past.shown?.observed ?? observedIn(episode, past.round + 1);
  const shown = past.acts.map(({ agent, action }) => ({ agent, action }));

  return past.acts.map(({ agent, action, payoff }) => ({
    action,
    payoff: game.hidesPayoffs ? null : payoff,
    summary: episode.params.summary === 'none' ? null : past.summary,
    observed: (network[agent] ?? []).flatMap((peer) => shown[peer] ?? []),
  }));
}
