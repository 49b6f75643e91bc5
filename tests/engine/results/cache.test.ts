import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { pino } from 'pino';
import { openPglite } from '../../../adapters/postgres/pglite.js';
import { createContext } from '../../../engine/context.js';
import { createApi } from '../../../services/api/app.js';
import { codeVersion } from '../../../services/api/code-version.js';
import { connect } from '../../../services/client/connect.js';
import { readTable } from '../../../services/client/read-table.js';
import { watchSweep } from '../../../services/client/run-sweep.js';
import { scoreSweep } from '../../../services/client/score-sweep.js';
import { readSweepFile } from '../../../services/client/sweep-file.js';
import { loadConfig } from '../../../services/setup/config.js';
import { isBuiltIn, loadStudies } from '../../../services/setup/plugins.js';
import { falsePremise } from '../../../studies/false-premise/study.js';
import { copyEmptyDatabase } from '../../support/empty-database.js';
import { startModelServer } from '../../support/model-server.js';
import { collect, ROOT, workspace } from '../../support/murmur.js';
import { configFor, premises, writeSweep } from '../../support/sweeps.js';

const analyse = jest.spyOn(falsePremise, 'analyse');
let server, space, api;

async function run(changes = {}, name = 'kept') {
  const params = { agents: 2, rounds: 3 };
  const file = await writeSweep(space, name, 'false-premise', { params, ...changes });
  const { submission } = await readSweepFile(join(space.folder, file));
  await watchSweep(api, await api.submit(submission));
}

/** The report, which has to take this many analyses. */
async function report(analyses: number, options?, size?, sweeps = ['kept']) {
  analyse.mockClear();
  const result = await api.report(sweeps, options, size);
  expect(analyse).toHaveBeenCalledTimes(analyses);
  return result;
}

const tablesIn = ({ tables }) => tables.map(({ name }) => name);

async function label(sweep: string, answers: object) {
  const { rows } = await api.labelSheet(sweep, { size: 5, seed: 1 });
  const filled = rows.map(({ id }, line) => ({ line, values: { id, ...answers } }));
  await api.addLabels(sweep, { by: 'first', file: 'sheet.csv', rows: filled });
}

beforeAll(async () => {
  server = await startModelServer();
  space = await workspace(configFor(server));
  await copyEmptyDatabase(join(space.folder, 'home/postgres'));
  api = await connect(space.env);
  await run();
});
afterAll(() => Promise.all([server.stop(), space.close()]));

test('a mistyped table is refused without an analysis', async () => {
  await expect(api.table('kept', 'efects')).rejects.toThrow('did you mean "effects"?');
  expect(analyse).not.toHaveBeenCalled();
});

test('reports that are asked for at once, later ones and their tables share one analysis', async () => {
  const [first] = await Promise.all([api.report('kept'), api.report('kept')]);
  const effects = await collect(readTable(api, 'kept', 'effects'));

  expect(analyse).toHaveBeenCalledTimes(1);
  expect(await report(0)).toEqual(first);
  expect(effects).toMatchObject(first.tables.find(({ name }) => name === 'effects').rows);
});

test('each set of options has its own', async () => {
  const options = { labels: 'judge' };
  expect((await report(1, options)).methods.options).toEqual(options);
  expect((await report(0)).methods.options).toEqual({});
});

test("labels, a score and a score's labels each show in the next report", async () => {
  const agreement = ({ tables }) => tables.find(({ name }) => name === 'agreement').rows;
  const before = agreement(await report(0));
  await label('kept', { stance: '3' });
  expect(agreement(await report(1))).not.toEqual(before);

  await scoreSweep(api, 'kept', { name: 'polite', ask: 'Is it polite?', judge: 'gpu/judge' });
  expect(tablesIn(await report(1))).toContain('score_questions');

  await label('kept.polite', { answer: 'yes' });
  expect(tablesIn(await report(1))).toContain('score_agreement');

  await api.remove('kept.polite');
  expect(tablesIn(await api.report('kept'))).not.toContain('score_questions');
});

test('an extension, an earlier size, a rebuild and another sweep of the same name are analysed afresh', async () => {
  await run({ items: premises(3) });
  expect((await report(1)).methods.episodes.analysed).toBe(6);

  expect((await report(1, {}, { extensions: 0 })).methods.episodes.analysed).toBe(4);

  await api.rebuild('kept');
  await report(1);

  await api.remove('kept');
  await run({ items: premises(1) });
  expect((await report(1)).methods.episodes.analysed).toBe(2);
});

test('a joint report follows each of its sweeps, and goes with any of them', async () => {
  const joint = async (analyses: number) =>
    (await report(analyses, {}, {}, ['kept', 'other'])).methods.episodes.analysed;

  await run({ items: premises(1) }, 'other');
  expect([await joint(1), await joint(0)]).toEqual([4, 4]);

  await run({ items: premises(2) }, 'other');
  expect(await joint(1)).toBe(6);
  await api.remove('other');
});

test('an analysis outlasts the process, but not a change of prices', async () => {
  await api.close();
  const db = await openPglite(join(space.folder, 'home/postgres'));

  async function costs(settings, analyses: number) {
    await space.write('murmur.yaml', configFor(server, settings));
    const context = createContext(await loadConfig(space.env), db, pino({ level: 'silent' }));
    analyse.mockClear();
    const app = await createApi({ context, tokens: {} });
    const { methods } = (await app.inject('/v1/sweeps/kept/report')).json();

    expect(analyse).toHaveBeenCalledTimes(analyses);
    return methods.spend.map(({ cost }) => cost);
  }

  try {
    const prices = { small: { input: 1 }, judge: { input: 1 }, encoder: { input: 1 } };
    expect(await costs({}, 0)).toContain(null);
    expect(await costs({ prices }, 1)).not.toContain(null);
    // The removed sweeps' analyses went with them.
    expect(await db.query('select from murmur.analyses')).toHaveLength(2);
  } finally {
    await db.close();
  }
});

test("a study that has a plugin's game is not taken for Murmur's own code", async () => {
  await space.write(
    'game.mjs',
    `import { bandit } from '${ROOT}studies/network-games/games/bandit.ts';
    export default { games: [{ ...bandit, name: 'slots' }] };`,
  );
  const studies = await loadStudies(['./game.mjs'], space.folder);

  const foreign = studies.filter((study) => !isBuiltIn(study));
  expect(foreign.map(({ name }) => name)).toEqual(['network-games']);
});

test('the version of the code follows its files, and is unknown once they change under a process', async () => {
  const root = join(space.folder, 'installed');
  await mkdir(join(root, 'bundle'), { recursive: true });
  const install = (code: string) => writeFile(join(root, 'bundle/main.js'), code);
  const later = Date.now() + 600_000;

  await install('one');
  const first = await codeVersion(root, later)();
  expect(await codeVersion(root, later)()).toBe(first);

  const running = codeVersion(root, Date.now() - 50);
  await install('two');
  expect(await running()).toBeUndefined();
  expect([first, undefined]).not.toContain(await codeVersion(root, later)());
});
