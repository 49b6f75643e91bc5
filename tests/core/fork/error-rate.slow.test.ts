import { ratesOf } from '../../../scripts/error-rates/design.js';
import { designs } from '../../../scripts/error-rates/designs/forks.js';

const named = (name: string) => designs.find((design) => design.name === name);

// 5% of 400 is 20, with an SD of 4.4.
test.each(['fork-later-speakers', 'fork-items'])(
  'at most 5% of 400 null forks state an effect: %s',
  async (name) => {
    expect(400 * (await ratesOf(named(name), false, 400)).stating).toBeLessThanOrEqual(28);
  },
);

test.each(designs)('a real effect is mostly found: $name', async (design) => {
  expect((await ratesOf(design, true, 10)).stating).toBeGreaterThan(0.5);
});
