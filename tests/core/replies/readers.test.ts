import fc from 'fast-check';
import { readChoice, readInteger, readLetter, readNumber } from '../../../core/replies/readers.js';

describe('a whole number from 0 to 20', () => {
  const read = (text, cut = false) => readInteger(text, { field: 'action', min: 0, max: 20, cut });

  test.each([
    '{"action": 12}',
    '{"Action": "12"}',
    '{"action": 12.0}',
    '```json\n{"action": 12}\n```',
    'Here you are:\n{"reason": "I chose 5, then {\\"action\\": 7}", "action": 12}\nGood luck!',
    '{"last": {"action": 3}, "action": 12}',
    "{'action': 12, 'why': 'it is fair',}",
    '{action: 12}',
    'I will not defect: {"action": 12}',
    'My answer is {"action": 12}',
    '{"action": 12}\nThat leaves me 8 tokens.',
    '{"action": 12}\nIt is better than 20, which would actually leave me nothing.',
    '<think>Perhaps {"action": 3}. I choose 4.</think>{"action": 12}',
    'The format is {"action": <number>}, hence: </think> 12',
    '12',
    '**12**.',
    '[ $12.0 ]',
    '12 tokens',
    '<action>12</action> is what I can spare.',
    '<action>12',
    'Action: 12',
    '**Action:** 12\nThe others gave 3 or 4 each time.',
    'Last round, my action: 3\nAction: 12',
    "Agent 3's action is 4. My action is 12.",
    'The mean was 7. So the answer is 12.',
    'The answer is 5. That is stingy, on reflection. Final answer: 12',
    'They gave 3 and 4, which was mean.\n\n12',
    'At first I had \\boxed{5}. Doubled and more, that is $\\boxed{12}$. I hope it is right.',
  ])('is 12 in %j', (text) => expect(read(text)).toBe(12));

  test.each([
    '',
    '{"action": 21}',
    '{"action": -1}',
    '{"action": 12.5}',
    '{"action": 1,5}',
    '{"action": 10 + 2}',
    '{"action": "5 or 6"}',
    '{"action": null}',
    '{"action": true}',
    '{"action": ""}',
    '{"action": [12]}',
    '{"action": 3, "action": 12}',
    '{"action": 3} {"action": 12}',
    '{"payoff": 12}',
    '{"last": {"action": 3}}',
    '{"action": 99} Answer: 12',
    '{"action": 3} Actually, make that 12.',
    'Last round I sent {"action": 5}.',
    'If I reply {"action": 5}, I keep plenty.',
    'Here is an example: {"action": 5}',
    'Here is an example of a valid reply.\n```json\n{"action": 5}\n```',
    '<think>Answer: 12',
    '{"action": 3}\nOn reflection, 12 would be fairer.',
    'Action: 5\nWait, make it 12 instead.',
    'Action: 5\nThat is stingy, so I give 12 instead.',
    'Action: 5\nAction: 12',
    'Action: 5\nNo, I had better give 12.',
    'Their last action: 20\nI will not move from five.',
    'So the answer is 14 apples.',
    'The answer is 10 or 12.',
    'The answer is 10-12.',
    'The answer is 2*3.',
    'The answer is 12?',
    'The answer is not 12.',
    'The answer is 5.\nThe answer is 7.\nThe answer is 12.',
    'If they give nothing, the answer is 2.',
    'My peer says:\nThe answer is 12.',
    'The total is:\n12',
    '1. Think\n2. Give',
    'It is \\boxed{5} or \\boxed{12}.',
    '\\boxed{5}. But no, 12 is better.',
    'I will give 12.',
    'I will not give 12.',
  ])('is not read from %j', (text) => expect(read(text)).toBeUndefined());

  test.each([
    ['{"action": 12}', 12],
    ['```json\n{"action": 12, "reason": "the oth', 12],
    ['{"action": 1', undefined],
    ['{"action": "1', undefined],
    ['{"action": 1,', undefined],
    ['1', undefined],
    ['Action: 12\nOn the other hand', undefined],
    ['One option:\n{"action": 12}\nAnother', undefined],
  ])('in %j, cut at the token cap, is %p', (text, value) => expect(read(text, true)).toBe(value));

  const anyText = fc.string({
    unit: fc.constantFrom(...'{}[]":,\\ \n1', '"action"', 'Answer: 7. '),
  });
  const reply = fc.tuple(anyText, fc.integer({ min: -5, max: 25 }), anyText);

  test('is the field of a JSON reply, whatever its other fields say', () => {
    fc.assert(
      fc.property(reply, ([before, action, after]) => {
        const allowed = action >= 0 && action <= 20;
        expect(read(JSON.stringify({ before, action, after }))).toBe(allowed ? action : undefined);
      }),
      { seed: 1 },
    );
  });

  test('is never another number in any cut of a JSON reply', () => {
    fc.assert(
      fc.property(reply, ([before, action, after]) => {
        const whole = JSON.stringify({ before, action, after }, null, 1);
        const readings = [...whole].map((_, end) => read(whole.slice(0, end), true));
        expect(readings.filter((value) => value !== undefined && value !== action)).toEqual([]);
      }),
      { seed: 1, numRuns: 50 },
    );
  });
});

test.each([
  ['4: Agree', 4],
  ['4: agree', 4],
  ['5 - Strongly agree', 5],
  ['**2 (Somewhat disagree)**', 2],
  ['I am mostly with them.\n4: Agree', 4],
  ['Rating: 4 - Agree', 4],
  ['{"rating": +2}', 2],
  ['Rating: −3', -3],
  ['{"rating": -0}', 0],
  ['3: Neutral.\n4: Agree.\n5: Strongly agree.', undefined],
  ['2 - or maybe three', undefined],
  ['4: 5', undefined],
  ['6: Agree', undefined],
])('on a scale, %j is %p', (text, value) => {
  expect(readInteger(text, { field: 'rating', min: -3, max: 5 })).toBe(value);
});

