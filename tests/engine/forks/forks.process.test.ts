import { range } from 'd3-array';
import { connect } from '../../../services/client/connect.js';
import { readTable } from '../../../services/client/read-table.js';
import { runFork } from '../../../services/client/run-fork.js';
import { runSweep, watchSweep } from '../../../services/client/run-sweep.js';
import { scoreSweep } from '../../../services/client/score-sweep.js';
import { violations } from '../../events/published.js';
import { startModelServer, validReply, type Asked } from '../../support/model-server.js';
import { collect, workspace } from '../../support/murmur.js';

let near, far, space, api;

const promptOf = ({ messages }: Asked) => messages.at(-1).content;
const whole = { type: 'integer', min: 0, max: 99, otherwise: 0 };

/** Counts the prompts that it remembers, this one too. The large model counts in tens. */
function counter({ model, messages }: Asked) {
  const prompts = messages.filter(({ role }) => role === 'user').length;
  return JSON.stringify({ count: model === 'large' ? 10 * prompts : prompts });
}

// Each agent counts 1, 2, 3 and 4.
const COUNTING = {
  roles: { player: { count: 2 } },
  world: { total: 0 },
  rounds: 4,
  each_round: [
    {
      ask: 'player',
      prompt:
        'Round {{ round }}, agent {{ me.agent }}: {{ heard | length }} new of {{ history | length }}, total {{ total }}.',
      reply: { count: { ...whole, to: 'all' } },
    },
    { set: { total: 'total + sum(player.count)' } },
  ],
  measures: { counted: 'total' },
};

async function run(name: string, protocol: object, more: object = {}) {
  const file = await space.write(`${name}.yaml`, {
    params: { model: 'gpu/small' },
    protocol,
    ...more,
  });
  expect((await runSweep(api, file)).state).toBe('complete');
  near.asked.length = 0;
}

async function resultOf(name: string) {
  const { findings, warnings, tables } = await api.report(name);
  const rows = (table: string) => tables.find((it) => it.name === table).rows;
  return { name, findings, warnings, rows };
}

async function fork(sweep: string, request: object) {
  const { name, state } = await runFork(api, sweep, request);
  expect([state, (await api.verify(name)).problems]).toEqual(['complete', []]);
  return resultOf(name);
}

/** For one whose statistics are in question, and which is too large to play twice. */
const largeFork = async (sweep: string, request: object) =>
  resultOf((await runFork(api, sweep, request)).name);

beforeAll(async () => {
  [near, far] = await Promise.all([startModelServer(), startModelServer()]);
  const prices = { small: { input: 1, output: 1 }, large: { input: 100, output: 100 } };
  const endpoints = {
    gpu: { api: 'openai', urls: [near.openaiUrl], concurrency: 16, prices },
    far: { api: 'openai', urls: [far.openaiUrl], prices },
  };
  space = await workspace({ endpoints });
  await space.hold();
  api = await connect(space.env);

  near.script.chat = counter;
  const model = { name: 'gpu/small', temperature: 0.3, system: 'Count.' };
  await run('counting', COUNTING, { params: { model }, limits: { calls: 500, cost: 50 } });
});
beforeEach(() => {
  for (const server of [near, far]) {
    server.reset();
    server.script.chat = counter;
  }
});
afterAll(async () => {
  await api.close();
  await Promise.all([near.stop(), far.stop(), space.close()]);
});

