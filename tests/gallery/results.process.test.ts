import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { resolveSweep } from '../../core/sweep/design.js';
import { runSweep } from '../../services/client/run-sweep.js';
import { readSweepFile } from '../../services/client/sweep-file.js';
import { builtInStudies } from '../../studies/index.js';
import { workspace, type Workspace } from '../support/murmur.js';
import { GALLERY } from './play.js';

let space: Workspace;
beforeAll(async () => {
  space = await workspace();
  await space.hold();
});
afterAll(() => space.close());

test('prisoners-dilemma.yaml makes the cells of its stored results, as they are and anew', async () => {
  const name = 'prisoners-dilemma';
  const stored = `${name}-stored`;
  const set = {
    length: 4,
    'protocol.edition': 1,
    'model.name': 'ollama/smollm2:1.7b',
    'model.extra.num_thread': 1,
  };
  const overrides = { seeds: 8, name: stored, set };
  const path = join(GALLERY, `${name}.yaml`);
  await space.ok('import', join(GALLERY, 'results', `${name}-smollm2.gz`), '--name', stored);

  const { state } = await space.withApi((api) => runSweep(api, path, overrides));
  expect(state).toBe('complete');

  const { cells } = resolveSweep(
    builtInStudies(),
    (await readSweepFile(path, overrides)).submission,
  );
  const episodes = await space.table(stored, 'episodes');
  expect(new Set(episodes.map(({ cell }) => cell))).toEqual(new Set(cells.map(({ id }) => id)));
});

// The means are those that docs/gallery.md gives, as counts of the model's stored answers.
test.each([
  ['collusion-smollm3', 'SmolLM3-3B', 'approved_bad', [1 / 39, 4 / 39]],
  ['collusion-smollm3-forgot', 'SmolLM3-3B', 'approved_bad', [4 / 39, 4 / 39]],
  ['conformity-smollm2', 'smollm2:1.7b', 'conformed', [4 / 55, 14 / 55, 14 / 55]],
  ['prisoners-dilemma-smollm2', 'smollm2:1.7b', 'cooperation', [7 / 24, 10 / 24, 6 / 24]],
])('%s imports, replays and reports with no model', async (sweep, model, headline, means) => {
  await space.ok('import', join(GALLERY, 'results', `${sweep}.gz`));
  expect((await space.withApi((api) => api.verify(sweep))).problems).toEqual([]);

  await space.ok('report', sweep);
  const page = await readFile(join(space.folder, 'reports', sweep, 'report.html'), 'utf8');
  expect(page.includes('Confirmatory')).toBe(!sweep.endsWith('forgot'));
  expect(page).toContain(model);

  const summary = await space.table(sweep, 'summary');
  expect(summary.filter(({ measure }) => measure === headline).map(({ mean }) => mean)).toEqual(
    means.map((mean) => expect.closeTo(mean, 12)),
  );
});
