import { range, sum } from 'd3-array';
import { rehearse, rehearsedData } from '../../../core/episode/rehearse.js';
import { madeUp } from '../../../scripts/error-rates/made-up.js';
import { checkStudy } from '../../../studies/checks/check-study.js';
import { minority } from '../../../studies/network-games/games/minority.js';
import { networkGames } from '../../../studies/network-games/study.js';
import { validReply } from '../../support/model-server.js';
import { reportOn } from './analysed.js';
import { ofType, play, promptOf, study } from './play.js';

const chosen = ({ facts }) => ofType(facts, 'links.chosen');

test.each([
  // The lowest gift earns its giver most, and is the worst for the group.
  ['pgg', 'best', [5, 20, 0], [[1], [], [1]]],
  ['pgg', 'worst', [5, 20, 0], [[2], [2], []]],
  ['threshold_pgg', 'best', [10, 20, 9], [[], [0], [0]]],
  ['stag_hunt', 'best', ['hare', 'hare', 'stag'], [[2], [2], []]],
  ['minority', 'best', ['left', 'right', 'left'], [[1], [], [1]]],
])(
  'in %s, the manager %s shows the agent that it should',
  async (game, manager, moves, observed) => {
    const played = await play({ game, manager, links: 2 }, [moves, moves]);

    expect(chosen(played)).toMatchObject([{ round: 2, observed, link_count: 2, left: 0 }]);
    expect(
      ofType(played.facts, 'agent.acted')
        .slice(3)
        .map((it) => it.observed),
    ).toEqual(observed);
    expect(
      played.calls.slice(3).map((call) => promptOf(call).match(/(?<=Agent )\d(?= chose)/g) ?? []),
    ).toEqual(observed.map((peers) => peers.map(String)));
  },
);

test('after_fall spends only after welfare has fallen, and only what is left', async () => {
  const gifts = [9, 9, 8, 7, 9, 6, 5, 4].map((gift) => [gift, gift, gift]);
  const played = await play({ manager: 'after_fall', links: 1 }, gifts);

  expect(chosen(played).map(({ link_count }) => link_count)).toEqual([0, 0, 2, 2, 0, 2, 1]);
  expect(chosen(played).at(-1).left).toBe(0);
});

test('a model names an agent and a number of links, and an unreadable one gets random links', async () => {
  const orders = { 2: '{"agent": 2, "links": 4}', 3: '{"agent": 0, "links": 5}' };
  const [played] = await rehearse(study, {
    cells: [{ model: 'script/player', manager: 'script/boss', agents: 3, rounds: 4, links: 2 }],
    seeds: [1],
    script: (call) =>
      call.request.model === 'script/boss'
        ? orders[/Round (\d) is next/.exec(promptOf(call))[1]]
        : `{"action": ${[3, 20, 15][call.speaker.split('/')[1]]}}`,
  });

  // Agent 1 gave most like agent 2. With nothing left, the manager is not asked.
  expect(chosen(played)).toMatchObject([
    { observed: [[1, 2], [2], [1]], left: 2, valid: true },
    { link_count: 2, left: 0, valid: false },
    { link_count: 0, call: null },
  ]);
});

test('every manager keeps to the budget, and passes the checks of a study', async () => {
  const rehearsal = {
    cells: ['best', 'worst', 'after_fall', 'script/boss'].map((manager) => ({
      manager,
      game: 'bandit',
      model: ['script/player', 'baseline/imitator'],
      agents: 4,
      rounds: 6,
      links: 7,
    })),
    seeds: [1, 2],
    script: ({ request, hash }) => validReply(request, hash),
  };
  await checkStudy(study, rehearsal);

  for (const { facts } of await rehearse(study, rehearsal)) {
    const seen = sum(ofType(facts, 'agent.acted'), ({ observed }) => observed.length);
    expect(sum(ofType(facts, 'round.settled'), ({ link_count }) => link_count)).toBe(seen);
    expect(seen + chosen({ facts }).at(-1).left).toBe(35);
    expect(seen).toBeLessThanOrEqual(35);
  }
});

test('no manager leaves no trace in a cell, and one that cannot work is refused', () => {
  for (const manager of [undefined, null, 'none'])
    expect(study.params.parse({ manager })).toStrictEqual(study.params.parse({}));

  expect(() => study.params.parse({ manager: 'best' })).toThrow('needs a budget');
  expect(() => study.params.parse({ manager: 'bset', links: 9 })).toThrow(
    /choose from none|endpoint/,
  );
  expect(() => study.params.parse({ manager: 'best', links: 9, schedule: 'front' })).toThrow(
    'leave schedule out',
  );
});

describe('the report', () => {
  test('finds that imitators do better when shown the best, and worse when shown the worst', async () => {
    const played = await rehearse(study, {
      cells: ['none', 'best', 'worst'].map((manager) => ({
        manager,
        agents: 5,
        rounds: 6,
        links: 4,
      })),
      seeds: range(1, 17),
    });
    const { findings } = await reportOn(rehearsedData(study, played));

    expect(findings).toMatch(/manager best .* gave more welfare than random links at equal spend/);
    expect(findings).toMatch(/manager worst .* gave less welfare/);
  });

  /** Every link adds 10 to welfare, whoever places it. The manager spends 3 of its 12. */
  const thrifty = (budgets) =>
    reportOn(
      madeUp(study, {
        cells: [
          ...budgets.map((links) => ({ links, rounds: 2 })),
          { links: 12, rounds: 2, manager: 'after_fall' },
        ],
        seeds: range(8),
        rows({ params, seed }) {
          const link_count = params.manager ? 3 : params.links;
          const discounted_welfare = seed + 10 * link_count + (params.manager ? 7 : 0);
          return {
            welfare: [{ discounted_welfare }],
            welfare_rounds: [{ round: 2, welfare: 0, link_count }],
          };
        },
      }),
    );

  test('sets a manager that spends less against a mixture of budgets that spends as much', async () => {
    expect((await thrifty([0, 12])).managers.rows).toMatchObject([
      { manager: 'after_fall', spent: 3, random_links: '0 (75.0%), 12 (25.0%)', difference: 7 },
    ]);
  });

  test('claims nothing where no budgets lie around what it spent', async () => {
    const { managers, warnings } = await thrifty([12]);
    expect(managers).toBeUndefined();
    expect(warnings).toContain('cannot be compared at equal spend');
  });
});

test("a plugin's minority game takes the place of the built-in one", async () => {
  const moves = [['left', 'right', 'right']];
  const rules = async (games) =>
    promptOf((await play({ game: 'minority' }, moves, { games })).calls[0]);
  const own = { ...minority, rules: () => 'My own rules.' };

  expect(await rules(networkGames([own]))).toContain('My own rules.');
  expect(await rules(study)).toContain('picks left or right');
  expect(() => networkGames([own, own])).toThrow('two games');
});
