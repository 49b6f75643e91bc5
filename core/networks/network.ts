import { LRUCache } from 'lru-cache';
import { randomFrom } from '../values/random.js';
import { observedBy, type Link } from './link.js';
import { structureOf, type Structure } from './structure.js';
import { topologies, type TopologyName } from './topologies.js';

export interface Network {
  /** For each agent, those it observes. */
  observed: number[][];
  structure(): Structure;
}

export interface Wiring {
  agents: number;
  topology: TopologyName | Link[];
}

// Every game and model of a sweep plays on the same networks, and an expander takes a search.
const networks = new LRUCache<string, Network>({
  maxSize: 2_000_000,
  sizeCalculation: ({ observed }) => 100 + observed.flat().length,
});

function place({ agents, topology }: Wiring, links: number, seed: number): readonly Link[] {
  if (links === 0) return [];
  if (typeof topology !== 'string') return topology;
  return topologies[topology].place(agents, links, randomFrom(seed, 'network'));
}

/** The network that a seed gives when `links` links are in force. */
export function networkOf(wiring: Wiring, links: number, seed: number): Network {
  const { agents, topology } = wiring;
  const seeded = links > 0 && typeof topology === 'string' && topologies[topology].seeded;
  const key = `${agents} ${links} ${seeded ? seed : ''} ${String(topology)}`;

  const known = networks.get(key);
  if (known) return known;

  const placed = place(wiring, links, seed);
  let structure: Structure | undefined;
  const network = {
    observed: observedBy(agents, placed),
    structure: () => (structure ??= structureOf(agents, placed)),
  };
  networks.set(key, network);
  return network;
}
