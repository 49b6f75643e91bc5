import { cross, mean, range } from 'd3-array';
import { z } from 'zod';
import type { Study } from '../../../core/study/study.js';
import type { Random } from '../../../core/values/random.js';
import type { Row } from '../../../core/values/table.js';
import { networkGames } from '../../../studies/network-games/study.js';
import type { Design } from '../design.js';
import { madeUp, type Tables } from '../made-up.js';

const AGENTS = 10;
const BUDGETS = [0, 10, 25, 40, 55, 70, 90];
const METRICS = ['spectral_gap', 'modularity', 'degree_spread', 'concentration'];

/** The paper's Spearman correlations of welfare with links. */
const TRENDS: Record<string, number> = {
  sum_guessing: 0.35,
  stag_hunt: 0.06,
  bandit: 0.89,
  pgg: -0.6,
  threshold_pgg: -0.24,
  el_farol: -0.54,
};
/** The paper's means in pgg, in SDs of a cell. */
const TOPOLOGIES: Record<string, number> = {
  hub: 0.56,
  regular: 0.49,
  expander: 0.04,
  barbell: -1.09,
};
/** How often a coupled agent copies a peer. The paper's slopes reach 0.66. */
const IMITATION = 0.3;
const CHOICES: Record<string, string[]> = {
  stag_hunt: ['stag', 'hare'],
  el_farol: ['go', 'stay'],
  bandit: ['1', '2', '3', '4', '5', '6'],
};

const wirings = [
  ...BUDGETS.map((links) => ({ links })),
  ...Object.keys(TOPOLOGIES).map((topology) => ({ links: 40, topology })),
  ...cross([25, 70], ['front', 'back'], (links, schedule) => ({ links, schedule })),
];
const cell = z.object({ game: z.string(), links: z.number(), topology: z.string() });
const study: Study = networkGames();

/** Two rounds. In the second, agents move with the anonymous mean, and may copy a peer they observe. */
function actionsOf(random: Random, game: string, links: number, imitation: number): Tables {
  const choices = CHOICES[game] ?? range(21).map(String);
  const first = range(AGENTS).map(() => random.integer(0, choices.length - 1));
  const summary = mean(first) ?? 0;
  const row = (round: number, agent: number, choice: number, peers: number[]): Row => {
    const observed = JSON.stringify(peers);
    const agent_model = 'baseline/imitator';
    return {
      round,
      agent,
      action: choices[choice] ?? '',
      amount: choice,
      valid: true,
      observed,
      agent_model,
    };
  };

  const second = range(AGENTS).map((agent) => {
    const peers = range(AGENTS).filter((peer) => peer !== agent && random.uniform() < links / 90);
    const copies = peers.length > 0 && random.uniform() < imitation;
    const aim = Math.round(random.normal(summary, choices.length / 4));
    const choice = copies
      ? first[random.pick(peers)]
      : Math.min(choices.length - 1, Math.max(0, aim));
    return row(2, agent, choice ?? 0, peers);
  });
  return {
    actions: [...first.map((choice, agent) => row(1, agent, choice, [])), ...second],
    welfare_rounds: [{ round: 1, welfare: 0, summary_value: summary }],
  };
}

/** The example's 15 cells and 12 seeds for each game. A quarter of welfare's variance is the seed's. */
export function sweepOf(games: string[]): Design['data'] {
  const cells = cross(games, wirings, (game, wiring) => ({ game, ...wiring }));

  return (random, real) => {
    const luck = range(13).map(() => new Map(games.map((game) => [game, random.normal(0, 0.5)])));

    return madeUp(study, {
      cells,
      seeds: range(1, 13),
      rows({ params, seed }) {
        const { game, links, topology } = cell.parse(params);
        const r = TRENDS[game] ?? 0;
        // The budgets' ranks have an SD of 2.
        const trend = (r / Math.sqrt(1 - r * r)) * ((BUDGETS.indexOf(links) - 3) / 2);
        const shape = game === 'pgg' ? (TOPOLOGIES[topology] ?? 0) : 0;
        const noise = random.normal(luck[seed]?.get(game) ?? 0, Math.sqrt(0.75));

        return {
          welfare: [{ seed, discounted_welfare: (real ? trend + shape : 0) + noise }],
          networks: [Object.fromEntries(METRICS.map((metric) => [metric, random.uniform()]))],
          ...actionsOf(random, game, links, real ? IMITATION : 0),
        };
      },
    });
  };
}

/** The design of examples/network-games.yaml, in which every effect of the paper is real at once. */
export const designs: Design[] = [
  {
    name: 'network-games: 6 games × 15 cells × 12 seeds',
    study,
    effect: 'links in pgg, r = −0.60',
    data: sweepOf(Object.keys(TRENDS)),
    finds: ({ name }) => /^(a trend of welfare with|any effect of) links.* in pgg$/.test(name),
  },
];
