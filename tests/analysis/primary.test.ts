import { withPrimary } from '../../analysis/primary.js';
import { resolveSweep } from '../../core/sweep/design.js';
import { networkGames } from '../../studies/network-games/study.js';

const usual = { game: ['pgg', 'bandit'], links: [0, 10] };

function primaryOf(primary, grid: object = usual) {
  const sweep = { name: 'a', study: 'network-games', params: { model: 'gpu/a' }, grid, primary };
  return withPrimary(resolveSweep([networkGames()], { sweep })).primary;
}

test('a primary may name a measure by its table, and an axis by its dotted key', () => {
  const grid = { game: 'pgg', 'model.temperature': [0.5, 1] };
  expect(primaryOf({ measure: 'welfare', axis: 'model.temperature' }, grid)).toEqual({
    measure: 'discounted_welfare',
    axis: 'model',
  });
});

const crossed = { game: 'pgg', model: ['gpu/a', 'gpu/b'], 'model.temperature': [0.5, 1] };

test.each([
  ['model.temperature', 'model.temperature'],
  ['model', 'model'],
  ['model.name', 'model'],
])('of two crossed keys of one parameter, %s is tested by itself', (written, axis) => {
  expect(primaryOf({ measure: 'welfare', axis: written }, crossed).axis).toBe(axis);
});

test.each([
  [{ measure: 'welfare', axis: 'model.top_p' }, crossed, /"model.top_p" does not vary/],
  [{ measure: 'wellfare', axis: 'links' }, usual, /primary\.measure: .*discounted_welfare/],
  [{ measure: 'welfare', axis: 'rounds' }, usual, /"rounds" does not vary/],
  [{ measure: 'welfare', axis: 'game' }, usual, /cannot be compared across game/],
  [{ measure: 'welfare' }, usual, /primary\.axis/],
  [
    { measure: 'welfare', axis: 'links' },
    [
      { game: 'pgg', links: 0 },
      { game: 'bandit', links: 10 },
    ],
    /no two cells differ in links alone/,
  ],
])('the primary %j is refused', (primary, grid, message) => {
  expect(() => primaryOf(primary, grid)).toThrow(message);
});
