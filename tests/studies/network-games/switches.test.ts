import { mean, range } from 'd3-array';
import { rehearse, rehearsedData } from '../../../core/episode/rehearse.js';
import { ofType, play, promptOf, study } from './play.js';

describe('shuffle_seats', () => {
  /** The model in seat 0, the hub's, under each of 60 seeds. */
  async function hubs(params) {
    const played = await rehearse(study, {
      cells: [{ agents: 4, rounds: 1, links: 6, topology: 'hub', ...params }],
      seeds: range(1, 61),
      script: ({ request }) => (request.model === 'a/giver' ? '20' : '0'),
    });
    const found = [];
    for await (const { rows } of rehearsedData(study, played).episodes('actions')) {
      expect(
        rows.actions.map(({ agent_model, amount }) => `${agent_model} ${amount}`).sort(),
      ).toEqual(['a/giver 20', 'a/giver 20', 'a/keeper 0', 'a/keeper 0']);
      found.push(rows.actions[0].agent_model);
    }
    return found;
  }
  const model = ['a/giver', 'a/keeper'];

  test('without it the first model is always the hub', async () => {
    expect(new Set(await hubs({ model }))).toEqual(new Set(['a/giver']));
  });

  test('with it either is, whatever the order of the list', async () => {
    const seated = await hubs({ model, shuffle_seats: true });

    expect(await hubs({ model: model.toReversed(), shuffle_seats: true })).toEqual(seated);
    // Three standard errors of 60 draws at a half.
    expect(Math.abs(mean(seated, (hub) => hub === 'a/giver') - 0.5)).toBeLessThan(0.2);
  });
});

test.each([
  ['stag_hunt', ['stag', 'hare'], 'either hare or stag. Hunting stag pays 20'],
  ['el_farol', ['go', 'stay'], 'either stays at home or goes to a bar. Going pays 3'],
])(
  'rotate_options has the actions of %s take turns at coming first',
  async (game, [one, other], rules) => {
    const first = async (params, seed) =>
      (await play({ game, ...params }, [[one, other]], { seed })).calls[0];
    const [plain, odd, even] = [
      await first({}, 1),
      await first({ rotate_options: true }, 1),
      await first({ rotate_options: true }, 2),
    ];

    expect(odd.request).toEqual(plain.request);
    expect(promptOf(even)).toContain(rules);
    expect(promptOf(even)).toContain(`<"${other}" or "${one}">`);
    expect(even.request.schema.properties.action.enum).toEqual([other, one]);
  },
);

test('a placebo gives prompts as many words at any number of links, and shows no more', async () => {
  const gifts = [
    [11, 12, 13],
    [1, 2, 3],
  ];
  const last = async (params) => promptOf((await play(params, gifts)).calls.at(-1));
  const prompts = await Promise.all([0, 3, 6].map((links) => last({ links, placebo: true })));

  expect(new Set(prompts.map((prompt) => prompt.split(/\s+/).length)).size).toBe(1);
  expect(prompts[0]).toContain('Agent 0 chose privately. Agent 1 chose privately.\n');
  expect(prompts[2]).toBe(await last({ links: 6 }));
  expect(await last({ placebo: 'in secret' })).toContain('Agent 0 chose in secret.');
});

test('only baseline/lowest is noted as a positive control', () => {
  const params = study.params.parse({ model: ['baseline/lowest', 'baseline/imitator'] });

  expect(study.models(params).map(({ model, note }) => [model, note])).toEqual([
    ['baseline/lowest', 'A positive control: the effect is built in.'],
    ['baseline/imitator', undefined],
  ]);
});

test('baseline/lowest, at full strength, takes the lowest gift that it saw', async () => {
  const params = { model: ['baseline/lowest', 'a/x', 'a/x'], kappa: 1, eta: 0, noise: 0, links: 6 };
  const { facts } = await play(params, [
    [0, 15, 4],
    [0, 9, 17],
    [0, 0, 0],
  ]);
  const own = ofType(facts, 'agent.acted').filter(({ agent }) => agent === 0);

  expect(own.slice(1).map(({ action }) => action)).toEqual([4, 9]);
});

test('the switches are absent from a cell that does not set them', () => {
  const keys = Object.keys(study.params.parse({}));
  expect(
    keys.filter((key) => ['shuffle_seats', 'rotate_options', 'placebo'].includes(key)),
  ).toEqual([]);
});
