import { range } from 'd3-array';
import type { Problem } from '../input/errors.js';
import { mostLinks, type Link } from './link.js';
import type { Wiring } from './network.js';
import { linksInRound, type Budget } from './schedule.js';
import { fits, nearestBudgets, type TopologyName } from './topologies.js';

/** The search for an expander takes seconds at this size, and grows with its cube. */
const MOST_EXPANDER_AGENTS = 64;

function ownProblems(list: Link[], { agents, links, schedule }: Budget): Problem[] {
  const seen = new Set<string>();

  for (const [index, link] of list.entries()) {
    const fault = (what: string): Problem[] => [
      { path: ['topology', index], message: `[${link.join(', ')}] ${what}` },
    ];
    if (Math.max(...link) >= agents) return fault(`is not among the agents, 0 to ${agents - 1}`);
    if (link[0] === link[1]) return fault('links an agent to itself; remove it');
    if (seen.has(String(link))) return fault('is listed twice; remove one');
    seen.add(String(link));
  }

  if (links !== list.length) {
    const message = `is ${links}, but topology lists ${list.length}; leave links out`;
    return [{ path: ['links'], message }];
  }
  if (schedule === 'constant') return [];
  return [{ path: ['schedule'], message: `a list of pairs cannot grow; use constant` }];
}

function namedProblems(topology: TopologyName, budget: Budget): Problem[] {
  const { agents, links, rounds, schedule } = budget;

  if (links > mostLinks(agents)) {
    const message = `${links} is more than the ${mostLinks(agents)} links that ${agents} agents allow`;
    return [{ path: ['links'], message }];
  }
  if (topology === 'expander' && agents > MOST_EXPANDER_AGENTS) {
    const message = `an expander has at most ${MOST_EXPANDER_AGENTS} agents; use random, or list your own pairs`;
    return [{ path: ['topology'], message }];
  }
  if (!fits(topology, agents, links)) {
    const nearest = nearestBudgets(topology, agents, links).join(' or ');
    const cure = nearest ? `the nearest that works is ${nearest}` : 'it needs at least 5 agents';
    const message = `${topology} cannot place ${links} links among ${agents} agents; ${cure}`;
    return [{ path: ['links'], message }];
  }

  const needed = new Set(range(2, rounds + 1).map((round) => linksInRound(budget, round)));
  const unfit = [...needed].find((count) => !fits(topology, agents, count));
  if (unfit === undefined) return [];

  const message = `${schedule} needs ${unfit} links in some rounds, which ${topology} cannot place; use constant, or topology random`;
  return [{ path: ['schedule'], message }];
}

/** Why a cell's networks cannot be built, if they cannot. */
export function networkProblems(cell: Wiring & Budget): Problem[] {
  const { topology } = cell;
  return typeof topology === 'string' ? namedProblems(topology, cell) : ownProblems(topology, cell);
}
