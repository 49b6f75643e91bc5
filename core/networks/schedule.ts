import { mostLinks } from './link.js';

export const SCHEDULES = ['constant', 'front', 'back'] as const;

export interface Budget {
  agents: number;
  rounds: number;
  links: number;
  schedule: (typeof SCHEDULES)[number];
}

/** How many links are in force in a round. Every schedule spends links × (rounds − 1) in all. */
export function linksInRound({ agents, rounds, links, schedule }: Budget, round: number): number {
  if (round < 2 || round > rounds) return 0;
  if (schedule === 'constant') return links;

  const rate = Math.min(2 * links, mostLinks(agents));
  const roundsServedFirst = schedule === 'front' ? round - 2 : rounds - round;
  const left = links * (rounds - 1) - rate * roundsServedFirst;
  return Math.max(0, Math.min(rate, left));
}

/** The number of links in the episode's fullest network. */
export function peakLinks(budget: Budget): number {
  return Math.max(linksInRound(budget, 2), linksInRound(budget, budget.rounds));
}