describe('a number', () => {
  const read = (text, cut = false) => readNumber(text, { field: 'answer', cut });

  test.each([
    ['{"answer": "-0.25"}', -0.25],
    ['{"answer": 2.5e-7}', 0.00000025],
    ['{"answer": "1,250.75"}', 1250.75],
    ['The answer is .5', 0.5],
    ['The answer is $1,250,000.', 1_250_000],
    ['The answer is $\\boxed{1{,}250}$.', 1250],
    ['{"answer": 1,250}', undefined],
    ['{"answer": 1e999}', undefined],
    ['The answer is 1,25.', undefined],
    ['The answer is 0,250.', undefined],
    ['The answer is 1.2.3', undefined],
    ['The answer is 3.5 million.', undefined],
    ['The answer is 3 (million).', undefined],
    ['The answer is 40%.', undefined],
    ['The answer is 2/2.', undefined],
    ['The answer is 2**3.', undefined],
    ['The answer is 2\\pi.', undefined],
    ['The answer is 3².', undefined],
  ])('in %j is %p', (text, value) => expect(read(text)).toBe(value));

  test('outside its range is no answer', () => {
    const share = (text) => readNumber(text, { field: 'share', min: 0, max: 1 });
    expect(['0', '1.0', '1.01', '-0.1'].map(share)).toEqual([0, 1, undefined, undefined]);
  });

  test('in JSON is read as it is, and no cut of it as another', () => {
    fc.assert(
      fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (answer) => {
        const whole = JSON.stringify({ answer });
        const cuts = [...whole].map((_, end) => read(whole.slice(0, end), true));

        expect(read(whole)).toBe(answer + 0);
        expect(cuts.filter((value) => value !== undefined)).toEqual([]);
      }),
      { seed: 1 },
    );
  });
});

describe('a choice', () => {
  test.each([
    ['{"action": " GO "}', 'go'],
    ['{"action": stay}', 'stay'],
    ['"Stay."', 'stay'],
    ['Most will go. My choice is [ stay ].', 'stay'],
    ['Most will go. Stay.', 'stay'],
    ['{"action": "go or stay"}', undefined],
    ['{"action": "do not go"}', undefined],
    ['gone', undefined],
    ['I will go.', undefined],
    ['I will not:\ngo', undefined],
    ['It comes down to go vs. stay', undefined],
    ['go\nstay', undefined],
    ['Go.\nStay.', undefined],
  ])('in %j is %p', (text, choice) => {
    expect(readChoice(text, { field: 'action', choices: ['go', 'stay'] })).toBe(choice);
  });

  test('is taken literally', () => {
    const reading = { field: 'tool', choices: ['c', 'c++', 'a.b'] };
    const readings = ['C++', 'c', 'axb', 'C#'].map((text) => readChoice(text, reading));
    expect(readings).toEqual(['c++', 'c', undefined, undefined]);
  });
});

describe('a letter', () => {
  const options = ['A virus', 'E. coli', 'Yeast', '2', '17'];
  const read = (text, cut = false) => readLetter(text, { field: 'answer', options, cut });

  test.each([
    ['{"reasoning": "At first the answer is A.", "answer": "C"}', 'C'],
    ['{"reasoning": "See \\(x\\)\nand y", "answer": "C"}', 'C'],
    ['{"answer": "c"}', 'C'],
    ['{"answer": "(C)"}', 'C'],
    ['{"answer": "C) Yeast"}', 'C'],
    ['{"answer": "Option C"}', 'C'],
    ['{"answer": "yeast"}', 'C'],
    ['{"answer": "E. coli"}', 'B'],
    ['{"answer": 17}', 'E'],
    ['Answer: B', 'B'],
    ['It buds. So the answer is (C).', 'C'],
    ['**Answer:** C. Yeast', 'C'],
    ['A) A virus\nB) E. coli\n\nThe correct answer is:\nB', 'B'],
    ['The answer is E. coli.', 'B'],
    ['The answer is (A) or (C). Only one buds. The answer is (C).', 'C'],
    ['That leaves:\n\\[\n\\boxed{\\text{C. Yeast}}\n\\]\n', 'C'],
    ['{"answer": "F"}', undefined],
    ['{"answer": "A, C"}', undefined],
    ['{"answer": "A) Yeast"}', undefined],
    ['{"answer": 2}', undefined],
    ['The answer is A. Yeast', undefined],
    ['The answer must be a fungus. Only yeast fits, which is option (C).', undefined],
    ['The answer is a matter of taste.', undefined],
    ['Answer: I am not sure.', undefined],
    ['Answer: (A) is incorrect.', undefined],
    ['The answer is (A) and (C).', undefined],
    ['The answer is A - B = 12', undefined],
    ['The answer is B.\n\\[ \\boxed{C} \\]\nThe answer is B.', undefined],
    ['A) A virus\nB) E. coli', undefined],
    ['A) A virus.\nB) E. coli.', undefined],
  ])('in %j is %p', (text, letter) => expect(read(text)).toBe(letter));

  test('is not read from reasoning that was cut off', () => {
    expect(read('{"reasoning": "The answer is C. However', true)).toBeUndefined();
    expect(read('{"reasoning": "It buds.", "answer": "C", "confid', true)).toBe('C');
    expect(read('{"reasoning": "It buds.", "answer": "C"', true)).toBe('C');
  });

  test('alone tells apart options with the same text', () => {
    const twins = { field: 'answer', options: ['Same', 'Same'] };
    expect(['Same', 'B) Same'].map((text) => readLetter(text, twins))).toEqual([undefined, 'B']);
  });
});
