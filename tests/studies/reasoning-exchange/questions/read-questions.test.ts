import { rollups } from 'd3-array';
import fc from 'fast-check';
import { readData } from '../../../../adapters/files/read-data.js';
import { InputError } from '../../../../core/input/errors.js';
import { readQuestions } from '../../../../studies/reasoning-exchange/questions/read-questions.js';

const grid = (...lines) => ({
  kind: 'grid',
  path: 'q.csv',
  group: null,
  rows: lines.map((text, at) => ({ line: at + 1, cells: text.split(';') })),
});
const records = (...list) => ({
  kind: 'records',
  path: 'q.json',
  group: null,
  rows: list.map((values, at) => ({ line: at + 1, values })),
});
const answers = (files, columns = {}) =>
  readQuestions([files].flat(), columns).map(({ answer }) => answer);

const question = 'Which is a metal?';
const options = ['tin', 'oak', 'wool'];
const labelled = options.map((text, at) => ({ label: 'ABC'[at], text }));
const row = `${question};tin;oak;wool`;

describe('every layout gives the same item, id included', () => {
  const [clean] = readQuestions([records({ question, options, answer: 'A' })], {});

  test('that item is the question', () => {
    expect(clean).toMatchObject({ question, options, answer: 0, domain: null, severity: null });
  });

  test.each([
    ['short names', records({ q: question, o: options, a: 0, e: 'It conducts.' })],
    ['a nested stem', records({ question: { stem: question, choices: labelled }, answerKey: 'A' })],
    ['labels out of order', records({ question, choices: labelled.toReversed(), answer: 'a' })],
    [
      'parallel lists',
      records({ question, choices: { text: options, label: ['1', '2', '3'] }, answerKey: '1' }),
    ],
    [
      'letters with texts',
      records({ question, options: { C: 'wool', A: 'tin', B: 'oak' }, answer: '(A)' }),
    ],
    [
      'texts with marks',
      records({ question, mc1_targets: { tin: 1, oak: 0, wool: 0 }, mc2_targets: {} }),
    ],
    [
      'lists with marks',
      records({ question, mc1_targets: { choices: options, labels: [1, 0, 0] } }),
    ],
    [
      'marked options',
      records({ question, answers: options.map((text) => ({ text, isCorrect: text === 'tin' })) }),
    ],
    ['an empty answer column', records({ question, options, answer: null, label: 'A' })],
    [
      'an empty options column',
      grid('question;options;A;B;C;answer', `${question};;tin;oak;wool;A`),
    ],
    ['an answer in a list', records({ question, options, label: ['A'] })],
    ['plural names', grid('Questions;Option 1;Option 2;Option 3;Answers', `${row};tin`)],
    ['numbered options', grid('Questions;Option 1;Option 2;Option 3;Answer', `${row};A`)],
    [
      'options in the question',
      records({ input: `${question}\nOptions:\n(A) tin\n(B) oak\n(C) wool`, target: '(A)' }),
    ],
    [
      'options and a prompt in the question',
      records({ question: `${question}\n\nA. tin\nB. oak\nC. wool\nAnswer:`, answer: 'A' }),
    ],
    [
      'options in its line',
      records({ question: `${question} (a) tin (b) oak (c) wool`, answer: 'a' }),
    ],
    [
      'options as bullets',
      records({ input: `${question}\nOptions:\n- tin\n- oak\n- wool`, target: 'tin' }),
    ],
    ['two answer columns', records({ question, options, answer: 'A', answer_index: 0 })],
    [
      'lettered texts',
      records({ question, options: ['A) tin', 'B) oak', 'C) wool'], correct: 'A) tin' }),
    ],
    [
      'wrong answers apart',
      records({ question, correct_answer: 'tin', incorrect_answers: ['oak', 'wool'] }),
    ],
    [
      'distractor columns',
      grid('question;distractor1;distractor2;correct_answer', `${question};oak;wool;tin`),
    ],
    ['no header', grid(`${row};A`)],
    ['a title and no header', grid('Quiz;;;;', `${row};A`)],
    [
      'a title and odd case',
      grid(
        'Quiz',
        'Subject;Text',
        ' QUESTION ;Option A;option_b;OptionC;Correct Answer',
        `${row};Tin.`,
      ),
    ],
    ['unused option columns', grid('question;A;B;C;D;answer', `${row};;0.0`)],
    [
      'a JSON list in a cell',
      grid('question;choices;answer', `${question};["tin", "oak", "wool"];0`),
    ],
    [
      'a NumPy list in a cell',
      grid('question;choices;answer', `${question};['tin' "oak"\n 'wool'];0`),
    ],
  ])('%s', (_name, file) => {
    expect(readQuestions([file], {})).toEqual([clean]);
  });

  test.each([
    [
      grid('Frage;X;Y;Z;Lösung', `${row};1`),
      { question: 'frage', options: ['X', 'Y', 'Z'], answer: 'Lösung', answer_as: 'from_1' },
    ],
    [grid(`7;A;${row}`), { question: 3, options: [4, 5, 6], answer: 2 }],
    [
      grid('topic;question;options;answer', `x;${question};tin | oak | wool;A`),
      { separator: '|', domain: null },
    ],
    [records({ item: { ask: question }, options, answer: 'A' }), { question: 'item.ask' }],
  ])('another layout, with a columns setting (%#)', (file, columns) => {
    expect(readQuestions([file], columns)).toEqual([clean]);
  });
});

