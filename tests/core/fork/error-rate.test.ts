import { ratesOf } from '../../../scripts/error-rates/design.js';
import { designs } from '../../../scripts/error-rates/designs/forks.js';

const [oneParent, manyParents] = designs;

// 5% of 400 is 20, with an SD of 4.4.
test.each([oneParent, manyParents])(
  'at most 5% of 400 null forks state an effect: $name',
  async (design) => {
    expect(400 * (await ratesOf(design, false, 400)).stating).toBeLessThanOrEqual(28);
  },
);

test.each(designs)('a real effect is mostly found: $name', async (design) => {
  expect((await ratesOf(design, true, 20)).stating).toBeGreaterThan(0.6);
});
