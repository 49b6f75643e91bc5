import { ratesOf } from '../../scripts/error-rates/design.js';
import * as common from '../../scripts/error-rates/designs/common.js';
import * as premise from '../../scripts/error-rates/designs/false-premise.js';
import * as games from '../../scripts/error-rates/designs/network-games.js';
import * as exchange from '../../scripts/error-rates/designs/reasoning-exchange.js';

// By the binomial distribution, more than 11 of 120 reports state an effect with a chance of 95.8%
// at a true rate of 15%, and of 1.7% at a true 5%.
const REPORTS = 120;
const MOST = 11;

// The studies' designs are those of `npm run error-rates`, with fewer seeds, games or questions.
test.each([
  common.designs[0],
  premise.designOf({ seeds: 1, agents: 2, rounds: 4 }),
  { ...games.designs[0], name: 'network-games: pgg', data: games.sweepOf(['pgg']) },
  exchange.exchangeDesign('2 domains', { domains: [30, 12], seeds: 1, gaining: 1, full: false }),
])('at most 5% of reports state an effect where there is none: $name', async (design) => {
  expect((await ratesOf(design, false, REPORTS)).stating).toBeLessThanOrEqual(MOST / REPORTS);
});
