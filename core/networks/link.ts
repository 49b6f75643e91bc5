import { range } from 'd3-array';

/** The first agent sees the actions of the second. Agents are numbered from 0. */
export type Link = readonly [observer: number, observed: number];

/** Two agents who observe each other. */
export type Tie = readonly [number, number];

export function mostLinks(agents: number): number {
  return agents * (agents - 1);
}

export function bothWays(ties: Tie[]): Link[] {
  return ties.flatMap(([a, b]): Link[] => [
    [a, b],
    [b, a],
  ]);
}

/** Every tie among the agents `from` up to, but not including, `to`. */
export function clique(from: number, to: number): Tie[] {
  return range(from, to).flatMap((a) => range(a + 1, to).map((b): Tie => [a, b]));
}

/** For each agent, those it observes, in order. */
export function observedBy(agents: number, links: readonly Link[]): number[][] {
  const observed = range(agents).map((): number[] => []);
  for (const [observer, peer] of links) observed[observer]?.push(peer);
  return observed.map((peers) => peers.sort((a, b) => a - b));
}
