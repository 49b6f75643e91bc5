import { range, sum } from 'd3-array';
import fc from 'fast-check';
import { bothWays } from '../../../core/networks/link.js';
import { networkOf } from '../../../core/networks/network.js';
import { linksInRound } from '../../../core/networks/schedule.js';
import { modularity, structureOf } from '../../../core/networks/structure.js';
import { fits } from '../../../core/networks/topologies.js';

const pairsOf = (topology, agents, links, seed = 1) =>
  networkOf({ agents, topology }, links, seed).observed.flatMap((peers, agent) =>
    peers.map((peer) => [agent, peer]),
  );

test.each([
  ['hub', 0.33, 0.07],
  ['regular', 0.44, 0.21],
  ['barbell', 0.07, 0.45],
  ['expander', 0.38, 0.16],
])('%s, with 10 agents and 40 links, has gap %d and modularity %d', (topology, gap, modular) => {
  const structure = networkOf({ agents: 10, topology }, 40, 1).structure();

  expect(structure.spectral_gap).toBeCloseTo(gap, 2);
  expect(structure.modularity).toBeCloseTo(modular, 2);
});

test('a star, a cycle and the empty and complete networks measure as algebra says', () => {
  const star = range(1, 5).map((agent) => [agent, 0]);
  const cycle = range(5).map((agent) => [agent, (agent + 1) % 5]);

  expect(structureOf(5, star)).toEqual({
    link_count: 4,
    spectral_gap: 1,
    modularity: 0,
    degree_spread: 1.6,
    concentration: 1,
  });
  expect(structureOf(5, cycle)).toMatchObject({ spectral_gap: 0, concentration: 0.2 });
  expect(structureOf(5, [])).toMatchObject({ spectral_gap: 0, modularity: null });
  expect(structureOf(5, pairsOf('random', 5, 20)).spectral_gap).toBe(0.75);
});

test('128 separate pairs, the size at which Louvain overflows, have modularity 1 − 1/128', () => {
  const ties = range(128).map((pair) => [2 * pair, 2 * pair + 1]);
  expect(modularity(256, bothWays(ties))).toBeCloseTo(1 - 1 / 128, 9);
});

test.each([
  ['hub', 12],
  ['regular', 12],
  ['barbell', 12],
  ['expander', 5],
])('%s places exactly its budget, two-way, at every size that it accepts', (topology, largest) => {
  const sizes = range(2, largest + 1)
    .flatMap((agents) => range(1, agents * agents).map((links) => [agents, links]))
    .filter(([agents, links]) => fits(topology, agents, links));
  expect(sizes.length).toBeGreaterThan(5);

  for (const [agents, links] of sizes) {
    const pairs = pairsOf(topology, agents, links);
    const mirrored = pairs.filter(([a, b]) => a !== b && b < agents).map(([a, b]) => `${b},${a}`);

    expect(new Set(mirrored).size).toBe(links);
    expect(mirrored.sort()).toEqual(pairs.map(String).sort());
    if (topology === 'regular' || topology === 'expander') {
      expect(structureOf(agents, pairs).degree_spread).toBe(0);
    }
  }
});

test('random budgets nest within a seed, and differ between seeds', () => {
  expect(pairsOf('random', 10, 40)).toEqual(expect.arrayContaining(pairsOf('random', 10, 25)));
  expect(pairsOf('random', 10, 25)).toHaveLength(25);
  expect(pairsOf('random', 10, 25, 2)).not.toEqual(pairsOf('random', 10, 25));
});

const spending = (budget) =>
  range(1, budget.rounds + 1).map((round) => linksInRound(budget, round));

test('front spends at twice the rate, or at the most that fits, until nothing is left', () => {
  const front = (links) => spending({ agents: 10, rounds: 20, links, schedule: 'front' });

  expect(front(25)).toEqual([0, ...Array(9).fill(50), 25, ...Array(9).fill(0)]);
  expect(front(70)).toEqual([0, ...Array(14).fill(90), 70, ...Array(4).fill(0)]);
});

test('every schedule spends the same link-rounds, and back mirrors front', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 30 }), fc.nat(30), (rounds, links) => {
      const [constant, front, back] = ['constant', 'front', 'back'].map((schedule) =>
        spending({ agents: 6, rounds, links, schedule }),
      );
      expect([constant, front, back].map((it) => sum(it))).toEqual(
        Array(3).fill(links * (rounds - 1)),
      );
      expect(back).toEqual([0, ...front.slice(1).reverse()]);
    }),
    { seed: 1 },
  );
});
