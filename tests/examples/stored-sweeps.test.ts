import { join } from 'node:path';
import { FIRST_EDITION } from '../../core/sweep/defaults.js';
import { resolveSweep } from '../../core/sweep/design.js';
import { digest } from '../../core/values/hash.js';
import { readSweepFile } from '../../services/client/sweep-file.js';
import { builtInStudies } from '../../studies/index.js';
import { ROOT } from '../support/murmur.js';

// The digests are what 0.2.0 gives for its own copy of each file whose design is as it was.
test.each([
  ['false-premise.yaml', '74655cd6'],
  ['network-games.yaml', '01754e90'],
  ['quickstart.yaml', '235cf257'],
  ['reasoning-exchange.yaml', '049f7470'],
  ['gallery/debate.yaml', '9410653b'],
  ['gallery/hidden-profile.yaml', '7a4e0653'],
  ['gallery/naming-game.yaml', 'caeb0dbe'],
  ['gallery/negotiation.yaml', '333b88ad'],
  ['gallery/opinions.yaml', '2b0e676b'],
  ['gallery/pricing.yaml', 'da3ec861'],
  ['gallery/prisoners-dilemma.yaml', '004641ec'],
  ['gallery/punishment.yaml', 'eb71db1c'],
  ['starters/false-premise.yaml', 'ef87fbad'],
  ['starters/network-games.yaml', '7914d82e'],
  ['starters/reasoning-exchange.yaml', 'ae9847f6'],
])('%s still fits the sweep that 0.2.0 made of it', async (file, made) => {
  const { submission } = await readSweepFile(join(ROOT, 'examples', file));
  const { cells, items, seeds } = resolveSweep(builtInStudies(), submission, FIRST_EDITION);

  expect(digest([cells.map(({ id }) => id), items.map(({ id }) => id), seeds], 8)).toBe(made);
});
