import { range } from 'd3-array';
import type { Random } from '../values/random.js';
import { expander } from './expander.js';
import { bothWays, clique, mostLinks, type Link, type Tie } from './link.js';

export const TOPOLOGY_NAMES = ['random', 'hub', 'regular', 'expander', 'barbell'] as const;
export type TopologyName = (typeof TOPOLOGY_NAMES)[number];

interface Topology {
  /** Whether the seed changes the network. */
  seeded: boolean;
  /** Whether it can place exactly this many links, from 1 to N(N−1). */
  fits(agents: number, links: number): boolean;
  place(agents: number, links: number, random: Random): Link[];
}

function hubTies(agents: number, hubs: number): number {
  return (mostLinks(agents) - mostLinks(agents - hubs)) / 2;
}

/** The fewest hubs that leave few enough ties to make disjoint pairs of the other agents. */
function hubCount(agents: number, links: number): number | undefined {
  return range(1, agents).find((hubs) => {
    const pairs = links / 2 - hubTies(agents, hubs);
    return Number.isInteger(pairs) && pairs >= 0 && 2 * pairs <= agents - hubs;
  });
}

function hub(agents: number, links: number): Tie[] {
  const hubs = hubCount(agents, links) ?? 0;
  const spokes = clique(0, agents).filter(([first]) => first < hubs);
  const pairs = range(links / 2 - spokes.length).map((n): Tie => [hubs + 2 * n, hubs + 2 * n + 1]);
  return [...spokes, ...pairs];
}

function fitsEqualDegrees(agents: number, links: number): boolean {
  return links % agents === 0 && links % 2 === 0;
}

function ringLattice(agents: number, links: number): Tie[] {
  const degree = links / agents;
  const neighbours = (step: number): Tie[] => range(agents).map((a) => [a, (a + step) % agents]);
  const ring = range(1, Math.floor(degree / 2) + 1).flatMap(neighbours);
  const antipodes = degree % 2 === 1 ? neighbours(agents / 2).slice(0, agents / 2) : [];
  return [...ring, ...antipodes];
}

/** The bridge takes the place of one tie, so ten agents need exactly the paper's 40 links. */
function barbell(agents: number): Tie[] {
  const half = Math.ceil(agents / 2);
  const bridge: Tie = [half - 1, half];
  return [...clique(0, half).slice(0, -1), bridge, ...clique(half, agents)];
}

export const topologies: Record<TopologyName, Topology> = {
  // One ordering of all pairs per seed, so a larger budget holds every link of a smaller one.
  random: {
    seeded: true,
    fits: () => true,
    place: (agents, links, random) => random.shuffle(bothWays(clique(0, agents))).slice(0, links),
  },
  hub: {
    seeded: false,
    fits: (agents, links) => hubCount(agents, links) !== undefined,
    place: (agents, links) => bothWays(hub(agents, links)),
  },
  regular: {
    seeded: false,
    fits: fitsEqualDegrees,
    place: (agents, links) => bothWays(ringLattice(agents, links)),
  },
  expander: {
    seeded: true,
    fits: fitsEqualDegrees,
    place: (agents, links, random) => expander(agents, ringLattice(agents, links), random),
  },
  barbell: {
    seeded: false,
    fits: (agents, links) =>
      agents >= 5 && links === mostLinks(Math.ceil(agents / 2)) + mostLinks(Math.floor(agents / 2)),
    place: (agents) => bothWays(barbell(agents)),
  },
};

/** No links at all make the empty network, whatever the topology. */
export function fits(topology: TopologyName, agents: number, links: number): boolean {
  return links === 0 || (links <= mostLinks(agents) && topologies[topology].fits(agents, links));
}

/** The closest budgets below and above `links`, other than 0, that a topology can place. */
export function nearestBudgets(topology: TopologyName, agents: number, links: number): number[] {
  const works = (budget: number): boolean => fits(topology, agents, budget);
  const below = range(Math.min(links, mostLinks(agents)), 0, -1).find(works);
  const above = range(links + 1, mostLinks(agents) + 1).find(works);
  return [below, above].filter((budget) => budget !== undefined);
}
