import { parse } from 'yaml';
import { asking, planned } from '../../support/planned.js';
import { play } from './play.js';

describe('a text', () => {
  test.each([
    [
      'grid: { x: [no, yes] }',
      '{% if x %}Chat.{% endif %}Go.',
      'the text "no" would count as true',
    ],
    ['params: { x: "False" }', '{{ 1 if not x else 2 }}', 'would count as true'],
    ['params: { x: "0" }', '{{ x and 1 }}', 'would count as true'],
    ['params: { x: [Y, N] }', '{{ x | select | list }}', 'the text "N" would count as true'],
    ['params: { x: "34" }', '{{ x * 2 }}', '* would repeat the text "34"'],
    ['params: { x: "$4,500" }', '{{ 2 * x }}', '* would repeat'],
    ['params: { x: "3" }', '{{ x + x }}', '+ would join'],
    ['params: { x: ["9", "34"] }', '{{ x | sort }}', 'in the order of letters'],
    ['params: { x: "3" }', '{{ x == 3 }}', 'compares a number with the text "3"'],
    ['params: { x: false }', "{{ x in ['no'] }}", 'compares false with the text "no"'],
    ['params: { x: 4O }', '{{ x | float }}', 'would make 0 of the text "4O"'],
  ])(
    'under %s, in %s, is refused, and only warned of in a stored sweep',
    async (head, prompt, cause) => {
      const files = { 's.yaml': asking(prompt, head) };
      const { refusal } = await planned(files);

      expect(refusal).toMatch(/^s.yaml:7: /);
      expect(refusal).toContain(cause);
      expect((await planned(files, { edition: 1 })).warnings).toEqual([
        expect.stringContaining(cause),
      ]);
    },
  );

  test.each([
    ['no', "{{ x == 'yes' }} {{ x or 'unknown' }} {{ x | default('a', true) }}", 'False no no'],
    ['"007"', '{{ x | int * 2 }} {{ x ~ x }}', '14 007007'],
    ['4O', "{{ x | float('?') }} {{ '-' * 3 }}", '? ---'],
  ])('%s is left alone in %s', async (value, prompt, text) => {
    expect(
      (await planned({ 's.yaml': asking(prompt, `params: { x: ${value} }`) })).prompts,
    ).toEqual([text]);
  });

  test('that says no is found in any row', async () => {
    const rows = `n,smoker\n${Array.from({ length: 5000 }, (_, n) => `${n},yes`).join('\n')}\n5000,no`;
    const sweep = asking("{{ 'a' if item.smoker else 'b' }}", 'items: t.csv');
    expect((await planned({ 's.yaml': sweep, 't.csv': rows })).refusal).toContain(
      '"no" would count as true',
    );
  });

  test('that is F, as R and Postgres write false, is found in the data', async () => {
    const sweep = asking("{{ 'a' if item.smoker else 'b' }}", 'items: t.csv');
    const { refusal } = await planned({ 's.yaml': sweep, 't.csv': 'n,smoker\n1,T\n2,F' });
    expect(refusal).toContain('"F" would count as true');
  });

  test('that is a choice is found, whichever one a rehearsal draws', async () => {
    const sweep = asking('Go?', '').replace(
      'type: text',
      'type: choice, otherwise: true, choices: [yes, a, b, c, d, e, f, g, h, i, j, k, l, m, o, p, no]',
    );
    const { refusal } = await planned({
      's.yaml': `${sweep}  measures: { went: '1 if all[0].say else 0' }`,
    });
    expect(refusal).toContain('"no" would count as true');
  });

  const spoken = (measure: string, said: string) =>
    play({ ...parse(asking('Go?', '')).protocol, edition: 2, measures: { measure } }, () => said, {
      columns: { answer: said },
    });

  test('that a model says is speech, also if it is "no"', async () => {
    expect((await spoken('1 if all[0].say else 0', 'no')).measures).toEqual({ measure: 1 });
    expect((await spoken('all[0].say | int', 'many')).measures).toEqual({ measure: 0 });
  });

  test('of digits that a model says is never taken for unequal to that number', async () => {
    await expect(spoken('all[0].say == 42', '42')).rejects.toThrow('compares a number');
  });
});

const GAME = `params: { model: gpu/m }
protocol:
  rounds: 3
  world: { stock: 10 }
  roles:
    a: { count: 4, vars: { total: 0 } }
  each_round:
    - ask: a
      prompt: Give.
      reply: { gift: { type: integer, min: 0, max: 3, otherwise: 0 } }
    - set: { stock: stock - 1 }
    - { for: all, set: { total: me.total + me.gift } }
`;

const role = (text: string) => ['count: 4,', `count: 4, ${text},`];
const key = (text: string) => ['  rounds: 3', `  rounds: 3\n  ${text}`];
const step = (text: string) => ['    - set:', `    - ${text}\n    - set:`];
const ask = (text: string) => ['Give.', `Give.\n      ${text}`];
const field = (text: string) => ['otherwise: 0 } }', `otherwise: 0 }, b: { ${text} } }`];

function changed(...changes: string[][]) {
  const text = changes.reduce((all, [old, fresh]) => all.replace(old, fresh), GAME);
  expect(text).not.toBe(GAME);
  return { 's.yaml': text };
}

