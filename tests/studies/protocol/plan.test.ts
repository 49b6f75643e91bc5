import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { planFile } from '../../../services/client/run-sweep.js';
import { readSweepFile } from '../../../services/client/sweep-file.js';
import { builtInStudies } from '../../../studies/index.js';

const folder = mkdtempSync(join(tmpdir(), 'murmur-protocol-'));
afterAll(() => rmSync(folder, { recursive: true }));

const endpoints = new Map([['gpu', { api: 'openai', prices: {} }]]);
const murmur = { folder: { config: { studies: builtInStudies(), endpoints, env: {} } } };

/** What `murmur plan` gives for these files, or the message with which it refuses them. */
async function plan(sweep: string, others: Record<string, string> = {}) {
  for (const [name, text] of Object.entries({ 's.yaml': sweep, ...others })) {
    writeFileSync(join(folder, name), text);
  }
  const local = (text: string) => text.replaceAll(`${folder}/`, '');
  try {
    const planned = await planFile(murmur, await readSweepFile(join(folder, 's.yaml')));
    return { ...planned, warnings: planned.warnings.map(local) };
  } catch (error) {
    if (error.name === 'InputError') return { refusal: local(error.message) };
    throw error;
  }
}

const GAME = `params: { model: gpu/m, rate: 1.5 }
grid: { talk: [false, true] }
protocol:
  rounds: 4
  roles:
    player: { count: 3, vars: { total: 0 } }
    miser: { vars: { total: 0 }, script: { gift: 0 } }
  each_round:
    - ask: player
      when: talk
      prompt: Say something.
      reply: { say: { type: text, to: all } }
    - ask: all
      prompt: |
        You have {{ me.total }}.
        {% for m in heard %}{{ m.say }}
        {% endfor %}
        How much do you give?
      reply:
        gift: { type: integer, min: 0, max: 20, otherwise: 0 }
    - for: all
      set: { total: me.total - me.gift + rate * mean(all.gift) }
    - record: { gift: mean(player.gift) }
  measures:
    welfare: sum(all.total)
`;

function changed(old: string, fresh: string) {
  expect(GAME).toContain(old);
  return GAME.replace(old, () => fresh);
}
const step = (text: string) => changed('  measures:', `    - ${text}\n  measures:`);

test('a sound protocol plans without a warning', async () => {
  expect(await plan(GAME)).toMatchObject({
    study: 'protocol',
    calls: 3 * 4 + 2 * 3 * 4,
    warnings: [],
  });
});

