import { unzipSync } from 'fflate';
import { connect } from '../../services/client/connect.js';
import { watchSweep } from '../../services/client/run-sweep.js';
import { readSweepFile } from '../../services/client/sweep-file.js';
import { savedDraft } from '../../services/dashboard/web/new/saved-draft.js';
import { settingsIn, withSetting } from '../../services/dashboard/web/new/settings.js';
import { startModelServer } from '../support/model-server.js';
import { workspace } from '../support/murmur.js';
import { configFor } from '../support/sweeps.js';

/** To play each to its end would take thousands of calls, so most pause at this limit. */
const CALLS = 10;

// The built modules, which know where the examples are.
const { starterDraft } = await import('../../dist/services/dashboard/draft-routes.js');
const { listStarters } = await import('../../dist/services/setup/starters.js');

// A browser is not offered those in Python.
const starters = (await listStarters()).filter(({ folder }) => folder !== 'episodes');
let server, space, api;

beforeAll(async () => {
  server = await startModelServer({ remember: false });
  space = await workspace(configFor(server));
  await space.prepareFolder();
  api = await connect(space.env);
});
afterAll(async () => {
  await api?.close();
  await Promise.all([server.stop(), space.close()]);
});

/** What a user does in the form. The last comes first, so that the others keep their places. */
function withOwnModels(text: string) {
  return settingsIn(text)
    .filter(({ kind, value }) => kind === 'model' && !value.startsWith('baseline/'))
    .map((setting, at) => ({ setting, model: `gpu/${server.script.models[at]}` }))
    .reduceRight((now, { setting, model }) => withSetting(now, setting, model), text);
}

test.each(starters.map(({ name }) => name))(
  '%s is saved, and runs from an empty folder',
  async (starter) => {
    const draft = await starterDraft(starter);
    const text = `${withOwnModels(draft.text).replace(/^limits:.*$/m, '')}limits: { calls: ${CALLS}, unusable: 1 }\n`;
    const { name, content } = savedDraft({ ...draft, text });

    const files = name.endsWith('.zip') ? unzipSync(content) : { [name]: content };
    for (const [path, bytes] of Object.entries(files))
      await space.write(`${starter}/${path}`, bytes);

    const file = await readSweepFile(`${space.folder}/${starter}/${draft.name}`, { seeds: 1 });
    const status = await watchSweep(api, await api.submit(file.submission));
    expect([status.paused?.code ?? status.state, status.failures]).toEqual([
      status.totals.calls >= CALLS && status.state === 'paused' ? 'limit_reached' : 'complete',
      [],
    ]);
  },
);

test('data is saved in the folder in which the text looks for it, and never outside', () => {
  const files = ['a.csv', 'b.txt'].map((name) => ({
    name,
    base64: Buffer.from([0, 255, 10]).toString('base64'),
  }));
  const text = 'items: ./data/a.csv\nparams: { intro: { file: ../b.txt } } # Café';
  const saved = unzipSync(savedDraft({ name: 'own.yaml', text, files }).content);

  expect(Object.keys(saved)).toEqual(['data/a.csv', 'b.txt', 'own.yaml']);
  expect([[...saved['b.txt']], Buffer.from(saved['own.yaml']).toString()]).toEqual([
    [0, 255, 10],
    text,
  ]);
});
