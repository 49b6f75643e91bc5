import { play } from './play.js';

/** The fields that a reply gives, or undefined if it cannot be read. */
async function read(reply: object, text: string, format = 'json') {
  const protocol = { roles: { a: null }, each_round: [{ ask: 'a', prompt: 'Q', format, reply }] };
  const [{ valid, fields }] = (await play(protocol, () => text)).of('agent.acted');
  return valid ? fields.map(({ value }) => value) : undefined;
}

const number = { type: 'number' };
const gift = { gift: { type: 'integer', min: 0, max: 20 } };
const argued = { why: { type: 'text' }, answer: number };
const choice = (...choices) => ({ pick: { type: 'choice', choices } });

test.each([
  [gift, '{"gift": 12}', [12]],
  [gift, 'I will give 12 tokens.', undefined],
  [gift, 'They gave little. So the answer is 12.', [12]],
  [gift, '{"gift": 21}', undefined],
  [gift, '{"gift": 2.5}', undefined],
  [argued, '```json\n{"why": "It is {so}.", "answer": "1,250.5"}\n```', ['It is {so}.', 1250.5]],
  [argued, '{"answer": 3}', undefined],
  [argued, 'The answer is 3.', undefined],
  [{ a: number, b: number }, '7', undefined],
  [{ a: number, b: number }, '{"a": 1, "b": 2, "a": 3}', undefined],
  [{ stop: { type: 'boolean' } }, '{"stop": false}', [false]],
  [{ stop: { type: 'boolean' } }, 'Yes.', [true]],
  [choice('Red', 'Blue'), '{"pick": "blue"}', ['Blue']],
  [choice('a*b', 'A*b'), '{"pick": "A*b"}', ['A*b']],
  [choice('Red', 'Blue'), '{"pick": "Red", "pick": "Blue"}', undefined],
  [choice(1, 2), 'Answer: 2', [2]],
  [choice(1, 2), 'Answer: 1.5', undefined],
  [{ say: { type: 'text' } }, ' {"say": "x"} ', ['{"say": "x"}']],
  [{ say: { type: 'text' } }, '', undefined],
  [
    { n: { ...number, per: ['a "b"', 'c\\'] } },
    '{"n_a \\"b\\"": 1, "n_c\\\\": 2}',
    [{ 'a "b"': 1, 'c\\': 2 }],
  ],
  [{ plan: { type: 'text' }, say: { type: 'text', to: 'all' } }, '{"say": "Hi."}', [null, 'Hi.']],
  [{ a: number, b: { ...number, optional: true } }, '{"a": 1}', [1, null]],
  [{ b: { ...number, optional: true } }, '{}', [null]],
  [{ a: number, b: { ...number, optional: true, otherwise: 7 } }, '{"a": 1, "b": null}', [1, 7]],
  [{ a: number, b: { ...number, optional: true } }, '{"a": 1, "b": "many"}', undefined],
  [{ n: { ...number, per: ['a', 'b'], optional: true } }, '{"n_b": 2}', [{ b: 2 }]],
  [
    { n: { ...number, per: ['a', 'b'], optional: true, otherwise: 0 } },
    '{"n_b": 2}',
    [{ a: 0, b: 2 }],
  ],
  [{ say: { type: 'text', max: 3 } }, 'four', undefined],
])('%j reads %j as %j', async (reply, text, values) => {
  expect(await read(reply, text)).toEqual(values);
});

const offer = {
  plan: { type: 'text', tag: 'PLAN' },
  say: { type: 'text', to: 'all' },
  price: { type: 'integer', tag: 'PRICE', to: 'all' },
};
const labelled = {
  notes: { type: 'text', label: 'Notes:' },
  price: { type: 'number', label: 'Price:' },
};