test.each([
  [
    'me.total }}',
    'me.totl }}',
    15,
    'no agent has a field or variable "totl"; did you mean "total"?',
  ],
  ['me.total }}', 'total }}', 15, 'write me.total'],
  ['m.say }}', 'm.sya }}', 16, 'did you mean "say"?'],
  ['m.say }}', 'm.gift }}', 16, 'nobody hears "gift"; add "to"'],
  ['in heard', 'in all', 16, 'a model would see "all"'],
  ['max: 20', 'max: "max(all.total)"', 20, 'a model would see "all"'],
  ['        {% endfor %}\n', '', 16, '{% for %} is never closed; add {% endfor %}'],
  ['{% endfor %}', '{% endif %}', 17, 'close the for with {% endfor %}'],
  ['{% endfor %}', '{% end for %}', 17, 'there is no tag "end"'],
  ['me.total }}', 'me.total }', 15, 'a tag ends in }}'],
  ['me.total }}', 'me.total | rond }}', 15, 'did you mean "round"?'],
  ['me.total }}', 'round(me.total) }}', 15, 'it is a filter, so write x | round'],
  ['rate * mean', 'rte * mean', 22, 'did you mean "rate"?'],
  ['rate * mean', 'rate * meen', 22, 'did you mean "mean"?'],
  ['when: talk', 'when: "{{ talk }}"', 10, 'leave out the {{ }}'],
  ['when: talk', 'when: {{ talk }}', 10, 'leave out the {{ }}'],
  ['when: talk', 'when: talk = true', 10, 'compare with =='],
  ['when: talk', 'when: talk && true', 10, 'write "and"'],
  ['when: talk', 'when: talk and me.role == leader', 10, "if it is meant as text, write 'leader'"],
  ['      when: talk\n', '', 2, 'the protocol never uses this parameter'],
  ['Say something.', '{{ me.total }}', 11, 'put it in double quotes'],
  ['Say something.', '{{ me.total }} is yours.', 11, 'in double quotes'],
  ['Say something.', 'Say this: hello', 11, 'in double quotes'],
  ['      prompt: Say something.\n', '', 9, 'an empty prompt'],
  ['prompt: Say', 'promt: Say', 11, 'did you mean "prompt"?'],
  ['ask: player', 'ask: players', 9, 'did you mean "player"?'],
  ['ask: player', 'ask: group', 9, 'only inside a match'],
  ['ask: player', 'ask: all', 12, 'add say to its script'],
  ['to: all', 'to: neighbors', 12, 'did you mean "neighbours"?'],
  ['type: text', 'type: string', 12, 'choose from text, integer'],
  ['say: { type: text, to: all }', 'say: text', 12, 'as in { type: text }'],
  ['type: text', 'type: text, tag: SAY', 12, 'add format: free'],
  ['{ gift: 0 }', '{ gift: nothing }', 7, `write "'nothing'"`],
  ['{ gift: 0 }', '{ gift: 0, say: I give nothing }', 7, 'put text in quotes'],
  ['{ gift: 0 }', '{ gift: 21 }', 7, 'a whole number from 0 to 20'],
  ['{ gift: 0 }', '{ gfit: 0 }', 7, 'did you mean "gift"?'],
  [', otherwise: 0', '', 22, /field "gift".*"otherwise".*replies that cannot be read/],
  [
    'miser: { vars: { total: 0 },',
    'miser: {',
    22,
    /"total" of agent \d \(miser\) is missing.*"vars"/,
  ],
  ['    - for: all\n      set', '    - set', 21, 'a set step with "for: all"'],
  ['    - record', '      record', 23, 'begin the second with a "-"'],
  ['mean(player.gift)', 'share(player.gift, 0)', 23, 'a comma has split the expression'],
  ['mean(player.gift)', 'player[0].gift', 23, 'in double quotes'],
  ['mean(player.gift)', 'player.gift', 23, 'is a list; sum it up'],
  ['sum(all.total)', 'sum(a.total for a in all)', 25, 'Jinja has no comprehensions'],
  ['sum(all.total)', 'mean(records.gifts)', 25, 'did you mean "gift"?'],
  ['sum(all.total)', '1 / talk', 25, /divides by zero.*talk = false/],
  ['sum(all.total)', 'item.answer', 25, 'the sweep has no items'],
  ['rate: 1.5', 'rate: 1.5, player: 2', 6, '"player" is already a parameter'],
  ['rate: 1.5', 'rate: 1.5, round: 2', 1, '"round" is already a built-in name'],
  ['{ total: 0 } }', '{ total: 0, index: 1 } }', 6, 'no field or variable may be called "index"'],
  ['model: gpu/m, ', '', 6, 'params: { model: ollama/'],
  ['model: gpu/m', 'model: gpus/m', 1, 'did you mean "gpu"?'],
  ['count: 3,', 'count: 3, model: gpus/m,', 6, 'did you mean "gpu"?'],
  ['count: 3', 'count: 3 / 2', 6, 'needs a whole number'],
  ['count: 3', 'count: 10 ** 9', 6, 'the limit is 1,000 agents'],
  ['rounds: 4', 'rounds: 10 ** 9', 4, 'the limit is 10,000 rounds'],
  ['Say something.', `"{{ '語' * 2700000 }}"`, 11, 'takes 8.1 MB, and may take 7 MB'],
  ['count: 3', `count: 3, system: "{{ '語' * 2700000 }}"`, 6, 'takes 8.1 MB, and may take 7 MB'],
  ['rounds: 4', 'network: rnig', 4, 'did you mean "ring"?'],
  ['rounds: 4', 'network: [[0, 4]]', 4, 'not among the agents, 0 to 3'],
  ['rounds: 4', 'network: { topology: regular, links: 5 }', 4, 'the nearest that works is 4 or 8'],
  ['protocol:', 'study: network-games\nprotocol:', 3, 'a study or a protocol'],
])('%j written as %j is refused at line %i with its cure', async (old, fresh, line, cure) => {
  const { refusal } = await plan(changed(old, fresh));
  expect(refusal).toMatch(new RegExp(`^s.yaml:${line}: `));
  expect(refusal).toMatch(cure);
});

test.each([
  ['{ match: { size: 5 }, steps: [set: { n: 1 }] }', '4 agents cannot make a group of 5'],
  ['{ match: { size: 0 }, steps: [set: { n: 1 }] }', 'makes empty groups'],
  ['{ match: { size: 4 }, steps: [{ for: group, set: { n: partner.gift } }] }', 'is no pair'],
  ['set: { first: pick(all) }', 'keep its seat (.agent)'],
  ['{ repeat: 10 ** 9, steps: [set: { n: 1 }] }', 'the limit is 1,000 passes'],
  [
    '{ repeat: 999, steps: [{ repeat: 999, steps: [{ repeat: 999, steps: [set: { n: len(range(999)) }] }] }] }',
    'more than 5,200,000 steps',
  ],
  [
    `{ repeat: 99, steps: [set: { s: "(s | default('x')) * 2" }] }`,
    'more than 4,000,000 characters',
  ],
  ['{ repeat: 99, steps: [set: { s: "[s | default(0)]" }] }', '40 levels'],
])('the step %s is refused', async (text, cause) => {
  const { refusal } = await plan(step(text));
  expect(refusal).toMatch(/^s.yaml:24: /);
  expect(refusal).toMatch(cause);
});

