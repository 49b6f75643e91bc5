import { sum } from 'd3-array';
import { episodeAt } from '../../../core/fork/lineage.js';
import { mostLinks } from '../../../core/networks/link.js';
import type { GameEpisode, State } from '../state.js';

/** What a manager may spend in a round. */
export interface Allowance {
  /** Link-rounds, for this round and all that follow. */
  left: number;
  /** The links of an even pace. */
  usual: number;
  /** The links of the `front` and `back` schedules' pace. */
  most: number;
}

/** The most links in a round, however many are left. */
export function ceilingIn(episode: GameEpisode, round: number): number {
  const { links, agents } = episodeAt(episode, round).params;
  return Math.min(2 * links, mostLinks(agents));
}

/** Each round after the first adds `links` to the budget, as under every schedule. */
export function allowanceIn({ episode, history }: State, round: number): Allowance {
  const linksIn = (at: number): number => episodeAt(episode, at).params.links;
  const { rounds } = episode.params;
  const links = linksIn(round);

  const saved = sum(history.slice(1), (past) => linksIn(past.round) - past.link_count);
  const left = Math.max(0, saved + links * (rounds - round + 1));
  return { left, usual: Math.min(left, links), most: Math.min(left, ceilingIn(episode, round)) };
}
