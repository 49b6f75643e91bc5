import { range } from 'd3-array';
import { parse } from 'yaml';
import { checkStudy } from '../../../studies/checks/check-study.js';
import { protocolStudy } from '../../../studies/protocol/study.js';
import { validReply } from '../../support/model-server.js';
import { MODEL, play } from './play.js';

const HEARD = '{% for m in heard %}{{ m.agent }}:{{ m.say }} {% endfor %}Go.';
const saysSeat = ({ agent }) => `s${agent}`;

const talk = (ask: object = {}, protocol: object = {}, to: unknown = 'all') => ({
  roles: { player: { count: 3 } },
  rounds: 2,
  each_round: [{ ask: 'all', prompt: HEARD, reply: { say: { type: 'text', to } }, ...ask }],
  ...protocol,
});
const prompts = ({ asked }) => asked.map(({ prompt }) => prompt);

describe('asking', () => {
  test('replies given together are heard after all have answered, and never by their speaker', async () => {
    expect(prompts(await play(talk(), saysSeat))).toEqual([
      'Go.',
      'Go.',
      'Go.',
      '1:s1 2:s2 Go.',
      '0:s0 2:s2 Go.',
      '0:s0 1:s1 Go.',
    ]);
  });

  test('in turn, each hears what came since its last ask', async () => {
    expect(prompts(await play(talk({ order: 'in_turn' }), saysSeat))).toEqual([
      'Go.',
      '0:s0 Go.',
      '0:s0 1:s1 Go.',
      '1:s1 2:s2 Go.',
      '2:s2 0:s0 Go.',
      '0:s0 1:s1 Go.',
    ]);
  });

  test('in turn, "when" is tested at each turn', async () => {
    const { asked } = await play(
      talk({ order: 'in_turn', when: 'len(history) < 2' }, { rounds: 1 }),
      saysSeat,
    );
    expect(asked.map(({ agent }) => agent)).toEqual([0, 1]);
  });

  test.each([
    [
      'ring',
      [
        [1, 3],
        [0, 2],
        [1, 3],
        [0, 2],
      ],
    ],
    ['star', [[1, 2, 3], [0], [0], [0]]],
    ['line', [[1], [0, 2], [1, 3], [2]]],
    ['none', [[], [], [], []]],
    [
      [
        [1, 0],
        [2, 0],
        [0, 3],
      ],
      [[1, 2], [], [], [0]],
    ],
    [
      { topology: 'regular', links: 8 },
      [
        [1, 3],
        [0, 2],
        [1, 3],
        [0, 2],
      ],
    ],
  ])(
    'on the network %j, a message goes to those who observe its speaker',
    async (network, listeners) => {
      const { turns } = await play(
        talk({}, { network, rounds: 1, roles: { player: { count: 4 } } }, 'neighbours'),
      );
      expect(turns.map(({ heard_by }) => JSON.parse(heard_by))).toEqual(listeners);
    },
  );

  test('a field may go to the seat that the same reply chose', async () => {
    const reply = { target: { type: 'integer' }, say: { type: 'text', to: 'me.target' } };
    const { turns } = await play(talk({ reply }, { rounds: 1 }), ({ agent }) => ({
      target: (agent + 1) % 3,
      say: 'psst',
    }));
    expect(turns.map(({ heard_by }) => heard_by)).toEqual(['[]', '[1]', '[]', '[2]', '[]', '[0]']);
  });

  test.each([
    ['chat', ['1', 'ok', '2', 'ok', '3', 'ok', '4']],
    [2, ['2', 'ok', '3', 'ok', '4']],
    ['none', ['4']],
  ])('with memory: %s, the fourth request holds %j', async (memory, contents) => {
    const roles = { player: { memory, system: 'Born in {{ round }}.' } };
    const { asked } = await play(talk({ prompt: '{{ round }}' }, { rounds: 4, roles }), () => 'ok');
    expect(asked[3].messages.map(({ content }) => content)).toEqual(['Born in 0.', ...contents]);
  });

  test('a probe stays out of memory, and leaves "heard" as it was', async () => {
    const probe = {
      ask: 'all',
      keep: false,
      prompt: `Probe ${HEARD}`,
      reply: { view: { type: 'text' } },
    };
    const { asked } = await play(talk({}, { each_round: [probe, ...talk().each_round] }), saysSeat);
    expect(asked.at(-1).messages.map(({ content }) => content)).toEqual([
      'Go.',
      's2',
      '0:s0 1:s1 Go.',
    ]);
  });

  test('asks of one name in one round are told apart, and each samples with a seed of its own', async () => {
    const [ask] = talk().each_round;
    const { turns, asked } = await play({
      roles: { a: null },
      before: [ask],
      each_round: [{ repeat: 2, steps: [ask] }],
      after: [ask],
    });
    expect(turns.map(({ round, step }) => `${round} ${step}`)).toEqual([
      '0 say',
      '1 say',
      '1 say#2',
      '1 say#3',
    ]);
    expect(new Set(asked.map(({ seed }) => seed)).size).toBe(4);
  });

  test("a model's text is never evaluated", async () => {
    const { asked } = await play(talk(), () => '{{ 6 * 7 }} {% if');
    expect(asked[3].prompt).toBe('1:{{ 6 * 7 }} {% if 2:{{ 6 * 7 }} {% if Go.');
  });
});

