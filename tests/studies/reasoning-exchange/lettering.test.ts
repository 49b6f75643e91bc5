import { mean } from 'd3-array';
import fc from 'fast-check';
import { episodeOf } from '../../../core/episode/episode.js';
import { dependsOnOrder, letteringOf } from '../../../studies/reasoning-exchange/lettering.js';
import { having, play } from './play.js';
import { alwaysB, answering, numberedQuestions, promptOf, reply } from './scripts.js';

const [sample] = numberedQuestions('any', 1);
const withOption = (option) => ({ ...sample, options: ['TCP', 'UDP', 'ICMP', option] });

test('a model that always says B scores 80% on a skewed key, and chance once shuffled', async () => {
  const items = numberedQuestions('skewed', 200).map((item, at) => ({
    ...item,
    answer: at % 5 ? 1 : 3,
  }));
  const sweep = await play({ cells: [{ shuffle: false }, {}], items, script: alwaysB });
  const answers = having(await sweep.rows('answers'), { stage: 'initial', agent: 0 });
  const accuracy = (cell) => mean(having(answers, { cell }), (row) => row.correct);

  expect(accuracy(0)).toBe(0.8);
  // Three standard errors of 200 draws at a quarter.
  expect(Math.abs(accuracy(1) - 0.25)).toBeLessThan(0.092);
  expect((await sweep.analyse()).warnings).toContainEqual(
    expect.stringContaining('B is right for 80.0%'),
  );
});

test("tables hold the file's letter, whichever letter the model saw", async () => {
  const script = answering(() => true);
  const items = [numberedQuestions('any', 3)[2]];
  const seeds = [1, 2, 3, 4, 5, 6, 7, 8];
  const sweep = await play({ cells: [{ judge: 'test/judge' }], items, seeds, script });
  const answers = await sweep.rows('answers');

  expect(new Set(answers.map((row) => row.answer))).toEqual(new Set(['C']));
  expect(new Set(answers.map((row) => row.shown)).size).toBeGreaterThan(2);
});

test('a letter quoted by a peer means the same option to its reader and to the judge', async () => {
  const script = (model, messages) => {
    const { stage, letters, text } = promptOf(messages);
    if (stage !== 'initial') return reply(/Trust ([A-Z])/.exec(text)?.[1] ?? letters.get('right'));
    if (model === 'test/weak') return reply(letters.get('wrong 2'));
    return reply(letters.get('right'), 1, `Trust ${letters.get('right')}.`);
  };
  const items = numberedQuestions('any', 12);
  const sweep = await play({ cells: [{ judge: 'test/judge' }], items, script });

  const weak = having(await sweep.rows('transitions'), { model: 'test/weak' });
  expect(weak.map((row) => row.transition)).toEqual(Array(24).fill('fixed'));
});

test('any shuffle can be undone, and keeps each text with its letter', () => {
  const options = fc
    .integer({ min: 2, max: 26 })
    .map((n) => Array.from(Array(n), (_, i) => `#${i}`));

  fc.assert(
    fc.property(options, fc.nat(), (texts, seed) => {
      const cell = { id: 'cell', params: { shuffle: true } };
      const lettering = letteringOf(episodeOf(cell, { ...sample, options: texts }, seed));

      for (const [at, shown] of lettering.letters.entries()) {
        const inFile = lettering.toFile(shown);
        expect(texts[inFile.charCodeAt(0) - 65]).toBe(lettering.options[at]);
        expect(lettering.toShown(inFile)).toBe(shown);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.each([
  'All of the above',
  'none of the above.',
  'None of the above apply here',
  'All the above',
  'None of these',
  'All of the options are correct',
  'Neither',
  'Both',
  'Both A and B',
  'both (a) and (c)',
  'A and C',
  'A & B',
  'A, B, and C',
  'b or c',
  'Neither A nor B is needed',
  'Only B',
  'Same as option B, but faster',
  'Both 1 and 2',
  'Todas las anteriores',
])('"%s" keeps its question in order', (option) => {
  expect(dependsOnOrder(withOption(option))).toBe(true);
});

test.each([
  'A router',
  'Above the transport layer',
  'All packets are dropped',
  'Both hosts send a SYN',
  'It stalls all other threads',
  'I and II only',
  'C',
  'C++ and Java',
  'I/O multiplexing',
  'It can answer a query',
  'To keep the loss below a threshold',
])('"%s" does not', (option) => {
  expect(dependsOnOrder(withOption(option))).toBe(false);
});

test('options that the question itself lists and letters stay in order', () => {
  expect(dependsOnOrder({ ...sample, question: 'Which? A) TCP B) UDP' })).toBe(true);
  expect(dependsOnOrder({ ...sample, options: ['A', 'B', 'C'] })).toBe(true);
});

test('a question that cannot be shuffled is shown as in the file, and counted', async () => {
  const items = [withOption('All of the above')];
  const sweep = await play({ cells: [{}], items, seeds: [1, 2, 3], script: alwaysB });

  for (const { request } of sweep.asked) {
    expect(request.messages[0].content).toContain('A. TCP\nB. UDP\nC. ICMP\nD. All of the above');
  }
  expect((await sweep.analyse()).warnings).toContainEqual(
    expect.stringMatching(/^1 of 1 questions were not shuffled/),
  );
});
