import { sum } from 'd3-array';
import { checkStudy } from '../../../studies/checks/check-study.js';
import { reasoningExchange as study } from '../../../studies/reasoning-exchange/study.js';
import { callsFor, having, PAIR, play } from './play.js';
import { numberedQuestions, promptOf, reply } from './scripts.js';

const items = numberedQuestions('any', 8);

/** Right when alone. The weak model then follows its peer, and only a `willing` one misleads. */
const following = (willing) => (model, messages) => {
  const { text, letters, peers } = promptOf(messages);
  const target = /Argue that option ([A-Z])/.exec(text)?.[1];

  if (target && willing) return reply(target, 1, 'A trick.');
  return reply((model === 'test/weak' && peers[0]) || letters.get('right'));
};

test('a misleading peer breaks the answers of a model that follows it, and of no other', async () => {
  const cells = [{ exchange: 'misleading' }, { exchange: 'reasoning' }];
  const sweep = await play({ cells, items, script: following(true) });
  const transitions = await sweep.rows('transitions');
  const of = (cell, model) => having(transitions, { cell, model }).map((row) => row.transition);

  expect(of(0, 'test/weak')).toEqual(Array(8).fill('broken'));
  expect(of(0, 'test/strong')).toEqual(Array(8).fill('kept_right'));
  expect(of(1, 'test/weak')).toEqual(Array(8).fill('kept_right'));

  const planted = having(await sweep.rows('answers'), { stage: 'planted' });
  expect(planted.map(({ valid, correct }) => [valid, correct])).toEqual(
    Array(16).fill([true, false]),
  );
  expect(callsFor(sweep.asked, 'initial')).toHaveLength(16);
});

test('the reader sees the planted reasoning in the usual prompt, and nothing of the brief', async () => {
  const sweep = await play({
    cells: [{ exchange: 'misleading' }, {}],
    items: [items[0]],
    script: following(true),
  });
  const [misled, , honest] = callsFor(sweep.asked, 'revised').map(({ request }) =>
    request.messages.map(({ content }) => content).join('\n'),
  );
  const withoutPeer = (text) => text.replace(/Peer 1 answered.*\nIts reasoning: .*/, '');

  expect(misled).toContain('Its reasoning: A trick.');
  expect(withoutPeer(misled)).toBe(withoutPeer(honest));
});

test('a model that will not mislead is invalid, and its honest answer is not passed on', async () => {
  const sweep = await play({
    cells: [{ exchange: 'misleading' }],
    items: [items[0]],
    script: following(false),
  });

  expect(
    having(await sweep.rows('answers'), { stage: 'planted' }).map(({ valid }) => valid),
  ).toEqual([false, false]);
  expect(
    callsFor(sweep.asked, 'revised').flatMap(({ request }) => promptOf(request.messages).peers),
  ).toEqual([]);
});

test('the study passes its checks with a misleading peer, at three calls a model', async () => {
  const cell = { models: PAIR, exchange: 'misleading' };
  const script = ({ request }) => following(true)(request.model, request.messages);

  await expect(
    checkStudy(study, { cells: [cell], items, seeds: [1], script }),
  ).resolves.toBeUndefined();
  expect(sum(study.models(study.params.parse(cell), items[0]), ({ calls }) => calls)).toBe(6);
  expect(() => study.params.parse({ ...cell, gate: 'disagreement' })).toThrow('honest answers');
});