describe('state', () => {
  test('names are set in order, each for all agents before any is written', async () => {
    const { measures } = await play(`
      roles: { a: { count: 3, vars: { x: me.agent + 1 } } }
      each_round:
        - for: all
          set: { x: "all[me.agent - 1].x", y: sum(all.x) * me.x }
      measures: { x0: "all[0].x", x1: "all[1].x", y0: "all[0].y" }`);
    expect(measures).toEqual({ x0: 3, x1: 1, y0: 18 });
  });

  test('a script sees the state from before the step', async () => {
    const { turns } = await play(`
      rounds: 2
      roles: { a: { count: 2, vars: { n: me.agent }, script: { n: "all[1 - me.agent].n + 10" } } }
      each_round: [{ ask: all, reply: { n: { type: integer } } }]`);
    expect(turns.map(({ value }) => value)).toEqual(['11', '10', '20', '21']);
  });

  test('"until" is tested after each pass, and "after" sees the last round played', async () => {
    const { records, measures } = await play(`
      roles: { a: }
      world: { n: 0 }
      rounds: 10
      until: n >= 5
      before: [{ record: { n: n } }]
      each_round:
        - { repeat: 9, until: n is even, steps: [{ set: { n: n + 1 } }, { record: { n: n } }] }
      measures: { last: round, late: "sum(records.n[-2:])" }`);
    expect(records.map(({ round, value }) => [round, value])).toEqual([
      [0, 0],
      [1, 2],
      [2, 4],
      [3, 6],
    ]);
    expect(measures).toEqual({ last: 3, late: 10 });
  });

  test('a growing list is stored by its additions', async () => {
    const { of, measures } = await play(`
      roles: { a: { vars: { past: [] } } }
      rounds: 100
      each_round: [{ for: all, set: { past: "me.past + [round]" } }]
      measures: { total: "sum(all[0].past)" }`);
    expect(measures.total).toBe(5050);
    expect(of('variable.set').at(-1).changes).toEqual([{ agent: 0, value: [100], appended: true }]);
  });

  test('roles are dealt to seats by seed, unless seating is fixed', async () => {
    const seatOfLiar = async (seating, seed) => {
      const protocol = {
        seating,
        roles: { solver: { count: 3 }, liar: null },
        measures: { at: 'liar[0].agent' },
      };
      return (await play(protocol, undefined, { seed })).measures.at;
    };
    const seats = (seating) => Promise.all(range(20).map((seed) => seatOfLiar(seating, seed)));
    expect(new Set(await seats('shuffled'))).toEqual(new Set([0, 1, 2, 3]));
    expect(new Set(await seats('fixed'))).toEqual(new Set([3]));
  });

  test('a role takes its model from a name, a parameter or an expression', async () => {
    const roles = {
      a: { model: 'x/a' },
      b: { model: 'judge' },
      c: { count: 2, model: 'pool[me.index]' },
      d: null,
    };
    const params = { judge: { name: 'x/j', temperature: 0 }, pool: ['x/p', 'x/q'] };
    const { calls } = await play(talk({}, { roles, rounds: 1, seating: 'fixed' }), undefined, {
      params,
    });
    expect(calls.map(({ request }) => `${request.model} ${request.temperature}`)).toEqual([
      'x/a 0.7',
      'x/j 0',
      'x/p 0.7',
      'x/q 0.7',
      `${MODEL} 0.7`,
    ]);
  });
});

