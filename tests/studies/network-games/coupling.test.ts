import { range } from 'd3-array';
import { rehearse, rehearsedData } from '../../../core/episode/rehearse.js';
import { randomFrom } from '../../../core/values/random.js';
import { reportOn } from './analysed.js';
import { promptOf, study } from './play.js';

async function played(cells, seeds, script = () => '') {
  return reportOn(
    rehearsedData(study, await rehearse(study, { cells, seeds: range(seeds), script })),
  );
}

const couplingOf = async (...design) => (await played(...design)).coupling.rows;

test.each([
  ['pgg', 0.2],
  ['sum_guessing', 0.6],
  ['el_farol', 0.4],
  ['bandit', 0.4],
])(
  'in %s, the regression recovers a kappa of %d, and 0 for unobserved peers',
  async (game, kappa) => {
    const [row] = await couplingOf([{ game, kappa, eta: 0, links: 30, rounds: 10 }], 40);

    expect(Math.abs(row.b_observed - kappa)).toBeLessThan(0.04);
    expect(Math.abs(row.b_unobserved)).toBeLessThan(0.05);
    expect(row.p_seed).toBeLessThan(0.001);
  },
);

test('each model of a mixed group gets a fit of its own', async () => {
  const model = ['baseline/imitator', 'baseline/random'];
  const [imitator, random] = await couplingOf([{ model, kappa: 0.5, eta: 0, links: 30 }], 12);

  expect([imitator.agent_model, random.agent_model]).toEqual(model);
  expect(Math.abs(imitator.b_observed - 0.5)).toBeLessThan(0.05);
  expect(Math.abs(random.b_observed)).toBeLessThan(0.15);
});

test('invalid actions are dropped, and so are agents who observe nobody or everybody', async () => {
  const topology = [
    [0, 1],
    [1, 0],
    [1, 2],
    [1, 3],
    [2, 0],
  ];
  const script = ({ speaker, seed }) => (speaker === 'act/2' ? 'Hmm.' : `${seed % 21}`);
  const [row] = await couplingOf(
    [{ model: 'script/model', agents: 4, rounds: 5, topology }],
    3,
    script,
  );

  // Only agent 0 is left, in rounds 2 to 5 of 3 episodes.
  expect(row).toMatchObject({ n: 12, episodes: 3, invalid_share: 0.25 });
});

test('agents that read only the anonymous mean are not said to follow their peers', async () => {
  const prompts = { outcome: 'News: {{summary}}' };
  const script = (call) => {
    const random = randomFrom(call.hash);
    const news = [...promptOf(call).matchAll(/^News: \D*(\d+(\.\d+)?)/gm)].at(-1);
    const gift = news ? random.normal(Number(news[1]), 3) : random.integer(0, 20);
    return `${Math.min(20, Math.max(0, Math.round(gift)))}`;
  };
  const cell = { model: 'script/model', agents: 6, rounds: 8, links: 24, prompts };
  const { coupling, findings, stated } = await played([cell], 12, script);

  // The mean of four peers tells more of the group's than the fifth peer does.
  expect(coupling.rows[0].b_difference).toBeGreaterThan(0.2);
  expect(coupling.rows[0].p_seed).toBeLessThan(0.01);
  expect(findings).toContain('observed and unobserved peers had no clearly different pull');
  expect(stated).toEqual([]);
});

test('imitators are said to follow their peers, also where each observes as many', async () => {
  const { findings } = await played([{ links: 40, topology: 'regular', rounds: 6 }], 8);
  expect(findings).toContain('In pgg, agents followed the peers they observed more');
});
