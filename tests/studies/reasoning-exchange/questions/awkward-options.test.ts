import { range } from 'd3-array';
import { episodeOf } from '../../../../core/episode/episode.js';
import { clusterOf, contentOf, dataWarnings } from '../../../../core/items/duplicates.js';
import { definitionFrom } from '../../../../core/sweep/definition.js';
import { resolveSweep } from '../../../../core/sweep/design.js';
import { extensionFacts } from '../../../../core/sweep/extension.js';
import { letteringOf } from '../../../../studies/reasoning-exchange/lettering.js';
import { readQuestions } from '../../../../studies/reasoning-exchange/questions/read-questions.js';
import { reasoningExchange as study } from '../../../../studies/reasoning-exchange/study.js';
import { PAIR, play } from '../play.js';
import { reply } from '../scripts.js';

const file = (list) => [
  {
    kind: 'records',
    path: 'q.json',
    group: null,
    rows: list.map((values, at) => ({ line: at + 1, values })),
  },
];
const read = (...list) => readQuestions(file(list), {});

/** The distinct orders in which 60 seeds show an item's options. */
function orders(item, shuffle = true) {
  const shown = range(60).map(
    (seed) => letteringOf(episodeOf({ id: 'c', params: { shuffle } }, item, seed)).options,
  );
  return [...new Set(shown.map((options) => options.join('|')))].sort();
}

const question = 'Which is a tree?';
const apart = (right, ...wrong) => ({ question, correct_answer: right, incorrect_answers: wrong });
const bees = { question: 'Where do bees live?', options: ['hive', 'den', 'hive'], answer: 'A' };

describe('where the layout puts the right answer first', () => {
  test('"All of the above" comes last, below the others in any order', () => {
    const [item] = read(apart('All of the above', 'oak', 'elm'));

    expect(orders(item)).toEqual(['elm|oak|All of the above', 'oak|elm|All of the above']);
    expect(orders(item, false)).toEqual(['oak|elm|All of the above']);
    expect(dataWarnings(study, [item])).toEqual([]);
  });

  test('a wrong "None of these" does not hold the right answer in first place', () => {
    const [item] = read(apart('oak', 'None of these', 'tin'));
    expect(orders(item)).toEqual(['oak|tin|None of these', 'tin|oak|None of these']);
  });

  test('the order of several closing options does not tell which is right', () => {
    const [all] = read(apart('All of the above', 'None of the above', 'oak'));
    const [none] = read(apart('None of the above', 'All of the above', 'oak'));
    expect([all, none].flatMap((item) => orders(item))).toEqual(
      Array(2).fill('oak|All of the above|None of the above'),
    );
  });

  test('the same holds for marked options that are right first in every row', () => {
    const rows = range(10).map((at) => ({
      question: `${at}?`,
      mc1_targets: { 'All of the above': 1, oak: 0 },
    }));
    expect(orders(read(...rows)[0])).toEqual(['oak|All of the above']);
  });

  test('an option that names letters gets a warning, as the file has lost them', () => {
    const items = read(apart('Both A and C', 'oak', 'tin', 'elm'));
    expect(dataWarnings(study, items)).toEqual([expect.stringContaining('letters mean nothing')]);
  });
});

const withOption = (option) =>
  read({ question, options: ['oak', 'tin', 'elm', option], answer: 'D' });

test.each([
  'a. and c. above',
  'a) & c)',
  'It is both a and c',
  '(1) and (3) above',
  'A和B都对',
  'Ａ、Ｃ',
  'AC都对',
  '以上说法都正确',
  'A и C',
  'A oder C',
  'All except B',
  'All three',
  'Everything listed above',
  'Tutte le precedenti',
])('the option %j keeps its question in order', (option) => {
  const items = withOption(option);
  expect(orders(items[0])).toEqual([`oak|tin|elm|${option}`]);
  expect(dataWarnings(study, items)).toEqual([]);
});

test.each(['A maple', 'DNA和RNA', 'e.g. a fir', 'Aged 18 and above', 'All three roots rot'])(
  'the option %j needs nothing special',
  (option) => expect(withOption(option)[0]).not.toHaveProperty('$derived'),
);

