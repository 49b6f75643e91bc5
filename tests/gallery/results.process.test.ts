import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { workspace, type Workspace } from '../support/murmur.js';
import { GALLERY } from './play.js';

let space: Workspace;
beforeAll(async () => {
  space = await workspace();
  await space.hold();
});
afterAll(() => space.close());

// The means are those that docs/gallery.md gives, as counts of the model's stored answers.
test.each([
  ['conformity-smollm2', 'conformed', [4 / 55, 14 / 55, 14 / 55]],
  ['prisoners-dilemma-smollm2', 'cooperation', [7 / 24, 10 / 24, 6 / 24]],
])('%s imports, replays and reports with no model', async (sweep, headline, means) => {
  await space.ok('import', join(GALLERY, 'results', `${sweep}.gz`));
  expect((await space.withApi((api) => api.verify(sweep))).problems).toEqual([]);

  await space.ok('report', sweep);
  const page = await readFile(join(space.folder, 'reports', sweep, 'report.html'), 'utf8');
  expect(page).toContain('Confirmatory');
  expect(page).toContain('smollm2:1.7b');

  const summary = await space.table(sweep, 'summary');
  expect(summary.filter(({ measure }) => measure === headline).map(({ mean }) => mean)).toEqual(
    means.map((mean) => expect.closeTo(mean, 12)),
  );
});