describe('--forget', () => {
  test('empties a conversation and its messages, and leaves variables and other agents', async () => {
    const { name, rows, findings } = await fork('counting', { round: 3, forget: 0, branches: 2 });

    // It counts 1 and 2 in place of 3 and 4.
    expect(rows('contrasts')).toMatchObject([{ difference: -4 }]);
    expect(findings[0]).toMatch(
      /^In the treated arm, agent 0 loses its memory as round 3 starts\./,
    );
    expect(new Set(near.asked.map((it) => promptOf(it).split('\n')[0]))).toEqual(
      new Set([
        'Round 3, agent 0: 1 new of 2, total 6.',
        'Round 3, agent 1: 1 new of 2, total 6.',
        'Round 4, agent 0: 1 new of 3, total 12.',
        'Round 4, agent 1: 1 new of 3, total 12.',
        'Round 3, agent 0: 0 new of 0, total 6.',
        'Round 4, agent 0: 1 new of 1, total 10.',
        'Round 4, agent 1: 1 new of 3, total 10.',
      ]),
    );

    const events = await collect(api.events(name));
    expect(events.flatMap((it) => violations(`events/${it.type}.json`, it))).toEqual([]);
    expect(events.filter(({ type }) => type.includes('forgot')).map(({ data }) => data)).toEqual(
      range(2).map(() => ({ round: 3, agent: 0 })),
    );
  });

  test('takes several agents or all, and is one fork however they are listed', async () => {
    const both = await fork('counting', { round: 3, forget: [1, 0], branches: 1 });
    const all = await fork('counting', { round: 3, forget: 'all', branches: 1 });

    expect([both, all].map(({ rows }) => rows('contrasts')[0].difference)).toEqual([-8, -8]);
    expect(
      await api.planFork('counting', { round: 3, forget: [0, 1, 1], branches: 1 }),
    ).toMatchObject({
      name: both.name,
      exists: true,
      warnings: [expect.stringContaining('A test needs 6')],
    });
  });

  test('warns where it changes no prompt, and is refused where a prompt needs what is forgotten', async () => {
    const asking = (prompt: string) => ({
      ...COUNTING,
      roles: { player: { count: 2, memory: 'none' } },
      each_round: COUNTING.each_round.with(0, { ...COUNTING.each_round[0], prompt }),
    });
    await run('told', asking('The total is {{ total }}.'));
    await run(
      'needy',
      asking('Count.{% if round > 1 %} It said {{ history[-1].count }}.{% endif %}'),
    );

    expect((await api.planFork('told', { round: 2, forget: 1 })).warnings).toEqual([
      expect.stringContaining('agent 1 is sent the same with and without --forget'),
    ]);
    await expect(api.planFork('needy', { round: 2, forget: 1 })).rejects.toThrow('--forget: ');
  });
});

describe('another model in one seat', () => {
  const request = { round: 3, agent: 0, set: { model: 'far/large' }, branches: 3, name: 'seat' };

  test('is planned, checked and asked on its own endpoint, also after a pause and an import', async () => {
    const { models, treatments } = await api.planFork('counting', request);
    // Of 3 branches × 2 arms × 2 rounds × 2 agents, a quarter.
    expect(models).toMatchObject([
      { model: 'gpu/small', calls: 18 },
      { model: 'far/large', calls: 6 },
    ]);
    expect(models[1].cost / models[0].cost).toBeCloseTo(100 / 3, 0);
    expect(treatments).toEqual([
      'far/large (max_tokens: 512, temperature: 0.7) takes the seat of agent 0 from round 3 on',
    ]);

    const paused = await runFork(api, 'counting', {
      ...request,
      name: 'paused',
      limits: { calls: 0 },
    });
    expect(paused.state).toBe('paused');
    const archive = await api.archive('paused');
    await api.import(() => archive, 'seat');

    far.script.models = ['small'];
    await expect(api.resume('seat', { calls: 99 })).rejects.toThrow('no model "large"');
    far.script.models = ['large'];
    const { rows, findings } = await fork('counting', { ...request, limits: { calls: 99 } });

    // With its memory, it counts 30 and 40 in place of 3 and 4.
    expect(rows('contrasts')).toMatchObject([{ difference: 63 }]);
    expect(findings[0]).toContain(treatments[0]);
    expect(far.asked.map((it) => /agent \d/.exec(promptOf(it))[0])).toEqual(
      Array(6).fill('agent 0'),
    );

    const variables = await collect(readTable(api, 'seat', 'variables'));
    const large = variables.filter(({ model }) => model === 'far/large');
    expect(new Set(large.map(({ arm, agent, round }) => `${arm} ${agent} ${round}`))).toEqual(
      new Set(['treated 0 3', 'treated 0 4']),
    );
  });

  test('stays in its seat when the fork is forked, and can be scored', async () => {
    const again = { round: 4, forget: 0, branches: 1 };
    const { models } = await api.planFork('seat', again);
    const { rows } = await fork('seat', again);

    expect(models.map(({ calls }) => calls)).toEqual([18, 6]);
    // It counts 1 in place of 4, or 10 in place of 40.
    expect(rows('contrasts').map(({ parent_arm, difference }) => [parent_arm, difference])).toEqual(
      [
        ['control', -3],
        ['treated', -30],
      ],
    );

    near.script.chat = ({ messages }) =>
      JSON.stringify({
        reason: 'So.',
        answer: JSON.stringify(messages).includes('40') ? 'yes' : 'no',
      });
    await scoreSweep(api, 'seat', {
      name: 'tens',
      ask: 'Did anyone count in tens?',
      judge: 'gpu/judge',
    });
    const scored = (await resultOf('seat')).rows('contrasts');
    expect(scored.map(({ difference }) => difference)).toEqual([63, 1]);
  });

  test('keeps the settings that a dotted key does not name', async () => {
    await fork('counting', { round: 4, agent: 1, set: { 'model.name': 'far/large' }, branches: 1 });

    expect(far.asked).toHaveLength(1);
    expect(far.asked[0].body.temperature).toBe(0.3);
    expect(far.asked[0].messages[0]).toEqual({ role: 'system', content: 'Count.' });
  });

  test('has no effect, and costs no call of its own, if it is the model that was there', async () => {
    const same = { round: 4, agent: 1, set: { 'model.temperature': 0.3 }, branches: 1 };

    expect((await fork('counting', same)).rows('contrasts')).toMatchObject([{ difference: 0 }]);
    expect(near.asked).toHaveLength(2);
  });
});