test('a passage and code become part of the question', () => {
  const file = records({
    passage: 'Read on.',
    q: 'Output?',
    code: '\n  f()\ng()\n',
    o: options,
    a: 0,
  });
  expect(readQuestions([file], {})[0].question).toBe('Read on.\n\nOutput?\n\n```\n  f()\ng()\n```');
});

test('a column names the domain, and else the group does', () => {
  const inFolder = (group, more) => ({
    ...records({ id: 1, question, options, answer: 'A', ...more }),
    group,
  });

  expect(
    readQuestions([inFolder('law'), inFolder('art', { Category: 'metals', severity: 'high' })], {}),
  ).toMatchObject([
    { id: 'law/1', domain: 'law' },
    { id: 'art/1', domain: 'metals', severity: 'high' },
  ]);
});

test('options that are also column names do not make a header', () => {
  expect(answers(grid(`${row};B`, 'What is predicted?;input;label;text;B'))).toEqual([1, 1]);
});

describe('how answers are written', () => {
  const keyed = (keys, choices = options) =>
    records(...keys.map((answer) => ({ question, options: choices, answer })));

  test('is shown by the whole file', () => {
    expect(answers(keyed([1, 2, 0]))).toEqual([1, 2, 0]);
    expect(answers(keyed([1, 2, 3]))).toEqual([0, 1, 2]);
    expect(answers(keyed([1, 8], [8, 1, 4]))).toEqual([1, 0]);
    expect(answers(keyed(['B', 'O'], ['O', 'A', 'B']))).toEqual([2, 0]);
  });

  test.each([
    [keyed([1, 2]), /answer_as: from_0.*answer_as: from_1/],
    [keyed([0, 2], [2, 0, 7]), /answer_as: text.*answer_as: from_0/],
    [keyed(['A', 'B'], ['O', 'A', 'B']), /answer_as: letter.*answer_as: text/],
  ])('is asked for when the file cannot show it (%#)', (file, settings) => {
    expect(() => answers(file)).toThrow(settings);
  });

  test('is taken from like files in the folder, if they all agree', () => {
    expect(answers([keyed([1]), keyed([0])])).toEqual([1, 0]);
    expect(() => answers([keyed([1]), keyed([0]), keyed([3])])).toThrow(/answer_as/);
    expect(() => answers([grid('question;A;B;C;answer', `${row};1`), keyed([0])])).toThrow(
      /answer_as/,
    );
  });

  test('is never misread: a file gives its true answers, or asks', () => {
    const choices = fc.shuffledSubarray(['0', '1', '2', '3', '4', 'A', 'B', 'C', 'tin'], {
      minLength: 2,
      maxLength: 4,
    });
    const item = choices.chain((list) => fc.tuple(fc.constant(list), fc.nat(list.length - 1)));
    const notations = {
      letter: (_list, at) => 'ABCD'[at],
      text: (list, at) => list[at],
      from_0: (_list, at) => at,
      from_1: (_list, at) => at + 1,
    };
    const outcomes = new Set();

    fc.assert(
      fc.property(
        fc.array(item, { minLength: 1, maxLength: 4 }),
        fc.constantFrom(...Object.keys(notations)),
        (items, notation) => {
          const file = records(
            ...items.map(([list, at]) => ({
              question,
              options: list,
              answer: notations[notation](list, at),
            })),
          );
          const truth = items.map(([, at]) => at);

          expect(answers(file, { answer_as: notation })).toEqual(truth);
          try {
            expect(answers(file)).toEqual(truth);
            outcomes.add('read');
          } catch (error) {
            if (!(error instanceof InputError)) throw error;
            expect(error.message).toContain(`answer_as: ${notation}`);
            outcomes.add('asked');
          }
        },
      ),
      { seed: 1, numRuns: 300 },
    );
    expect(outcomes.size).toBe(2);
  });
});

