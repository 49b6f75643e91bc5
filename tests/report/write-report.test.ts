import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../core/input/errors.js';
import { writeReport } from '../../report/write-report.js';
import { chartsWith, figureOf, reportOf, tableOf } from './sample-report.js';

let dir;
beforeEach(async () => (dir = await mkdtemp(join(tmpdir(), 'murmur-report-'))));
afterEach(() => rm(dir, { recursive: true }));

const figures = [figureOf(chartsWith('pgg')[0])];
const read = (name) => readFile(join(dir, name), 'utf8');
const files = async () =>
  (await readdir(dir, { recursive: true })).filter((name) => /\w\.\w+$/.test(name)).sort();

test('the page holds its figures, and links only to the files beside it', async () => {
  const path = await writeReport(reportOf({ figures }), dir);
  const page = await readFile(path, 'utf8');
  const beside = ['figures/welfare.svg', 'tables/trend.csv', 'tables/trend.tex'];

  expect(path).toBe(join(dir, 'report.html'));
  expect(await files()).toEqual([...beside, 'report.html'].sort());
  expect(page).toContain(await read('figures/welfare.svg'));
  expect(page.match(/(?<=(href|src)=")[^"#]+/g)).toEqual(beside);
  expect(await read('tables/trend.csv')).toBe('game,r\npgg,-0.5\n');
});

test('rule-based agents are named as such on the page, in figures and in LaTeX', async () => {
  const played = { baselines: ['baseline/imitator'], baselineNotes: ['It copies.'], spend: [] };
  await writeReport(reportOf({ figures }, played), dir);

  for (const name of ['report.html', 'figures/welfare.svg', 'tables/trend.tex']) {
    expect(await read(name)).toContain('rule-based agents (baseline/imitator), not by a language');
    expect(await read(name)).toContain('language model. It copies.');
  }
});

test("a new report removes the last one's results, and keeps the user's own files", async () => {
  await writeReport(reportOf({ figures }), dir);
  await writeFile(join(dir, 'figures/mine.svg'), '');
  await writeReport(reportOf({ tables: [tableOf({ a: 'text' }, [], { name: 'other' })] }), dir);

  expect(await files()).toEqual([
    'figures/mine.svg',
    'report.html',
    'tables/other.csv',
    'tables/other.tex',
  ]);
});

test.each([
  ['a figure that cannot be drawn', { figures: [figureOf({})] }, 'cannot draw the figure'],
  ['a name used twice', { figures: [...figures, ...figures] }, 'two results named'],
  ['a name that is a path', { tables: [tableOf({}, [], { name: 'a/b' })] }, 'tables.0.name'],
  ['a NaN', { tables: [tableOf({ r: 'number' }, [{ r: NaN }])] }, 'tables.0.rows.0.r'],
])('%s is refused, and leaves the earlier report whole', async (_, broken, message) => {
  await writeReport(reportOf(), dir);
  const before = [await files(), await read('report.html')];

  await expect(writeReport(reportOf(broken), dir)).rejects.toThrow(message);
  expect([await files(), await read('report.html')]).toEqual(before);
});

test("a file in place of the folder is the user's to fix", async () => {
  await writeFile(join(dir, 'taken'), '');
  await expect(writeReport(reportOf(), join(dir, 'taken'))).rejects.toThrow(InputError);
});