test.each([
  [{ forget: 2 }, 'there is no agent 2; it has 2 agents'],
  [{ forget: 'ann' }, 'there is no agent "ann"; give a seat'],
  [{ forget: 'player' }, '2 agents have the role "player"'],
  [{ forget: 0, agent: 0 }, '--forget names its agent itself'],
  [{ forget: 0, set: { total: 1 } }, 'so that the effect has one cause'],
  [{ forget: 0, round: 'all' }, 'only resamples'],
  [{ agent: 2, set: { model: 'far/large' } }, 'there is no agent 2'],
  [{ agent: 0, set: { total: 1 } }, 'leave out --agent to change "total"'],
  [{ agent: 0, set: { model: 'nowhere/large' } }, 'no endpoint "nowhere"'],
  [{ agent: 0, set: { model: 'baseline/random' } }, 'no rule-based agent'],
  [{ agent: 0, set: { model: 'far/judge' } }, 'far/judge has no price'],
  [{ agent: 0, set: { model: ['far/large'] } }, 'one seat takes one model'],
  [{ agent: 0, set: { 'model.temprature': 1 } }, 'temprature'],
])('%j is refused', async (request, complaint) => {
  await expect(api.planFork('counting', { round: 3, ...request })).rejects.toThrow(complaint);
});

test("a fork keeps each of its parent's limits that it is not given", async () => {
  const request = { round: 4, forget: 1, branches: 1, limits: { calls: 0 } };

  expect(await api.planFork('counting', request)).toMatchObject({
    limits: { calls: 0, cost: 50 },
    warnings: [expect.stringContaining('A test needs 6'), expect.stringContaining('may pause')],
  });
  const paused = await runFork(api, 'counting', request);
  expect(paused).toMatchObject({ state: 'paused', limits: { calls: 0, cost: 50 } });

  const plain = await runFork(api, 'counting', { round: 4, forget: 0, branches: 1 });
  expect(plain.limits).toEqual({ calls: 500, cost: 50 });
});

test("a parent's limit on cost can be lifted, for a seat whose model has no price", async () => {
  const seat = { round: 4, agent: 0, set: { model: 'far/judge' }, branches: 1 };
  const { state, limits } = await runFork(api, 'counting', { ...seat, limits: { cost: null } });

  expect([state, limits]).toEqual(['complete', { calls: 500 }]);
});

