import { range } from 'd3-array';
import fc from 'fast-check';
import { rehearse } from '../../../core/episode/rehearse.js';
import { defineGame } from '../../../studies/network-games/game.js';
import { networkGames } from '../../../studies/network-games/study.js';
import { agentOf, ofType, play, promptOf, roundOf, study } from './play.js';

const gifts = [
  [1, 2, 3],
  [4, 5, 6],
  [7, 8, 9],
];

/** Every action is a number of its own in the 1000s, and its payoff is that number in the 5000s. */
const traced = networkGames([
  defineGame({
    name: 'traced',
    kind: 'aligned',
    actions: () => range(1000, 1100),
    rules: () => 'No rules.',
    play: (actions) => ({
      payoffs: actions.map((action) => action + 4000),
      summary: { text: 'No news.', value: 0 },
    }),
    bestReply: ({ action }) => action,
  }),
]);

test("a prompt holds the agent's own past and the actions it observed, and no other", async () => {
  const cell = fc.record({
    links: fc.nat(20),
    schedule: fc.constantFrom('constant', 'front', 'back'),
    summary: fc.constantFrom('all', 'last', 'none'),
  });
  const moves = range(1, 6).map((round) => range(5).map((agent) => 1000 + 10 * round + agent));

  await fc.assert(
    fc.asyncProperty(cell, fc.nat(1000), async (params, seed) => {
      const { facts, calls } = await play({ game: 'traced', ...params }, moves, {
        seed,
        games: traced,
      });
      const acts = ofType(facts, 'agent.acted');
      expect(acts.flatMap(({ observed }) => observed)).toHaveLength(params.links * 4);

      for (const call of calls) {
        const own = acts.filter(
          ({ agent, round }) => agent === agentOf(call) && round <= roundOf(call),
        );
        const allowed = [
          ...own.slice(0, -1).flatMap(({ action }) => [action, action + 4000]),
          ...own.flatMap(({ round, observed }) => observed.map((peer) => moves[round - 2][peer])),
        ];
        const history = promptOf(call).split('Round 1.')[1];
        expect((history.match(/\d{4}/g) ?? []).map(Number).sort()).toEqual(allowed.sort());
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.each([
  ['sum_guessing', 0, 9],
  ['stag_hunt', 'stag', 'hare'],
  ['pgg', 0, 9],
  ['threshold_pgg', 0, 9],
  ['el_farol', 'go', 'stay'],
  ['bandit', 1, 2],
])(
  'in %s, an agent cannot tell when two that it does not observe swap actions',
  async (game, a, b) => {
    const [one, other] = await Promise.all(
      [
        [a, a, b],
        [a, b, a],
      ].map((moves) => play({ game, topology: [[1, 2]] }, [moves, moves])),
    );

    expect(promptOf(one.calls[3])).toBe(promptOf(other.calls[3]));
    expect(promptOf(one.calls[4])).not.toBe(promptOf(other.calls[4]));
  },
);

test('sum_guessing shows no payoff, even to a template that asks for it', async () => {
  const { calls } = await play(
    { game: 'sum_guessing', prompts: { outcome: '[{{payoff}}]' } },
    gifts,
  );
  expect(promptOf(calls.at(-1)).match(/\[.*\]/g)).toEqual(['[]', '[]']);
});

test('each prompt extends the one before, and every call has a sampling seed of its own', async () => {
  const { calls } = await play({ links: 4, schedule: 'back' }, gifts);

  for (const [index, call] of calls.slice(3).entries()) {
    expect(promptOf(call).startsWith(promptOf(calls[index]))).toBe(true);
  }
  expect(new Set(calls.map(({ seed }) => seed)).size).toBe(9);
});

test('cells share their calls until their links differ', async () => {
  const [none, all] = await Promise.all([0, 6].map((links) => play({ links }, gifts)));
  const shared = none.calls.map(({ hash }, index) => hash === all.calls[index].hash);

  expect(shared).toEqual([...Array(3).fill(true), ...Array(6).fill(false)]);
});

test.each([
  ['all', ['mean gift was 2', 'mean gift was 5']],
  ['last', ['mean gift was 5']],
  ['none', null],
])('summary: %s shows %j', async (summary, shown) => {
  const { calls } = await play({ summary }, gifts);
  expect(promptOf(calls.at(-1)).match(/mean gift was \d/g)).toEqual(shown);
});

test('an unreadable agent repeats its last action, or draws its first, and is marked invalid', async () => {
  const { facts, calls } = await play({}, [
    [null, 13],
    [null, 99],
  ]);
  const acts = ofType(facts, 'agent.acted');

  expect(acts.map(({ valid }) => valid)).toEqual([false, true, false, false]);
  expect(acts.map(({ action }) => action)).toEqual([acts[0].action, 13, acts[0].action, 13]);
  expect(range(21)).toContain(acts[0].action);
  expect(acts[3]).toMatchObject({ reply: '{"action":99}', call: calls.at(-1).hash });
});

test('in a mixed group, only the agents on a model make calls', async () => {
  const { calls, facts } = await play({ model: ['baseline/imitator', 'script/model'] }, gifts);

  expect(calls.map(agentOf)).toEqual([1, 1, 1]);
  expect(ofType(facts, 'agent.acted')[0]).toMatchObject({ valid: true, call: null });
});

test('an imitator moves by kappa toward its peer and by eta toward its best reply', async () => {
  const model = ['baseline/imitator', 'script/model'];
  const params = { model, kappa: 0.5, eta: 0.5, noise: 0, topology: [[0, 1]] };
  const { facts } = await play(params, [
    [0, 16],
    [0, 6],
    [0, 0],
  ]);
  const actions = ofType(facts, 'agent.acted').filter(({ agent }) => agent === 0);

  // Half of the peer's last gift, and half of the best reply, which is 0.
  expect(actions.slice(1).map(({ action }) => action)).toEqual([8, 3]);
});

test('an imitator with no links and no summary has nothing to move toward', async () => {
  const cells = [{ summary: 'none', noise: 0, rounds: 5 }];
  const [{ facts }] = await rehearse(study, { cells, seeds: [1], script: () => '' });
  const actions = ofType(facts, 'agent.acted').map(({ action }) => action);

  expect(actions.slice(-10)).toEqual(actions.slice(0, 10));
});

test('a round is shown with its actions and who observed whom', async () => {
  const { facts, episode } = await play({ topology: [[0, 2]] }, gifts);
  const own = facts.filter(({ type }) => /^(game|agent|round)\./.test(type));
  const [first, second] = study.show(own, episode);

  expect(first.blocks[0]).toMatchObject({ label: 'Rules' });
  expect(second.blocks[0].nodes[0]).toMatchObject({
    action: '4',
    level: 0.2,
    payoff: 24,
    observed: [2],
  });
});