describe('missing values', () => {
  const guessing = (measures: object, field = {}) => ({
    roles: { a: { count: 3, vars: { guess: 50 } } },
    each_round: [
      { ask: 'all', prompt: 'Guess.', reply: { guess: { type: 'integer', to: 'all', ...field } } },
    ],
    measures,
  });
  const secondFails = ({ agent }) => (agent === 1 ? 'Hm.' : { guess: 2 + agent });

  test('aggregates drop them, from denominators too', async () => {
    const names = {
      mean: 'mean(all.guess)',
      n: 'len(all.guess)',
      share: 'share(all.guess, 2)',
      sd: 'sd(all.guess)',
      has: 'all[1].guess is defined',
      or: 'all[1].guess | default(7)',
    };
    const { or: fallback, ...rest } = names;
    const { measures, turns, asked } = await play(guessing({ ...rest, fallback }), secondFails);

    expect(measures).toEqual({ mean: 3, n: 2, share: 0.5, sd: Math.SQRT2, has: 0, fallback: 7 });
    expect(turns[1]).toMatchObject({ value: null, valid: false, heard_by: '[]' });
    expect(asked).toHaveLength(4);
  });

  test('an aggregate of nothing, or none, makes its measure missing', async () => {
    const { measures } = await play(
      guessing({
        a: 'mode(all.guess) == 2',
        b: 'sum(all.guess) + 1',
        c: 'none',
        d: 'count(all.guess, 2)',
        e: 'len(all.guess)',
      }),
      () => 'Hm.',
    );
    expect(measures).toEqual({ a: null, b: null, c: null, d: 0, e: 0 });
  });

  test('any other use is an error that names the field and "otherwise"', async () => {
    for (const use of ['all[1].guess + 1', 'max(all[1].guess, 0)', '2 in all.guess[1:]']) {
      await expect(play(guessing({ use }), secondFails)).rejects.toThrow(
        /field "guess" of agent 1.*"otherwise"/,
      );
    }
  });

  test('"otherwise" stands in, is heard, and may repeat the last value', async () => {
    const { turns } = await play(guessing({}, { otherwise: 'me.guess' }), secondFails);
    expect(turns[1]).toMatchObject({ value: '50', valid: false, heard_by: '[0,2]' });
  });
});

describe('matching', () => {
  const groupsIn = async (match, count: number, rounds = 1, seed = 1) => {
    const protocol = {
      roles: { a: { count } },
      rounds,
      each_round: [{ match, steps: [{ set: { n: 1 } }] }],
    };
    return (await play(protocol, undefined, { seed }))
      .of('groups.matched')
      .map(({ groups }) => groups);
  };

  test.each([
    ['pairs', 7, [2, 2, 2]],
    ['one_pair', 7, [2]],
    [{ size: 3 }, 7, [3, 3]],
    [{ by: 'me.agent // 3' }, 7, [3, 3, 1]],
    [{ by: 'none if me.agent == 0 else 1' }, 7, [6]],
  ])('%j makes of %i agents disjoint groups of %j', async (match, count, sizes) => {
    const [groups] = await groupsIn(match, count);
    expect(groups.map(({ length }) => length)).toEqual(sizes);
    expect(new Set(groups.flat()).size).toBe(groups.flat().length);
  });

  test.each([4, 5])(
    'round_robin lets each of %i meet each other once, and then cycles',
    async (count) => {
      const cycle = count - 1 + (count % 2);
      const rounds = (await groupsIn('round_robin', count, cycle + 1)).map((groups) =>
        groups.map((pair) => String(pair.toSorted())),
      );
      const met = rounds.slice(0, cycle).flat();

      expect([met.length, new Set(met).size]).toEqual(Array(2).fill((count * (count - 1)) / 2));
      expect(rounds[cycle]).toEqual(rounds[0]);
    },
  );

  test('groups give the result of playing one after another', async () => {
    const { turns, measures } = await play(`
      roles: { a: { count: 6, script: { saw: "pot * 10 + len(heard)" } } }
      world: { pot: 0 }
      each_round:
        - match: pairs
          steps:
            - { ask: group, reply: { saw: { type: integer, to: all } } }
            - match: { size: 1 }
              steps: [{ set: { pot: pot + 1 } }]
      measures: { pot: pot }`);
    expect(turns.map(({ value }) => Number(value))).toEqual([0, 0, 22, 22, 44, 44]);
    expect(measures.pot).toBe(6);
  });

  test('groups are asked at once, also where they later add to one total', async () => {
    const protocol = parse(`
      roles: { a: { count: 6 } }
      world: { total: 0 }
      each_round:
        - match: pairs
          steps:
            - { ask: group, prompt: "{{ heard }}", reply: { n: { type: integer, to: group } } }
            - set: { total: total + sum(group.n) }
      measures: { total: total }`);
    const episode = { params: protocolStudy.params.parse({ model: MODEL, protocol }), item: null };
    const { random } = (await play(protocol)).episode;
    const waiting = [];
    const ask = () => new Promise((resolve) => waiting.push(resolve));

    const round = protocolStudy.round(protocolStudy.initial({ ...episode, random }), {
      round: 1,
      episode,
      changes: { params: [], variables: {}, forget: [] },
      ask,
    });
    await new Promise(setImmediate);
    expect(waiting).toHaveLength(6);

    waiting.reverse().forEach((resolve, at) => resolve({ value: [at], text: '', call: '' }));
    expect((await round).at(-1).measures).toEqual({ total: 15 });
  });

  test('inside a match, a role means its agents in the group', async () => {
    const { turns } = await play(`
      seating: fixed
      roles:
        buyer: { count: 2, script: { with: partner.agent } }
        seller: { count: 2 }
      each_round:
        - match: { by: me.index }
          steps: [{ ask: buyer, reply: { with: { type: integer, to: group } } }]`);
    expect(turns.map(({ agent, value, heard_by }) => [agent, value, heard_by])).toEqual([
      [0, '2', '[2]'],
      [1, '3', '[3]'],
    ]);
  });
});