test('a fork that is too small for any test says so in its plan, and as it starts', async () => {
  const request = { round: 4, forget: 0, branches: 6 };
  const warningsOf = async (more: object = {}) =>
    (await api.planFork('few', { ...request, ...more })).warnings;
  const few = expect.stringContaining('A test needs 6 parents, and this fork has 5');

  await run('few', COUNTING, { seeds: 5 });
  const [{ episode }] = (await api.episodes('few')).episodes;
  expect(await warningsOf()).toEqual([few]);
  expect(await warningsOf({ episodes: [episode] })).toEqual([]);
  expect(await warningsOf({ episodes: [episode], branches: 5 })).toEqual([
    expect.stringContaining('A test needs 6 branches, and this fork has 5'),
  ]);
  expect(await space.cli('fork', 'few', '--round', '4', '--forget', '0')).toMatchObject({
    stderr: few,
  });

  await run('few', COUNTING, { seeds: 6 });
  expect(await warningsOf({ forget: 1 })).toEqual([]);
});

test('a seat that holds another role in each parent is warned of, and one that does not is not', async () => {
  const protocol = {
    roles: { buyer: {}, seller: {} },
    rounds: 2,
    each_round: [{ ask: 'all', prompt: 'Count.', reply: { count: whole } }],
    measures: { counted: 'sum(all.count)' },
  };
  await run('dealt', protocol, { seeds: 6 });
  const warningsOf = async (request: object) =>
    (await api.planFork('dealt', { round: 2, ...request })).warnings;
  const mixed = [
    expect.stringContaining('Seat 1 is not the same agent in all parents (buyer, seller)'),
  ];
  const [{ episode }] = (await api.episodes('dealt')).episodes;

  expect(await warningsOf({ forget: 1 })).toEqual(mixed);
  expect(await warningsOf({ agent: 1, set: { model: 'far/large' } })).toEqual(mixed);
  expect(await warningsOf({ forget: 'all' })).toEqual([]);
  expect(await warningsOf({ forget: 1, episodes: [episode] })).toEqual([]);
});

test("a role's only agent is forked by that name, whichever seat it has", async () => {
  const protocol = {
    roles: { buyer: {}, seller: {} },
    rounds: 2,
    each_round: [{ ask: 'all', prompt: 'Count, {{ me.role }}.', reply: { count: whole } }],
    measures: { bought: 'sum(buyer.count)', sold: 'sum(seller.count)' },
  };
  await run('trade', protocol, { seeds: 4 });

  async function outcomes(request: object) {
    const { name, warnings } = await fork('trade', { round: 2, branches: 1, ...request });
    expect(warnings.join()).not.toContain('Seat');

    const rows = await collect(readTable(api, name, 'measures'));
    return [...new Set(rows.map(({ arm, measure, value }) => `${arm} ${measure} ${value}`))].sort();
  }
  const unchanged = ['control bought 2', 'control sold 2', 'treated bought 2'];

  expect(await outcomes({ forget: 'seller' })).toEqual([...unchanged, 'treated sold 1']);
  expect(await outcomes({ agent: 'seller', set: { model: 'gpu/large' } })).toEqual([
    ...unchanged,
    'treated sold 20',
  ]);
  near.asked.length = 0;
});

