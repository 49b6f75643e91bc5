import { tallyOf } from '../../../analysis/health.js';
import { project } from '../../../core/events/projection.js';
import { countReplies } from '../../../core/replies/reply-counts.js';
import { EDITION, FIRST_EDITION } from '../../../core/sweep/defaults.js';
import { protocolStudy } from '../../../studies/protocol/study.js';
import { MODEL, play } from './play.js';
import { speak } from './prose.js';

const choice = (...choices) => ({ type: 'choice', choices });
const move = choice('cooperate', 'defect');
const bid = { type: 'integer', tag: 'bid' };
const say = { type: 'text', to: 'all' };

test.each([
  [move, 'I would defect in a one-shot game. Here I will cooperate with my partner.', 'cooperate'],
  [
    choice('A', 'B', 'C'),
    'The answer must be a tool for cutting. Only the saw fits, which is option (C).',
    'C',
  ],
  [
    choice('trust', 'not to trust'),
    'At first I choose to trust her.\nFinally, I will choose not to trust.',
    'not to trust',
  ],
  [{ type: 'integer', label: 'Price:' }, 'Their last price: 20\nI will not move from fifty.', 50],
  [{ type: 'integer' }, 'So the answer is 14 apples.', 14],
  [{ type: 'boolean' }, 'No doubt I should say yes', true],
  [bid, '<bid>forty</bid>', 40],
  [{ type: 'integer', label: 'Price:' }, 'Price: 20\nWait, make it 30 instead.', 30],
  [{ type: 'integer', label: 'Price:' }, 'Price: 20\nThat is too low. I will ask for 30.', 30],
  [bid, '<bid>20</bid> Actually, 30 is closer to its worth.', 30],
  [{ ...bid, optional: true }, 'I can offer 40 for it.', 40],
])('%j is restated after %j', async (value, prose, meant) => {
  const { values, again } = await speak({ value }, prose, { value: meant });

  expect(values).toEqual({ value: meant });
  expect(again.schema.required).toEqual(['value']);
  expect(again.messages.map(({ content }) => content)).toEqual([
    'Q',
    prose,
    expect.stringMatching(/^State the answer that you gave in that reply.*\{"value": </),
  ]);
});

test.each([
  [{ type: 'integer', min: 1, max: 5 }, '4: Agree', 4],
  [bid, '<bid>40', 40],
  [bid, '<bid>40\nI can go no higher than 45 today.', 40],
  [{ ...bid, optional: true }, 'I pass.', null],
  [bid, 'They asked 60. < BID > $40 </bid>', 40],
  [{ type: 'integer', label: 'Price:' }, 'Their last price: 20\n**Price:** 50 coins', 50],
  [move, 'They defected. My choice is cooperate.', 'cooperate'],
])('%j is read at once from %j', async (value, prose, meant) => {
  expect(await speak({ value }, prose)).toMatchObject({
    values: { value: meant },
    again: undefined,
  });
});

const PROSE = 'Let us work together this time';

test('peers and memory keep the prose, and only what was not read is restated', async () => {
  const restated = { say: 'Other words.', move: 'cooperate' };
  const { values, again, memory, heard } = await speak({ say, move }, PROSE, restated);

  expect(again.schema.required).toEqual(['move']);
  expect(values).toEqual({ say: PROSE, move: 'cooperate' });
  expect(memory).toEqual(['Q', PROSE]);
  expect(heard).toContain(PROSE);
});

test.each([
  [{ temperature: 0.9 }, [0.9, 0]],
  [{ temperature: null }, [null, null]],
  [{ temperature: 0.9, think: true }, [0.9, 0.9]],
])('a model with %j speaks and restates at the temperatures %j', async (settings, temperatures) => {
  const each_round = [{ ask: 'a', prompt: 'Q', format: 'free', reply: { move } }];
  const protocol = { edition: EDITION, roles: { a: null }, each_round };
  const { calls } = await play(protocol, undefined, {
    params: { model: { name: MODEL, ...settings } },
  });

  expect(calls.map(({ request }) => request.temperature)).toEqual(temperatures);
});

test.each([
  ['<bid>20</bid> You asked for 50.', 20],
  ['<bid>20</bid> On second thought, 30 is fair.', 30],
])('beside speech, %j is a bid of %i', async (prose, meant) => {
  const { values } = await speak({ say, bid }, prose, { bid: 30 });
  expect(values.bid).toBe(meant);
});

test.each([
  ['I ask for 250 this time.', { value: 250 }, {}, [null, false]],
  ['Of the 300 there are, I ask for 40 now.', { value: 40 }, {}, [40, true]],
  ['I ask for 40 now.', { value: 40 }, { maximum: 100 }, [40, true]],
])('the schema that restates %j cannot clamp it', async (prose, restated, bounds, outcome) => {
  const { again, values, valid } = await speak(
    { value: { type: 'integer', max: 100 } },
    prose,
    restated,
  );

  expect(again.schema.properties.value).toEqual({ type: 'integer', ...bounds });
  expect([values.value, valid]).toEqual(outcome);
});

test('a server that ignores the schema may restate in the tags', async () => {
  const { values } = await speak({ say, bid }, PROSE, 'Sorry. <bid>7</bid>');
  expect(values).toEqual({ say: PROSE, bid: 7 });
});

test.each([
  [
    'restated prose is no fault',
    PROSE,
    { move: 'defect' },
    { restated: 1, reasked: 0, invalid: 0 },
    0,
  ],
  [
    'an empty reply is asked for again',
    '',
    { move: 'defect' },
    { restated: 0, reasked: 1, invalid: 0 },
    1,
  ],
  [
    'a refusal has no answer to restate, so it is asked for again',
    "I'm sorry, but I can't help with that.",
    { move: 'defect' },
    { restated: 0, reasked: 1, refused: 1, invalid: 0 },
    0,
  ],
  [
    'prose that cannot be restated is invalid',
    PROSE,
    'Hm.',
    { restated: 0, reasked: 1, invalid: 1 },
    2,
  ],
])('%s', async (_, prose, restated, tally, unreadable) => {
  const { episode, facts } = await speak({ move }, prose, restated);
  const calls = [...project(protocolStudy, episode, facts).rows.get('calls').values()];

  expect(tallyOf(calls)).toMatchObject(tally);
  expect(countReplies(facts).find(({ purpose }) => purpose === 'turn')).toMatchObject({
    unreadable,
  });
});

test.each(['<bid>25</bid>', '<bid>2.5</bid>'])(
  '%s is no allowed answer, so asking again is a fault',
  async (given) => {
    const prose = `${PROSE} ${given}`;
    const { of, values, memory } = await speak({ say, bid: { ...bid, max: 20 } }, prose, {
      bid: 20,
    });
    const attempts = of('model.replied').filter(({ purpose }) => purpose === 'turn');

    expect(tallyOf(attempts)).toMatchObject({ reasked: 1, restated: 0 });
    expect([values, memory]).toEqual([{ say: PROSE, bid: 20 }, ['Q', prose]]);
  },
);

test('JSON that follows an empty reply is never taken for speech', async () => {
  const { heard } = await speak({ say, move }, '', { say: 'Hi.', move: 'betray' });
  expect(heard).toBe('Heard: []');
});

test('a sweep of the first edition asks again as it always did', async () => {
  const { values, again, memory } = await speak({ move }, PROSE, 'defect', FIRST_EDITION);

  expect(again).toMatchObject({
    prompt: 'Your reply could not be read. Reply with "cooperate" or "defect".',
    schema: null,
  });
  expect([values, memory]).toEqual([{ move: 'defect' }, ['Q', 'defect']]);
});

function cellOf(ask: object, edition = EDITION) {
  const each_round = [{ ask: 'all', prompt: 'Q', ...ask }];
  const protocol = { rounds: 3, roles: { a: { count: 2 } }, each_round };
  return protocolStudy.withDefaults(
    protocolStudy.params.parse({ model: MODEL, protocol }),
    edition,
  );
}

test.each([
  [{ format: 'free', reply: { move } }, EDITION, 12],
  [{ format: "'free' if round == 1 else 'json'", reply: { move } }, EDITION, 8],
  [{ format: 'free', reply: { say } }, EDITION, 6],
  [{ reply: { move } }, EDITION, 6],
  [{ format: 'free', reply: { move } }, FIRST_EDITION, 6],
])('for 2 agents and 3 rounds of %j in edition %i, plan counts %i calls', (ask, edition, calls) => {
  expect(protocolStudy.models(cellOf(ask, edition), null)).toMatchObject([{ calls }]);
});

const check = (params) =>
  protocolStudy.check({
    cells: [{ id: 'cell', params, locate: (path) => path }],
    items: [null],
    seeds: [1],
  });

test.each(['thought', 'THINK', '<thinking>'])(
  'a new sweep is refused the tag %s, and a stored one runs',
  async (tag) => {
    const ask = { format: 'free', reply: { move, why: { type: 'text', tag } } };

    await expect(check(cellOf(ask))).rejects.toThrow("marks a model's reasoning trace");
    await expect(check(cellOf(ask, FIRST_EDITION))).resolves.toEqual([]);
  },
);

test('plan meets a prompt that needs an optional field which was left out', async () => {
  const ask = {
    prompt: '{% for m in heard %}{{ m.offer }}{% endfor %}Q',
    reply: { say, offer: { type: 'integer', to: 'all', optional: true } },
  };
  await expect(check(cellOf(ask))).rejects.toThrow('but no "offer"');
});
