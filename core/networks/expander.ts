import { least, max, range } from 'd3-array';
import { UndirectedGraph } from 'graphology';
import type { Random } from '../values/random.js';
import { bothWays, type Link, type Tie } from './link.js';
import { modularity, spectralGap } from './structure.js';

const CANDIDATES = 200;
const GAP_TOLERANCE = 0.15;
const SWAPS_PER_TIE = 3;

/** Swaps the ends of random pairs of ties, which keeps every agent's degree. */
function rewired(agents: number, start: Tie[], random: Random): Tie[] {
  const ties = [...start];
  const graph = new UndirectedGraph();
  range(agents).forEach((agent) => graph.addNode(agent));
  ties.forEach(([a, b]) => graph.addEdge(a, b));

  for (let swap = 0; swap < SWAPS_PER_TIE * ties.length; swap++) {
    const first = random.integer(0, ties.length - 1);
    const second = random.integer(0, ties.length - 1);
    const [a = 0, b = 0] = ties[first] ?? [];
    const [c = 0, d = 0] = random.shuffle(ties[second] ?? []);
    if (a === c || b === d || graph.hasEdge(a, c) || graph.hasEdge(b, d)) continue;

    graph.dropEdge(a, b);
    graph.dropEdge(c, d);
    graph.addEdge(a, c);
    graph.addEdge(b, d);
    ties[first] = [a, c];
    ties[second] = [b, d];
  }
  return ties;
}

/** Among random regular graphs that mix almost as fast as the best one, the least modular. */
export function expander(agents: number, regular: Tie[], random: Random): Link[] {
  let ties = regular;
  const candidates = range(CANDIDATES).map(() => {
    ties = rewired(agents, ties, random);
    return { ties, gap: spectralGap(agents, bothWays(ties)) };
  });

  const bestGap = max(candidates, ({ gap }) => gap) ?? 0;
  const fast = candidates.filter(({ gap }) => gap >= (1 - GAP_TOLERANCE) * bestGap);
  const chosen = least(fast, (candidate) => modularity(agents, bothWays(candidate.ties)));
  return bothWays(chosen?.ties ?? regular);
}
