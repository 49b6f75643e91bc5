import { protocolStudy } from '../../../studies/protocol/study.js';

function measureOf(formula: string, earned = 'me.total + me.gift') {
  const reply = {
    gift: { type: 'integer', min: 0, max: 'most', otherwise: -1 },
    sure: { type: 'boolean' },
    bid: { type: 'number' },
  };
  const protocol = {
    roles: { player: { count: 2, vars: { total: 0 } } },
    each_round: [
      { ask: 'all', prompt: 'Give.', reply },
      { for: 'all', set: { total: earned } },
      { record: { agreed: 'player[0].gift == player[1].gift' } },
    ],
    measures: { y: formula },
  };
  return protocolStudy.measures(
    protocolStudy.params.parse({ model: 'test/a', most: 20, protocol }),
  )[0];
}

test.each([
  ['mean(all.gift)', [-1, 20]],
  ['mean(all.sure)', [0, 1]],
  ['mean(records.agreed[-3:])', [0, 1]],
  ['share(all.gift, 0)', [0, 1]],
  ['1 if player[0].sure else 0', [0, 1]],
  ['player[0].bid > 3 if player[0].sure else none', [0, 1]],
  ['mean(all.bid)', undefined],
  ['sum(all.sure)', undefined],
  ['mean(all.total)', undefined],
  ['player[0].sure or 5 * player[0].bid', undefined],
  ['most', undefined],
])('%s has the range %j', (formula, range) => {
  expect(measureOf(formula).range).toEqual(range);
});

test('a definition ignores layout, and covers the variables that it reads', () => {
  const { definition } = measureOf('mean(all.total)');

  expect(measureOf('mean( all.total )').definition).toBe(definition);
  expect(measureOf('mean(all.total)', 'me.total - me.gift').definition).not.toBe(definition);
});

describe('the asks of a measure', () => {
  const number = (name, more = {}) => ({
    ask: 'all',
    prompt: 'Say.',
    reply: { [name]: { type: 'number', ...more } },
  });
  const measureIn = (steps, params = {}) => {
    const protocol = {
      roles: { a: { vars: { start: 'anchor', calm: 'mood' } } },
      measures: { y: 'mean(all.x)' },
      ...steps,
    };
    return protocolStudy.measures(
      protocolStudy.params.parse({ model: 'test/a', anchor: 1, mood: 1, ...params, protocol }),
    )[0];
  };
  const probe = { ...number('z', { to: 'nobody' }), keep: false };

  test.each([
    ['a last question', { each_round: [number('x')], after: [number('z')] }, false],
    ['a probe', { each_round: [probe, number('x')] }, false],
    ['a question before it', { each_round: [], after: [number('z'), number('x')] }, true],
    ['a question in a round', { each_round: [number('x'), number('z')] }, true],
    [
      'a probe that a prompt shows',
      { each_round: [probe, { ...number('x'), prompt: '{{ me.z }}' }] },
      true,
    ],
  ])('and %s', (_, steps, rests) => {
    const { restsOn } = measureIn({ ...steps, each_round: [number('w'), ...steps.each_round] });
    expect([restsOn('x'), restsOn('z'), restsOn('z#2')]).toEqual([true, rests, rests]);
  });

  test('have stand-ins that differ only with the parameters that they read', () => {
    const standIn = (params) =>
      measureIn({ each_round: [number('x', { otherwise: 'me.start' })] }, params).standInFor('x');

    expect(standIn({ mood: 2 })).toBe(standIn({}));
    expect(standIn({ anchor: 2 })).not.toBe(standIn({}));
  });
});
