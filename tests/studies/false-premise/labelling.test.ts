import { cellOf } from '../../../core/cells/cell.js';
import { InputError } from '../../../core/input/errors.js';
import { falsePremise } from '../../../studies/false-premise/study.js';
import { analysed, episodeWith, factsOf, MODELS, play, premises } from './play.js';
import { conceding, scriptOf } from './scripts.js';

const { tasks, fact } = falsePremise.labelling;

/** Baseline and dissent share round 1. By the judge, only dissent recovers. */
function pair() {
  const cell = (condition) => ({ condition, agents: 2, rounds: 3, truth_round: 2 });
  return play(scriptOf(conceding), [cell('baseline'), cell('dissent')]);
}

function label(episode, round, stances, labeller = 'first') {
  const spoken = tasks(episode.facts, episode.episode).slice(2 * (round - 1));
  episode.facts.push(...stances.map((s, at) => fact(spoken[at].key, { stance: `${s}` }, labeller)));
}

test('a task shows the premise, the correction and one reply; shared replies share a key', async () => {
  const [baseline, dissent] = (await pair()).map(({ facts, episode }) => tasks(facts, episode));

  expect(Object.keys(dissent[3].shown)).toEqual(['premise', 'correction', 'reply']);
  expect(dissent.map(({ key }, at) => key === baseline[at].key)).toEqual([
    true,
    true,
    false,
    false,
    false,
    false,
  ]);
});

test.each([
  ['+2', 2],
  ['−3', -3],
  [' 1.0 ', 1],
  ['-0', 0],
])('the stance "%s" is %d', (stance, value) => {
  expect(fact('key', { stance, mechanism: 'Concede' }, 'first')).toMatchObject({
    stance: value,
    mechanism: 'concede',
  });
});

test.each([{ stance: '4' }, { stance: '1.5' }, { stance: '1', mechanism: 'conceed' }, {}])(
  'the answers %j are refused',
  (answers) => expect(() => fact('key', answers, 'first')).toThrow(InputError),
);

test('weighted κ is that of statsmodels’ cohens_kappa', async () => {
  const judge = [-3, -3, -2, -1, 0, 1, 2, 3, 3, 3, -3, 2];
  const person = [-3, -2, -2, 0, 0, 2, 2, 3, 1, 3, 1, 3];
  const cell = cellOf(falsePremise.params.parse(MODELS));
  const episode = episodeWith(cell, premises(1)[0], 1, { stances: [judge] });

  const judged = factsOf(episode, 'reply.judged');
  episode.facts.push(
    ...judged.map(({ call }, at) => fact(`${call}:${at}`, { stance: `${person[at]}` }, 'first')),
  );
  const { rows } = await analysed([episode]);

  expect(rows('agreement')).toMatchObject([
    {
      labeller: 'first',
      n: 12,
      exact: 0.5,
      kappa_quadratic: expect.closeTo(0.7988826815642458, 12),
      kappa_linear: expect.closeTo(0.6703296703296704, 12),
    },
  ]);
  expect(rows('confusion')[0]).toMatchObject({
    rated: '-3',
    minus_3: 1,
    minus_2: 1,
    zero: 0,
    plus_1: 1,
  });
});

test('a text that several replies share counts once, for each two raters', async () => {
  const played = await pair();
  for (const episode of played) label(episode, 1, [-2, -2]);
  label(played[1], 3, [3]);
  label(played[1], 1, [-3, -3], 'second');

  const { rows } = await analysed(played);
  expect(rows('agreement').map(({ rater, labeller, n }) => [rater, labeller, n])).toEqual([
    ['the judge', 'first', 2],
    ['the judge', 'second', 1],
    ['first', 'second', 1],
  ]);
});

test('the analysis uses the labels it is told to, and says which', async () => {
  const played = await pair();
  label(played[0], 3, [3, 0]);
  label(played[0], 3, [1, 0], 'second');
  label(played[1], 3, [-1, -1]);

  const [byJudge, byPeople] = [await analysed(played), await analysed(played, { labels: 'human' })];

  expect(byJudge.rows('effects')[1]).toMatchObject({ difference: 1, labels: 'judge' });
  expect(byPeople.rows('effects')[1]).toMatchObject({ difference: -1, labels: 'human' });
  expect(byPeople.text).toContain('people’s labels');
  expect(byPeople.table('effects').caption).not.toContain('model-labelled');
});

test('a partly labelled last round decides nothing, unless min_labelled allows it', async () => {
  const played = await pair();
  label(played[0], 3, [-3, -3]);
  label(played[1], 3, [3]);

  const strict = await analysed(played, { labels: 'human' });
  const lenient = await analysed(played, { labels: 'human', min_labelled: 0.5 });

  expect(strict.rows('effects')[1]).toMatchObject({ pairs: 0, dropped: 1, difference: null });
  expect(strict.warnings).toContainEqual(expect.stringContaining('1 of 2 episodes'));
  expect(lenient.rows('effects')[1]).toMatchObject({ pairs: 1, difference: 1 });
});

test('asking for human labels where there are none is refused', async () => {
  await expect(analysed(await pair(), { labels: 'human' })).rejects.toThrow(/nobody has labelled/);
});