test.each([
  [
    [role(`memory: "0 if round == 3 else 'chat'"`)],
    /^s.yaml:6: .*memory: is computed once.*"round"/,
  ],
  [[role('memory: stock')], /cannot follow "stock"/],
  [[role('memory: me.total')], /cannot follow "total"/],
  [[role('memory: null')], /memory: is empty/],
  [[role('system: "It is round {{ round }}."')], /system: is computed once/],
  [
    [role('system: "You have {{ stock }}."'), key('before: [set: { stock: 5 }]')],
    /cannot follow "stock"/,
  ],
  [[['rounds: 3', 'rounds: 3 if stock > 8 else 2']], /rounds: .*end early with "until"/],
  [[['stock: 10', 'stock: 10 * round']], /stock: is computed once/],
  [[['total: 0', 'total: len(heard)']], /cannot follow "heard"/],
  [[['rounds: 3', 'until: stock < 8']], /^s.yaml:3: .*only one round/],
  [[key('network: ring')], /^s.yaml:4: .*nothing follows it/],
  [
    [key('network: shape'), ['gpu/m', 'gpu/m, shape: { topolgy: hub, links: 6 }']],
    /did you mean "topology"/,
  ],
  [
    [['  roles:', '  roles:\n    b: { vars: { total: 0, gift: 0 }, script: {}, system: Hi. }']],
    /system: a role with a script/,
  ],
  [
    [['params: { model: gpu/m }', 'grid: { model: [gpu/m, gpu/n] }'], role('model: gpu/o')],
    /^s.yaml:1: .*varies, but/,
  ],
  [[step('{ when: null, set: { n: 1 } }')], /when: is empty/],
  [[ask('keep: [stock > 8]')], /is no condition/],
  [[ask('name: "gift {{ round }}"')], /name: is no template/],
  [[field('type: choice, choices: [me.total, 0]')], /"me.total" is just that text/],
  [[field('type: choice, per: [x, y], choices: { x: [1], y: [2] }')], /the same choices/],
  [[step('{ ask: a, prompt: Hi., format: json, reply: { say: { type: text } } }')], /a lone text/],
  [
    [
      step('{ match: how, steps: [set: { n: 1 }] }'),
      ['gpu/m', 'gpu/m, how: { size: 2, by: role }'],
    ],
    /"by" would be ignored/,
  ],
  [
    [step('{ match: pairs, steps: [record: { n: sum(group.gift) }] }')],
    /^s.yaml:11: .*each group replaces.*after the match/,
  ],
  [
    [step('{ match: pairs, steps: [set: { n: sum(group.gift) }, record: { m: n }] }')],
    /each group replaces/,
  ],
  [[step('{ repeat: 2, steps: [record: { n: stock }] }')], /each pass replaces/],
])(
  'a setting that would be ignored, as with %j, is refused, unless the sweep is stored',
  async (changes, cause) => {
    expect((await planned(changed(...changes))).refusal).toMatch(cause);
    expect((await planned(changed(...changes), { edition: 1 })).warnings).toContainEqual(
      expect.stringMatching(cause),
    );
  },
);

test.each(
  [
    [role('memory: me.index')],
    [role('system: "You start with {{ me.total }} of {{ stock }}."')],
    [step('{ match: one_pair, steps: [record: { n: sum(group.gift) }] }')],
    [
      step(
        '{ match: pairs, steps: [{ when: "0 in group.agent", record: { n: sum(group.gift) } }] }',
      ),
    ],
    [['otherwise: 0', 'otherwise: 0, to: neighbours'], key('network: ring')],
  ].map((changes) => [changes]),
)('one that works, as with %j, passes', async (changes) => {
  expect(await planned(changed(...changes))).toMatchObject({ warnings: [] });
});

describe('a draw', () => {
  const PROTOCOL = parse(`
edition: 2
rounds: 2
roles: { a: { count: 4 } }
each_round:
  - set: { luck: "uniform(0, 1)" }
  - match: pairs
    steps:
      - ask: group
        order: shuffled
        prompt: "{{ luck }} {{ pick(range(1000)) }} {{ heard.say }}"
        reply: { say: { type: text, to: group } }`);

  async function hashes(edit: (steps) => unknown, edition = 2) {
    const protocol = { ...structuredClone(PROTOCOL), edition };
    edit(protocol.each_round);
    const { asked } = await play(protocol, ({ hash }) => hash);
    return asked
      .filter(({ step }) => step === 'say')
      .map(({ hash }) => hash)
      .sort();
  }
  const probe = { ask: 'all', keep: false, prompt: 'Well?', reply: { mood: { type: 'text' } } };

  test.each([
    ['a record', (steps) => steps.unshift({ record: { n: 1 } })],
    ['another draw', (steps) => steps.unshift({ set: { other: 'uniform(0, 1)' } })],
    ['a probe in its match', (steps) => steps[1].steps.unshift(probe)],
    ['a named match', (steps) => steps.unshift({ match: 'pairs', name: 'early', steps: [probe] })],
  ])(
    'stays as it was when %s is inserted before it, but not in the first edition',
    async (_, edit) => {
      expect(await hashes(edit)).toEqual(await hashes(() => {}));
      expect(await hashes(edit, 1)).not.toEqual(await hashes(() => {}, 1));
    },
  );

  test('differs between two steps that are written alike', async () => {
    const twice = { ...probe, prompt: '{{ uniform(0, 1) }}' };
    const { asked } = await play({ ...PROTOCOL, each_round: [twice, twice] });
    expect(new Set(asked.map(({ prompt }) => prompt)).size).toBe(2 * 2 * 4);
    expect(new Set(asked.map(({ seed }) => seed)).size).toBe(2 * 2 * 4);
  });
});
