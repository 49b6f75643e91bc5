import { range, sum } from 'd3-array';
import fc from 'fast-check';
import { corporaOf, createQuoter } from '../../../core/calls/passages.js';
import { deltaOf, expandPrompts } from '../../../core/calls/prompt-delta.js';
import { speech } from '../../support/speech.js';

/** Each body after the one before it, as one episode stores them. */
function stored(bodies: string[]) {
  const quoter = createQuoter();
  const deltas = new Map(
    bodies.map((body, at) => {
      const earlier = at % 2 ? { hash: `${at - 1}`, body: bodies[at - 1] } : undefined;
      return [`${at}`, quoter.quote(deltaOf(body, earlier))];
    }),
  );
  const passages = [...quoter.unsaved];
  return { deltas, passages, bodyOf: expandPrompts(deltas, corporaOf(passages)) };
}

test('every prompt comes back whole, and no passage ends inside a character', () => {
  // The first two share their first half, and the first and third their second.
  const parts = [
    '😀',
    '😁',
    '🈀',
    'a',
    'x'.repeat(700),
    '😀'.repeat(90),
    speech(1, 400),
    speech(2, 70),
  ];
  const body = fc.array(fc.constantFrom(...parts), { maxLength: 40, size: 'max' });

  fc.assert(
    fc.property(fc.array(body, { maxLength: 8 }), (texts) => {
      const bodies = texts.map((text) => text.join(''));
      const { passages, bodyOf } = stored(bodies);

      expect(bodies.map((_, at) => bodyOf(`${at}`))).toEqual(bodies);
      expect(passages.filter(({ text }) => !text.isWellFormed())).toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

const AGENTS = 50;
test.each([
  ['all the others', (me) => range(AGENTS).filter((other) => other !== me)],
  ['those who spoke before it', (me) => range(me)],
  [
    'ten others, in an order of its own',
    (me) => range(10).map((at) => (me * 7 + at * at * 3 + at) % AGENTS),
  ],
])('a speech is stored once where each agent hears %s', (_, heardBy) => {
  const bodies = range(AGENTS).map((me) =>
    [`You are ${me}.`, ...new Set(heardBy(me).map((other) => `${other}: ${speech(other)}`))].join(
      '\n',
    ),
  );
  const { passages } = stored(bodies);
  expect(sum(passages, ({ text }) => text.length)).toBeLessThan(1.05 * AGENTS * 2000);
});

test('a long episode goes on in a new corpus, and its earlier prompts stay whole', () => {
  const bodies = range(25).map((at) => speech(at, 100_000));
  const { passages, bodyOf } = stored(bodies);

  expect(corporaOf(passages).size).toBe(2);
  expect(bodies.every((body, at) => bodyOf(`${at}`) === body)).toBe(true);
});

test('a missing passage is an error, never another prompt', () => {
  const { deltas, passages } = stored([speech(1), speech(2), speech(3)]);
  const bodyOf = expandPrompts(deltas, corporaOf(passages.toSpliced(1, 1)));

  expect(bodyOf('0')).toBe(speech(1));
  expect(() => bodyOf('1')).toThrow('the log lacks a passage of the prompt 1');
  expect(() => bodyOf('2')).toThrow('the log lacks a passage of the prompt 2');
});