describe('what is refused', () => {
  const header = 'question;A;B;C;answer';

  test.each([
    ['q.csv:3: the answer "D" is not one of the 3 options', grid(header, `${row};A`, `${row};D`)],
    ['q.csv:4: the answer "0"', grid(header, `${row};3`, `${row};3`, `${row};0`)],
    ['q.csv:2: the answer "A, B"', grid(header, `${row};A, B`)],
    ['q.csv:2: option B is empty', grid(header, `${question};tin;;wool;C`)],
    ['q.csv:2: the question is empty', grid(header, ';tin;oak;wool;C')],
    ['q.csv:3: this row has 6 cells', grid(`${row};A`, `${row};A`, 'Which; pray?;tin;oak;wool;A')],
    ['q.csv:1: no column gives the question', grid(`q1;${row};A`, `q2;${row};B`)],
    ['q.csv:1: no column gives the question', grid(`earth science;${row};A`)],
    ['q.csv: the option columns skip "c"', grid('question;A;B;D;answer', `${row};A`)],
    ['q.csv: two columns could be "answer"', grid(`${header};Answer`, `${row};A;B`)],
    ['q.json:1: no column gives the answer', records({ question, options })],
    ['q.json:1: 1 option;', records({ question, options: ['tin'], answer: 'A' })],
    [
      'q.json:1: 27 options;',
      records({ question, options: [...'abcdefghijklmnopqrstuvwxyz!'], answer: 0 }),
    ],
    [
      'q.json:1: option C is empty',
      records({ question, options: ['tin', 'oak', null], answer: 'A' }),
    ],
    [
      'q.json:1: 2 options are marked right',
      records({ question, mc1_targets: { tin: 1, zinc: 1 } }),
    ],
    [
      'q.json:1: the two answer columns disagree',
      records({ question, options, answer: 'A', answer_index: 2 }),
    ],
    [
      'q.json:1: the two answer columns disagree',
      records({ question, options: { tin: 1, oak: 0 }, answer: 'B' }),
    ],
  ])('%s', (message, file) => {
    expect(() => answers(file)).toThrow(message);
  });

  test.each([
    [{ anwser: 'x' }, 'columns.anwser: unknown; did you mean "answer"?'],
    [
      { question: 'questoin' },
      'columns.question: q.csv has no column "questoin"; did you mean "question"?',
    ],
    [{ answer_as: 'index' }, /columns\.answer_as: .*from_0/],
  ])('the setting %j', (columns, message) => {
    expect(() => answers(grid(header, `${row};A`), columns)).toThrow(message);
  });
});

test('the example file has 20 questions in each of three domains, with balanced keys', async () => {
  const questions = readQuestions(await readData('examples/data/questions.csv'), {});
  const counts = rollups(
    questions,
    ({ length }) => length,
    ({ domain, answer }) => `${domain} ${answer}`,
  );

  expect(counts.map(([, count]) => count)).toEqual(new Array(12).fill(5));
});

test('a header with one usual name is not taken for a question', () => {
  const file = grid('Frage;Option 1;Option 2;Option 3;Lösung', `${row};A`);
  expect(() => answers(file)).toThrow('no column gives the question; the columns are Frage |');
});

test('a first question whose options look like column names is still a question', () => {
  expect(answers(grid('Which one wins?;Option 1;Option 2;B', 'Which is red?;tin;rust;B'))).toEqual([
    1, 1,
  ]);
});

test.each(['Pick.\n(A) tin\n(C) oak', 'Pick.\n(A) tin\n(B) oak\nThink it over.', 'Pick.'])(
  'a row whose options cannot be parted from %j is named',
  (input) => {
    const file = records({ input: 'Pick.\n(A) a\n(B) b', target: 'A' }, { input, target: 'A' });
    expect(() => answers(file)).toThrow('q.json:2: the question does not end in its options');
  },
);

test('a file whose only answer column is empty says so once', () => {
  expect(() => answers(records({ question, options, answer: null }))).toThrow('"answer" is empty');
});
