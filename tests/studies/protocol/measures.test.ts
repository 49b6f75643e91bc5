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
  return protocolStudy.measures(protocolStudy.params.parse({ model: 'test/a', most: 20, protocol }))[0];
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