describe('an option that is listed twice', () => {
  const answeredC = async (items) => {
    const sweep = await play({ cells: [{ shuffle: false }], items, script: () => reply('C') });
    return (await sweep.rows('answers'))[0];
  };

  test('is right under either letter, with a warning', async () => {
    expect(await answeredC(read(bees))).toMatchObject({ answer: 'A', shown: 'C', correct: true });
    expect(dataWarnings(study, read({ ...bees, id: 'q7' }))).toEqual([
      expect.stringMatching(/^1 item has a duplicate option \(q7\)\. Its copies count as one/),
    ]);
  });

  test('is scored as before in a sweep that stored it so, and the warning says that', async () => {
    const stored = read(bees).map(contentOf);
    expect(await answeredC(stored)).toMatchObject({ answer: 'C' });
    expect(dataWarnings(study, stored)).toEqual([expect.stringContaining('counts as wrong')]);
  });

  test('can be named as the answer by its text', () => {
    expect(read({ ...bees, answer: 'hive' })).toEqual(read(bees));
  });

  test('is not one that differs in case', () => {
    expect(read({ ...bees, options: ['Aa', 'aa', 'AA'] })[0]).not.toHaveProperty('$derived');
  });
});

test('copies of a question are one cluster, in any domain and order of options', () => {
  const items = read(
    { id: 'b', question, options: ['oak', 'tin'], answer: 'A', domain: 'wood' },
    { id: 'a', question: question.toUpperCase(), options: ['tin', 'oak'], answer: 'B' },
    { id: 'c', question, options: ['oak', 'tin'], answer: 'A' },
    { id: 'd', question, options: ['elm', 'tin'], answer: 'A' },
  );

  const clusters = items.map((item) => clusterOf(study, item));
  expect(clusters.map((cluster) => clusters.indexOf(cluster))).toEqual([0, 0, 0, 3]);
  expect(dataWarnings(study, items)).toEqual([
    expect.stringMatching(/^3 items have a duplicate in the data \(a, b, c\).* count as 1 item /),
  ]);
});

test('copies that disagree on the right answer are named', () => {
  const items = read(
    ...['A', 'B'].map((answer) => ({ question, options: ['oak', 'tin'], answer })),
  );
  expect(dataWarnings(study, items)[1]).toContain('another right answer');
});

test('a sweep stored by release 0.1.0 extends from its file, and keeps its items as they were', () => {
  const data = file([
    { question, options: ['oak', 'tin', 'elm', 'a. and c. above'], answer: 'D' },
    bees,
  ]);
  const resolve = (seeds) =>
    resolveSweep([study], {
      sweep: { name: 's', study: study.name, params: { models: PAIR }, seeds },
      data,
    });

  // The items as that release read them.
  const rest = { domain: null, severity: null };
  const items = [
    {
      id: 'c43e1e171c06',
      question,
      options: ['oak', 'tin', 'elm', 'a. and c. above'],
      answer: 3,
      ...rest,
    },
    { id: '139eb44464e3', ...bees, answer: 0, ...rest },
  ];
  const stored = definitionFrom(extensionFacts(definitionFrom([]), { ...resolve(1), items }));

  expect(extensionFacts(stored, resolve(2))).toMatchObject([
    { type: 'sweep.extended', seeds: [2], episodes: 4 },
  ]);
  expect(orders(items[0]).length).toBeGreaterThan(10);
  expect(dataWarnings(study, items)).toContainEqual(expect.stringContaining('out of place'));
});

test.each([
  'Either AC',
  'B+D',
  'AC',
  'Both AB',
  'A–C',
  'A through C',
  '(A)(C)',
  'A; C',
  'b c only',
])('the option "%s" keeps the order of its question', (option) => {
  const options = ['oak', 'tin', 'elm', 'zinc', option];
  expect(orders(read({ question, options, answer: 'E' })[0])).toEqual([options.join('|')]);
});

test.each(['Vitamin A', 'DNA', 'ace', 'C++'])('the option "%s" is shuffled', (option) => {
  expect(orders(read({ question, options: ['oak', option], answer: 'A' })[0])).toHaveLength(2);
});

describe('where target_scores mark the right option', () => {
  const row = (target) => ({ input: question, target_scores: { tin: 0, oak: 1 }, target });

  test('a target may explain it, in every row or in some', () => {
    const rows = [row('An oak has leaves.'), row(['oak', 'an oak']), row(undefined), row('oak')];
    expect(read(...rows).map(({ answer }) => answer)).toEqual([1, 1, 1, 1]);
  });

  test('a target that is another option is refused, unless the file says to ignore it', () => {
    const rows = [row('An oak has leaves.'), row('tin')];
    expect(() => read(...rows)).toThrow('q.json:2: the two answer columns disagree');
    expect(readQuestions(file(rows), { answer: null }).map(({ answer }) => answer)).toEqual([1, 1]);
  });
});