describe('draws', () => {
  const drawing = `
    rounds: 2
    roles: { a: { count: 2, memory: none } }
    each_round:
      - { ask: all, when: extra, name: n, prompt: "Extra.", reply: { n: { type: integer } } }
      - ask: all
        prompt: "{{ '' if not extra or uniform(0, 1) < 2 else '?' }}{{ uniform(0, 1) }}"
        reply: { n: { type: integer } }`;

  test('differ by agent, round and seed, and not by cell, so that calls are shared', async () => {
    const drawn = async (extra, seed) =>
      (await play(drawing, undefined, { params: { extra }, seed })).asked.filter(
        ({ prompt }) => !prompt.startsWith('Extra'),
      );
    const [plain, extra, reseeded] = [
      await drawn(false, 1),
      await drawn(true, 1),
      await drawn(false, 2),
    ];

    expect(extra.map(({ hash }) => hash)).toEqual(plain.map(({ hash }) => hash));
    expect(new Set([...plain, ...reseeded].map(({ prompt }) => prompt)).size).toBe(8);
  });

  test('have the stated distributions, and a tie of mode is fair', async () => {
    const { measures } = await play(`
      roles: { a: { count: 400, vars: { u: "uniform(2, 4)", n: "normal(10, 3)", m: "mode([1, 1, 2, 2, 3])", p: "pick([0, 1])" } } }
      network: none
      measures: { u: mean(all.u), n: mean(all.n), sd: sd(all.n), m: mean(all.m), p: mean(all.p) }`);
    const [means, errors] = [
      { u: 3, n: 10, sd: 3, m: 1.5, p: 0.5 },
      { u: 0.029, n: 0.15, sd: 0.106, m: 0.025, p: 0.025 },
    ];
    for (const name in means)
      expect(Math.abs(measures[name] - means[name])).toBeLessThan(3.5 * errors[name]);
  });
});

test('recorded moves of a prisoner’s dilemma give the totals of its payoff table', async () => {
  const dilemma = `
    seating: fixed
    rounds: len(item.moves)
    roles:
      player: { count: 2, vars: { total: 0 }, script: { move: "item.moves[round - 1][me.agent]" } }
    each_round:
      - match: pairs
        steps:
          - { ask: group, reply: { move: { type: choice, choices: [C, D], to: group } } }
          - { for: group, set: { total: "me.total + points[me.move ~ partner.move]" } }
    measures: { first: "all[0].total", second: "all[1].total" }`;
  const params = { points: { CC: 3, CD: 0, DC: 5, DD: 1 } };

  const { measures } = await play(dilemma, undefined, {
    params,
    columns: { moves: ['CC', 'CD', 'DD', 'DC', 'DC'] },
  });
  expect(measures).toEqual({ first: 3 + 0 + 1 + 5 + 5, second: 3 + 5 + 1 + 0 + 0 });
});

test('the study keeps the contract', async () => {
  const protocol = parse(`
    rounds: 2
    roles: { a: { count: 4, vars: { total: 0 } }, b: { vars: { total: 0 }, script: { say: none, points: 1 } } }
    world: { pot: 0 }
    each_round:
      - { ask: all, order: shuffled, when: talk, prompt: "{{ heard }}", reply: { say: { type: text, to: all } } }
      - match: pairs
        steps:
          - ask: group
            prompt: "{{ me.total }}"
            reply: { points: { type: integer, per: range(5), max: 3, otherwise: 0, to: group } }
          - { for: group, set: { total: "me.total + partner.points[me.agent]" } }
          - set: { pot: pot + sum(group.total) }
      - record: { pot: pot }
    measures: { pot: pot }`);

  await checkStudy(protocolStudy, {
    cells: [true, false].map((talk) => ({ model: MODEL, talk, protocol })),
    seeds: [1, 2],
    script: ({ request, seed }) => (seed % 4 === 0 ? '' : validReply(request, seed)),
  });
});

test('a slip that 0.2.0 passed over is played as it was stored, and refused in a new sweep', async () => {
  const measures = { first: 'max(([3, 9] | sort[0]))', listed: '[1 not 0] | length' };
  const { cell, measures: values } = await play(talk({}, { measures }));
  expect(values).toEqual({ first: 9, listed: 2 });

  await expect(protocolStudy.check({ cells: [cell], items: [], seeds: [1] })).rejects.toThrow(
    'put a filter in brackets',
  );
});
