import { max, range, sum } from 'd3-array';
import { DirectedGraph, UndirectedGraph } from 'graphology';
import louvainModule from 'graphology-communities-louvain';
import { stronglyConnectedComponents } from 'graphology-components';
import { EigenvalueDecomposition } from 'ml-matrix';
import { randomFrom } from '../values/random.js';
import { observedBy, type Link } from './link.js';

// The package's types declare a default export that its CommonJS build does not have.
const louvain = 'default' in louvainModule ? louvainModule.default : louvainModule;

const LOUVAIN_RUNS = 10;

export interface Structure {
  link_count: number;
  spectral_gap: number;
  modularity: number | null;
  degree_spread: number;
  concentration: number | null;
}

/** Drops floating-point dust, so that equal networks tie in rank statistics. */
function tidy(value: number): number {
  return Number(value.toFixed(10)) + 0;
}

/** 1 minus the second-largest eigenvalue modulus of the row-normalised observation matrix. */
export function spectralGap(agents: number, links: readonly Link[]): number {
  const rows = observedBy(agents, links).map(
    (peers, agent) => new Set(peers.length ? peers : [agent]),
  );
  const graph = new DirectedGraph();
  range(agents).forEach((agent) => graph.addNode(agent));
  links.forEach(([observer, observed]) => graph.addEdge(observer, observed));

  // The whole matrix has the eigenvalues of its components, which can be found more exactly.
  const moduli = stronglyConnectedComponents(graph).flatMap((component) => {
    const members = component.map(Number);
    const block = members.map((i) => members.map((j) => (rows[i]?.has(j) ? 1 / rows[i].size : 0)));
    const { realEigenvalues, imaginaryEigenvalues } = new EigenvalueDecomposition(block);
    return realEigenvalues.map((real, n) => Math.hypot(real, imaginaryEigenvalues[n] ?? 0));
  });
  return tidy(1 - (moduli.sort((a, b) => b - a)[1] ?? 0));
}

/** The best of several Louvain runs. Direction is ignored, and a two-way link counts twice. */
export function modularity(agents: number, links: readonly Link[]): number | null {
  if (links.length === 0) return null;

  const graph = new UndirectedGraph<object, { weight: number }>();
  range(agents).forEach((agent) => graph.addNode(agent));
  for (const [a, b] of links) graph.updateEdge(a, b, ({ weight = 0 }) => ({ weight: weight + 1 }));
  // With exactly 128 edges the library's 8-bit offsets overflow, and it errs or never returns.
  if (graph.size === 128) graph.mergeEdge('padding', 'more padding', { weight: 0 });

  const { uniform } = randomFrom('louvain');
  const runs = range(LOUVAIN_RUNS).map(() => louvain.detailed(graph, { rng: uniform }).modularity);
  // One community of everyone scores 0.
  return tidy(max([0, ...runs]) ?? 0);
}

export function structureOf(agents: number, links: readonly Link[]): Structure {
  const reversed = links.map(([observer, observed]): Link => [observed, observer]);
  const audiences = observedBy(agents, reversed).map((observers) => observers.length);
  const mean = links.length / agents;

  return {
    link_count: links.length,
    spectral_gap: spectralGap(agents, links),
    modularity: modularity(agents, links),
    degree_spread: tidy(Math.sqrt(sum(audiences, (size) => (size - mean) ** 2) / agents)),
    concentration: links.length ? tidy(sum(audiences, (size) => (size / links.length) ** 2)) : null,
  };
}