test('the same fork twice at once is made once, and another one cannot have its name', async () => {
  const request = { round: 4, set: { total: 0 }, branches: 2 };
  const started = await Promise.all([request, request].map((it) => api.fork('counting', it)));
  const ended = await Promise.all(started.map((status) => watchSweep(api, status)));

  expect(ended).toMatchObject(range(2).map(() => ({ name: started[0].name, state: 'complete' })));
  expect(near.asked).toHaveLength(2 * 2 * 2);

  const rivals = [0, 1].map((forget) =>
    api.fork('counting', { round: 4, forget, branches: 1, name: 'rival' }),
  );
  const settled = await Promise.allSettled(rivals);
  expect(settled.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  await watchSweep(api, await api.status('rival'));
});

describe('a forced reply with later speakers', () => {
  const reply = { agent: 1, reply: '{"count": 7, "remark": "Well."}' };
  const speakers = () => near.asked.map((it) => /agent (\d)/.exec(promptOf(it))[1]).join('');

  beforeEach(() => (near.script.chat = (asked) => validReply(asked, [asked.seed, asked.messages])));

  test('has those drawn anew in both arms, so that one parent shows no effect of their luck', async () => {
    await run('turns', {
      roles: { player: { count: 3 } },
      rounds: 1,
      each_round: [
        {
          ask: 'player',
          order: 'in_turn',
          prompt: 'You are agent {{ me.agent }}, and heard {{ heard.remark | join }}.',
          reply: { count: whole, remark: { type: 'text', to: 'all' } },
        },
      ],
      measures: { last: 'player[2].count' },
    });
    const request = { round: 1, ...reply, name: 'lone' };

    expect(await api.planFork('turns', request)).toMatchObject({ calls: 2 * 10, warnings: [] });
    const { rows, findings, warnings } = await fork('turns', request);

    expect(speakers()).toBe('2'.repeat(2 * 10));
    expect(new Set(near.asked.map(({ seed }) => seed)).size).toBe(10);
    expect(rows('contrasts')).toMatchObject([{ n: 10, verdict: 'unclear' }]);
    expect(findings[0]).toMatch(/^In the treated arm, the reply of agent 1 .* is forced to be/);
    expect(findings.join()).toContain('Sampling starts anew after the turn that is forced');
    expect(warnings).toEqual([]);
  });

  test('keeps what its own parent drew before a second reply is forced in that round', async () => {
    const episodes = await collect(readTable(api, 'lone', 'episodes'));
    const { episode } = episodes.find(({ arm }) => arm === 'control');
    await fork('lone', { episodes: [episode], round: 1, ...reply, agent: 2, branches: 2 });
    expect(speakers()).toBe('');

    await fork('lone', { episodes: [episode], round: 1, ...reply, agent: 0, branches: 2 });
    expect([...speakers()].sort().join('')).toBe('11112222');
  });
});

test('3 items with 10 seeds each are 3 observations, however alike an item’s seeds are', async () => {
  // The hint helps with two items, and harms with the third.
  near.script.chat = (asked) => {
    const [, gain, hint] = /gain (-?\d), hint (\d)/.exec(promptOf(asked));
    return JSON.stringify({ count: 20 + 5 * gain * hint + (asked.seed % 3) });
  };
  await space.write('gains.csv', 'id,gain\na,2\nb,3\nc,-1\n');
  const protocol = {
    roles: { player: { count: 1 } },
    rounds: 1,
    each_round: [
      { ask: 'player', prompt: 'gain {{ item.gain }}, hint {{ hint }}', reply: { count: whole } },
    ],
    measures: { counted: 'sum(player.count)' },
  };
  const params = { model: 'gpu/small', hint: 0 };
  await run('hints', protocol, { params, seeds: 10, items: 'gains.csv' });
  const { rows, findings } = await largeFork('hints', { round: 1, set: { hint: 1 } });

  expect(rows('contrasts')).toMatchObject([
    { difference: expect.closeTo(20 / 3), verdict: 'withheld' },
  ]);
  expect(findings[0]).toMatch(
    /^In the treated arm, hint is set to 1 .* needs 6 items, and this has 3/,
  );
  expect(findings.join()).toContain('clustered by item');
});

test('--round all finds the coin that decides 20 parents, though its changes cancel', async () => {
  near.script.chat = (asked) => validReply(asked, [asked.seed, asked.messages]);
  const protocol = {
    roles: { player: { count: 1 } },
    world: { coin: 0 },
    rounds: 3,
    each_round: [
      { ask: 'player', when: 'round < 3', prompt: 'Pick one.', reply: { count: whole } },
      { set: { coin: 'sum(player.count) % 2' }, when: 'round == 2' },
    ],
    measures: { heads: 'coin' },
  };
  await run('coin', protocol, { seeds: 20 });
  const { rows, findings } = await largeFork('coin', { round: 'all' });

  const [first, second, third] = rows('turning_points');
  expect(second).toMatchObject({ round: 2, n: 20 * 4, verdict: 'effect' });
  expect(second.share).toBeGreaterThan(0.85);
  expect([first.share + second.share, third.share]).toEqual([expect.closeTo(1), 0]);
  expect([first.verdict, third.verdict]).toEqual(['unclear', 'unclear']);
  expect(findings[0]).toContain('round 2 settled the most of heads');
});