test.each([
  [
    changed('    miser:', '    judge: { vars: { total: 0, gift: 0 } }\n    miser:').replace(
      'ask: all',
      'ask: all\n      when: me.role != "judge"',
    ),
    /^s.yaml:7: .*never asked/,
  ],
  [
    step('{ match: { size: 3 }, steps: [set: { n: 1 }] }'),
    /^s.yaml:24: .*4 agents in groups of 3, 1 sits out/,
  ],
  [changed('when: talk', `when: talk and me.role == 'playr'`), /^s.yaml:9: .*nobody was asked/],
  [
    changed('sum(all.total)', "mean(all | selectattr('agent', 'gt', 9) | map(attribute='gift'))"),
    /^s.yaml:25: .*is missing although/,
  ],
  [
    changed('sum(all.total)', '1 / (60 - sum(all.gift))'),
    /^s.yaml:25: .*divides by zero.*the highest replies/,
  ],
  [
    step('{ match: pairs, steps: [set: { n: sum(player.gift) }] }'),
    /^s.yaml:24: .*also outside this group/,
  ],
])('what is allowed but unlikely to be meant is a warning (%#)', async (sweep, warning) => {
  expect((await plan(sweep)).warnings).toEqual([expect.stringMatching(warning)]);
});

test('what would outgrow a limit long after the rehearsal stops is refused', async () => {
  const sweep =
    'protocol:\n  roles: { a: { script: {} } }\n  rounds: 10000\n  each_round:\n    - set: { log: "log | default([]) + range(50)" }';
  expect((await plan(sweep)).refusal).toMatch(/^s.yaml:5: .*keeps growing.*about round 2000/);
});

test('a value of the grid is blamed where the protocol only names it', async () => {
  const sweep = changed('rounds: 4', 'network: shape').replace(
    '{ talk: [false, true] }',
    '\n  talk: true\n  shape:\n    - ring\n    - stra',
  );
  expect((await plan(sweep)).refusal).toMatch(/^s.yaml:6: grid.shape: .*did you mean "star"/);
});

describe('items', () => {
  const sweep = (prompt: string) => `items: rows.csv\n${changed('Say something.', `"${prompt}"`)}`;
  const rows = { 'rows.csv': 'id,topic,size,code\n1,bees,12,007\n2,ants,,008\n3,moths,1.5,009\n' };

  test('a column of plain numbers is numeric, and the id names the row', async () => {
    const { first_item, episodes } = await plan(sweep('{{ item.size | default(0) + 1 }}'), rows);
    expect(first_item).toEqual({ id: 1, topic: 'bees', size: 12, code: '007' });
    expect(episodes).toBe(6);
  });

  test('a column that one row lacks is refused with that row', async () => {
    expect((await plan(sweep('{{ item.size }}'), rows)).refusal).toMatch(
      /^s.yaml:12: .*rows.csv:3 has no "size"; fill it in/,
    );
  });

  test('a column that no row has is a typo, whatever guards it', async () => {
    expect((await plan(sweep("{{ item.topc | default('') }}"), rows)).refusal).toMatch(
      /^s.yaml:12: .*did you mean "topic"/,
    );
  });
});

test('a protocol and a prompt may be files of their own, whose lines are blamed', async () => {
  const [head, body] = changed('Say something.', '{ file: say.txt }').split('protocol:\n');
  const sweep = `${head}protocol: p.yaml`;
  const files = { 'p.yaml': body, 'say.txt': 'Round {{ round }}.\nSpeak.' };

  expect((await plan(sweep, files)).calls).toBe(36);
  expect((await plan(sweep, { ...files, 'say.txt': 'Go.\n{{ rund }}' })).refusal).toMatch(
    /^say.txt:2: .*"round"/,
  );
  expect(
    (await plan(sweep, { ...files, 'p.yaml': body.replace('me.total }}', 'totl }}') })).refusal,
  ).toMatch(/^p.yaml:12: /);
});

test.each([
  ['rounds: 5', '{ ASK, when: me.index == round - 1 }', 5],
  ['rounds: 5', '{ ASK, when: len(heard) == 0 }', 5 * 6],
  ['rounds: len(all)', '{ match: one_pair, steps: [{ ASK }] }', 6 * 2],
  [
    'rounds: 2',
    '{ match: { size: 4 }, steps: [{ repeat: len(group), steps: [{ ASK }] }] }',
    2 * 4 * 4,
  ],
  ['rounds: 3', '{ repeat: round, steps: [{ ASK }] }', (1 + 2 + 3) * 6],
  ['rounds: "pick([2, 7])"', '{ ASK }', 7 * 6],
  ['world: { n: 2 }', '{ repeat: n, steps: [{ ASK }, set: { n: 1 }] }', 1000 * 6],
])('with %s and %s, an episode makes at most %i calls', async (setting, text, calls) => {
  const ask = 'ask: all, prompt: Go., reply: { say: { type: text } }';
  const sweep = `seeds: 10\nparams: { model: gpu/m }\nprotocol:\n  roles: { a: { count: 6 } }\n  ${setting}\n  each_round: [${text.replace('ASK', ask)}]`;
  expect((await plan(sweep)).calls).toBe(10 * calls);
});
