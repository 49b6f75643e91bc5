import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { planText } from '../../../services/cli/print/plan.js';
import { connect } from '../../../services/client/connect.js';
import { runFork } from '../../../services/client/run-fork.js';
import { planFile, runSweep } from '../../../services/client/run-sweep.js';
import { readSweepFile } from '../../../services/client/sweep-file.js';
import { readGivenSweep } from '../../../services/bridge/given-sweep.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';
import { startModelServer } from '../../support/model-server.js';
import { workspace } from '../../support/murmur.js';
import { asking, planned } from '../../support/planned.js';
import { configFor } from '../../support/sweeps.js';

const BASE = `seeds: 2
params: { model: gpu/small, length: 2, talk: true }
grid: { tactic: { kind: Be kind., hostile: Be rude. } }
protocol:
  rounds: 2
  world: { secret: pick(range(9)) }
  roles: { a: { count: 2 } }
  each_round:
    - ask: all
      prompt: "{{ tactic }} Give {{ length }} of {{ secret }}.{% if talk %} Talk.{% endif %}"
      reply: { gift: { type: integer, min: 0, max: 3, otherwise: 0 } }
  measures: { gift: mean(all.gift) }
`;
/** 2 cells, 2 seeds, 2 rounds and 2 agents. */
const CALLS = 16;

let server, space, api;

beforeAll(async () => {
  server = await startModelServer();
  space = await workspace(configFor(server));
  await copyEmptyDatabase(join(space.folder, 'home/postgres'));
  api = await connect(space.env);
  await runSweep(api, await space.write('base.yaml', BASE));
});
beforeEach(() => server.reset());
afterAll(async () => {
  await api.close();
  await Promise.all([server.stop(), space.close()]);
});

const edited = (old: string, fresh: string) =>
  space.write('edited.yaml', `${BASE.replace(old, fresh)}reuse: [base]`);
const planOf = async (path: string) => planFile(api, await readSweepFile(path));

describe('a plan in another terminal', () => {
  async function planIn(env: object) {
    const other = await connect({ ...space.env, ...env });
    const file = await readSweepFile(join(space.folder, 'base.yaml'));
    return planFile(other, file).finally(other.close);
  }

  test("counts with its own prices, and not with those of the folder's holder", async () => {
    const prices = { small: { input: 1e6, output: 0 } };
    const config = await space.write('priced.yaml', configFor(server, { prices }));
    const plan = await planIn({ MURMUR_CONFIG: config });

    expect(plan.models[0].cost).toBeCloseTo(plan.models[0].input_tokens);
    expect(plan.warnings[0]).toMatch(/no stored one was read.*other settings/);
  });

  test('leaves an empty folder empty', async () => {
    const home = join(space.folder, 'empty');
    await mkdir(home);

    expect((await planIn({ MURMUR_HOME: home })).calls).toBe(CALLS);
    expect(await readdir(home)).toEqual([]);
  });
});

describe('under reuse', () => {
  test('a record that is inserted before an ask costs no call', async () => {
    const path = await edited('    - ask', '    - record: { n: secret }\n    - ask');
    const { calls, reused } = await planOf(path);

    expect([calls, reused]).toEqual([0, { calls: CALLS, episodes: 4 }]);
    expect((await runSweep(api, path)).state).toBe('complete');
    expect(server.counts.calls).toBe(0);
  });

  test.each([
    ['seeds: 2', 'seeds: 3', /^Some seeds are new, such as 3.$/],
    [
      'Be rude.',
      'Be curt.',
      /^"gift" in round 1: its prompt has "Be curt. .*" where it had "Be (rude|kind). /,
    ],
    ['gpu/small', '{ name: gpu/small, temperature: 0 }', /its temperature is 0, and was 0.7/],
    ['ask: all', 'ask: a', /its sampling seed differs/],
    [
      '  measures',
      '    - { ask: all, prompt: Why?, reply: { why: { type: text } } }\n  measures',
      /^"why" in round 1: "base" has no such call/,
    ],
  ])('plan says why calls are new when %j becomes %j', async (old, fresh, reason) => {
    const plan = await planOf(await edited(old, fresh));
    expect(plan.reused.reasons[0]).toMatch(reason);
    expect(planText(plan)).toContain(plan.reused.reasons[0]);
  });
});

test('a new sweep of the first edition grows and forks as one', async () => {
  const path = await space.write('first.yaml', `${BASE}  edition: 1`);
  await runSweep(api, path);
  expect((await runSweep(api, path, { seeds: 3 })).state).toBe('complete');
  expect(server.counts.calls).toBe(CALLS * 1.5);

  const { name } = await runFork(api, 'first', { round: 2, set: { length: 3 }, branches: 1 });
  expect((await api.verify(name)).problems).toEqual([]);
});

describe('a fork', () => {
  test.each([
    [{ length: 'abc' }, /--set.length: "abc" is not of the kind.*a number/],
    [{ talk: 'flase' }, /true or false/],
    [{ secret: 'seven' }, /a number/],
    [{ tactic: { file: 'rude.txt' } }, /give a text/],
    [{ tactic: 'hostil' }, /did you mean "hostile"/],
  ])('that sets %j is refused', async (set, message) => {
    await expect(api.planFork('base', { round: 2, set })).rejects.toThrow(message);
  });

  test('takes a name for its value, and no for false', async () => {
    const set = { tactic: 'hostile', talk: 'no' };
    await runFork(api, 'base', { round: 2, set, branches: 1 });
    const prompts = server.asked.map(({ body }) => body.messages.at(-1).content.split('\n')[0]);
    const treated = prompts.filter((prompt) => !prompt.includes('Talk.'));

    expect(treated).toHaveLength(CALLS / 2);
    for (const prompt of treated) expect(prompt).toMatch(/^Be rude. Give 2 of \d.$/);
  });
});

test("a DataFrame's gaps are missing, and it names its sweep as it did before", async () => {
  const rows = [{ age: 34, job: null }];
  const read = async (people) => {
    const written = { params: { people }, protocol: { roles: {} } };
    return (await readGivenSweep(api, { path: 'sweep', written, set: {} })).submission.sweep;
  };
  const [frame, list] = [await read({ $rows: rows }), await read(rows)];

  expect(frame.params.people).toStrictEqual([{ age: 34 }]);
  expect(list.params.people).toStrictEqual(rows);
  expect(frame.name).toBe(list.name);
});

test.each([
  ['calls: 10', []],
  [
    'calls: 4',
    [/^s.yaml:2: limits.calls: is 4, and the plan comes to up to 10, .* 40% of the way/],
  ],
  ['tokens: 100', [/limits.tokens: is 100/]],
  ['cost: 0.01', [/limits.cost: is 0.01/]],
])('plan tells whether ten calls reach the limit %s', async (limit, warnings) => {
  const plan = await planned({ 's.yaml': asking('Go.', `seeds: 10\nlimits: { ${limit} }`) });
  expect(plan.warnings).toEqual(warnings.map((warning) => expect.stringMatching(warning)));
});

test.each([
  ['3', undefined],
  ['[10, 20, 30]', expect.stringMatching(/^s.yaml:1: seeds: .*3 of these 3 name "hare" first/)],
])(
  'the seeds %s are refused only if options would not take turns under them',
  async (seeds, refusal) => {
    const sweep = `seeds: ${seeds}\nstudy: network-games\nparams: { game: stag_hunt, agents: 2, rounds: 1, model: gpu/m }`;
    expect((await planned({ 's.yaml': sweep })).refusal).toEqual(refusal);
  },
);
