import { range } from 'd3-array';
import { EDGE_LIST_CURE } from '../../../core/networks/edge-list.js';
import { bothWays, clique, observedBy, type Link } from '../../../core/networks/link.js';
import { networkProblems } from '../../../core/networks/network-problems.js';
import { networkOf, type Wiring } from '../../../core/networks/network.js';
import { TOPOLOGY_NAMES } from '../../../core/networks/topologies.js';
import { Fault } from '../language/fault.js';
import { spend } from '../language/meter.js';
import { asInteger, asList, type Value } from '../language/value.js';
import { WORDS } from '../parsing/file.js';
import { asCount, asWord, compute, doubtOtherKeys, within } from './compute.js';
import type { Stage } from './stage.js';

/** The search for an expander takes about this many steps' time per pair of agents. */
const STEPS_PER_EXPANDER_PAIR = 500;

const line = (agents: number): Link[] => range(1, agents).map((seat) => [seat - 1, seat]);

const TIES: Record<(typeof WORDS.network)[number], (agents: number) => Link[]> = {
  full: (agents) => clique(0, agents),
  ring: (agents) => (agents > 2 ? [...line(agents), [agents - 1, 0]] : line(agents)),
  star: (agents) => range(1, agents).map((seat) => [0, seat]),
  line,
  none: () => [],
};

function linkOf(value: Value): Link {
  const named = value instanceof Map && [value.get('observer'), value.get('observed')];
  const [observer, observed, more] = named || asList(value);
  if (observer === undefined || observed === undefined || more !== undefined) {
    throw new Fault(`each link must be a pair of seats, [observer, observed]; ${EDGE_LIST_CURE}`);
  }
  // In the first edition, a file's rows hold text.
  const seat = (given: Value): number =>
    asCount(Infinity, 'seat')(typeof given === 'string' ? Number(given) : given);
  return [seat(observer), seat(observed)];
}

function wired(wiring: Wiring, links: number, seed: number): number[][] {
  const [problem] = networkProblems({ ...wiring, links, rounds: 1, schedule: 'constant' });
  if (problem) throw new Fault(problem.message);

  spend(wiring.agents ** 2 * (wiring.topology === 'expander' ? STEPS_PER_EXPANDER_PAIR : 1));
  return networkOf(wiring, links, seed).observed;
}

function shaped(shape: Value, agents: number, seed: number): number[][] {
  if (Array.isArray(shape))
    return wired({ agents, topology: asList(shape).map(linkOf) }, shape.length, seed);
  if (typeof shape === 'string' && /\S\s+\S/.test(shape))
    throw new Fault(`is a text, and no shape; ${EDGE_LIST_CURE}`);
  if (shape instanceof Map) {
    doubtOtherKeys(shape, ['topology', 'links']);
    const topology = asWord(TOPOLOGY_NAMES)(shape.get('topology') ?? 'random');
    return wired({ agents, topology }, asCount(Infinity, 'link')(shape.get('links') ?? null), seed);
  }
  const ties = TIES[asWord(WORDS.network)(shape ?? 'none')](agents);
  spend(ties.length);
  return observedBy(agents, bothWays(ties));
}

/** For each agent, those that it observes. */
export function neighboursOf(stage: Stage): number[][] {
  const { network } = stage.program.protocol;
  const { agents, episode } = stage.ledger.state;
  const build = (shape: Value): number[][] => shaped(shape, agents.length, episode.seed);
  if ('shape' in network) return compute(network.shape, stage, undefined, build);

  const shape = new Map<string, Value>([
    ['topology', compute(network.topology, stage, undefined, asWord(TOPOLOGY_NAMES))],
    ['links', compute(network.links, stage, undefined, asInteger)],
  ]);
  return within(network.links.path, stage, undefined, () => build(shape));
}