test.each([
  [
    offer,
    '<plan>Go to 9.</plan> I offer <PRICE>$12</PRICE>.',
    ['Go to 9.', 'I offer <PRICE>$12</PRICE>.', 12],
  ],
  [offer, '<PLAN>Go to 9. I offer <PRICE>12</PRICE>.', undefined],
  [offer, '<PLAN>Go to 8. <PLAN>No, 9.</PLAN> I offer <PRICE>12</PRICE>.', undefined],
  [offer, '<PLAN></PLAN> <PRICE>12</PRICE> or <PRICE>13</PRICE>', undefined],
  [labelled, '**Notes:** one\ntwo\n**Price**: 1.75\nThanks, 3 times.', ['one\ntwo', 1.75]],
  [labelled, 'Price:\n2\nNotes: none', ['none', 2]],
  [labelled, 'Notes: none. It is 2.', undefined],
  [argued, 'Half of 8. The answer is 4.', ['Half of 8. The answer is 4.', 4]],
  [{ a: number, b: number }, 'The answer is 5.', undefined],
  [{ a: number, b: number }, 'a: 5\nb: 6', [5, 6]],
  [{ n: { ...number, per: ['a "b"', 'c'] } }, 'n_a "b": 1\nn_c: 2', [{ 'a "b"': 1, c: 2 }]],
])('freely, %j reads %j as %j', async (reply, text, values) => {
  expect(await read(reply, text, 'free')).toEqual(values);
});

const asking = (reply: object, more = {}) => ({
  roles: { a: { count: 3 } },
  each_round: [{ ask: 'all', prompt: 'Q\n', reply, ...more }],
});

test('a JSON reply is asked for in one line and a schema, and once more if it cannot be read', async () => {
  const { asked } = await play(
    { ...asking({ ...gift, ...choice('x', 'y') }), roles: { a: null } },
    () => 'Hm.',
  );
  const line =
    'Reply with one JSON object: {"gift": <a whole number from 0 to 20>, "pick": <"x" or "y">}';

  expect(asked.map(({ prompt }) => prompt)).toEqual([
    `Q\n\n${line}`,
    `Your reply could not be read. ${line}`,
  ]);
  expect(asked[0].schema).toEqual({
    type: 'object',
    properties: {
      gift: { type: 'integer', minimum: 0, maximum: 20 },
      pick: { type: 'string', enum: ['x', 'y'] },
    },
    required: ['gift', 'pick'],
    additionalProperties: false,
  });
});

test('an optional field may be null in the schema, which still requires it', async () => {
  const { asked } = await play(asking({ gift: { ...gift.gift, optional: true } }), () => '{}');

  expect(asked[0].prompt).toContain('{"gift": <a whole number from 0 to 20, or null>}');
  expect(asked[0].schema).toMatchObject({
    properties: {
      gift: { anyOf: [{ type: 'integer', minimum: 0, maximum: 20 }, { type: 'null' }] },
    },
    required: ['gift'],
  });
});

test.each([
  [{ say: { type: 'text' } }, {}],
  [gift, { format: 'free' }],
])('nothing is appended or sent for %j with %j', async (reply, more) => {
  expect((await play(asking(reply, more))).asked[0]).toMatchObject({ prompt: 'Q', schema: null });
});

test('"per" gives a mapping whose keys keep their type, from a flat schema', async () => {
  const points = {
    type: 'integer',
    per: "range(3) | reject('eq', me.agent)",
    min: 0,
    max: 5,
    otherwise: 1,
  };
  const protocol = asking({ points });
  protocol.each_round.push({
    for: 'all',
    set: { got: 'all.points | map(attribute=me.agent, default=0) | sum' },
  });
  const replies = [
    { points_1: 2, points_2: 3 },
    { points_0: 4, points_2: 5 },
    { points_0: 9, points_1: 0 },
  ];

  const { asked, turns, of } = await play(protocol, ({ agent }) => replies[agent]);
  expect(asked[0].schema.required).toEqual(['points_1', 'points_2']);
  expect(turns.map(({ value }) => value)).toEqual([
    '{"1":2,"2":3}',
    '{"0":4,"2":5}',
    '{"0":1,"1":1}',
  ]);
  expect(of('variable.set')[0].changes.map(({ value }) => value)).toEqual([4 + 1, 2 + 1, 3 + 5]);
});
