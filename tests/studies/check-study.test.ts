import { z } from 'zod';
import { checkStudy } from '../../studies/checks/check-study.js';

const model = { name: 'script/model', temperature: 0, max_tokens: 8 };
const spoke = z.object({ type: z.literal('agent.spoke'), agent: z.int(), text: z.string() });
const table = { columns: { agent: 'integer' }, key: ['agent'], rows: (fact) => [fact] };
const nothing = { findings: [], warnings: [], tables: [], figures: [] };
const result = { name: 'means', title: '', caption: '', warnings: [], columns: {}, rows: [] };

const ask = (context, agent) =>
  context.ask({ model, purpose: 'say', agent, messages: [], read: String, reminder: '' });
const speaking = (text) => async (state) => [{ type: 'agent.spoke', agent: 0, text: text(state) }];

const sound = {
  name: 'sound',
  title: 'Two agents speak twice',
  version: 1,
  params: z.strictObject({ rounds: z.int().default(2) }),
  facts: spoke,
  models: () => [{ model: model.name, calls: 4 }],
  initial: () => ({ said: [] }),
  round: (state, context) =>
    Promise.all(
      [0, 1].map(async (agent) => {
        return { type: 'agent.spoke', agent, text: (await ask(context, agent)).text };
      }),
    ),
  evolve: (state, fact) => ({ ...state, said: [...state.said, fact.text] }),
  done: (state) => state.said.length === 4,
  tables: { speeches: table },
  measures: () => [{ table: 'speeches', column: 'agent', label: 'agent' }],
  options: z.strictObject({}),
  analyse: async () => nothing,
  show: () => [],
};

const check = (changes) =>
  checkStudy(
    { ...sound, ...changes },
    { cells: [{}], seeds: [1, 2], script: () => `${Math.random()}` },
  );

async function inOrderOfArrival(state, context) {
  const facts = [];
  const speak = async (agent) => {
    const { text } = await ask(context, agent);
    facts.push({ type: 'agent.spoke', agent, text });
  };
  await Promise.all([0, 1].map(speak));
  return facts;
}

async function meanOfNothing(data) {
  const seeds = [];
  for await (const { seed } of data.episodes()) seeds.push(seed);
  return { ...nothing, findings: [`The mean is ${seeds[0] / seeds.length}.`] };
}

test('a sound study passes, even with a random script', async () => {
  await expect(check({})).resolves.toBeUndefined();
});

test.each([
  ['rehearsal: round 1 gave no facts', { round: async () => [] }],
  ['shape: a study needs a name', { name: 'My Study' }],
  [
    'shape: sound: "headline" is no part of a study; list every measure in "measures: (params) => [',
    { headline: { table: 'speeches', column: 'agent' } },
  ],
  ['shape: sound: "filter" is no part of a study; did you mean "filters"?', { filter: {} }],
  ['shape: sound: it lacks measures', { measures: undefined }],
  ['shape: sound: measures must be of the type function', { measures: [] }],
  ['shape: sound: every study already has a table scores', { tables: { scores: table } }],
  ['shape: sound: every study already has a table health', { analysisTables: ['health'] }],
  [
    'params: they must accept',
    { params: z.strictObject({ n: z.int().prefault(1).transform(String) }) },
  ],
  ['params: an unknown parameter', { params: z.object({}) }],
  ['params: control', { control: () => ({ rounds: 'none' }) }],
  ['facts: Date', { facts: spoke.extend({ at: z.date().optional() }) }],
  [
    'facts: agent.spoke does not survive',
    { facts: spoke.extend({ n: z.any().default(NaN).refine(Number.isNaN) }) },
  ],
  ['determinism: ', { round: speaking(() => `${Math.random()}`) }],
  ['replay: in round 2', { round: speaking((state) => (state.note = `${state.note}!`)) }],
  ['replay: in round 1', { round: inOrderOfArrival }],
  ['purity: ', { evolve: (state, fact) => (state.said.push(fact.text), state) }],
  [
    'purity: ',
    {
      initial: () => ({ said: [], seen: new Set() }),
      evolve: (state, fact) => (state.seen.add(fact), sound.evolve(state, fact)),
    },
  ],
  ['plan: an episode made 4 calls', { models: () => [{ model: model.name, calls: 3 }] }],
  [
    'tables: speeches.agent must be integer',
    { tables: { speeches: { ...table, rows: () => [{ agent: 0.5 }] } } },
  ],
  [
    'tables: a measure or a filter',
    { filters: { loud: { table: 'speeches', where: { loud: true } } } },
  ],
  ['show: 0.round', { show: () => [{ title: 'Round', blocks: [] }] }],
  [
    'analyse: the name "speeches"',
    { analyse: async () => ({ ...nothing, tables: [{ ...result, name: 'speeches' }] }) },
  ],
  [
    'analyse: means.n must be',
    {
      analyse: async () => ({
        ...nothing,
        tables: [{ ...result, columns: { n: 'integer' }, rows: [{}] }],
      }),
    },
  ],
  ['analyse: a missing number', { analyse: meanOfNothing }],
])('reports "%s"', async (problem, changes) => {
  await expect(check(changes)).rejects.toThrow(`- ${problem}`);
});
