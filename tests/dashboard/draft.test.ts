import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'yaml';
import { readSweepFile } from '../../services/client/sweep-file.js';
import { sentFiles } from '../../services/dashboard/sent-files.js';
import { settingsIn, withSetting } from '../../services/dashboard/web/new/settings.js';

function read(text: string, others: Record<string, string> = {}) {
  const files = Object.entries({ 'sweep.yaml': text, ...others });
  return readSweepFile(
    'sweep.yaml',
    {},
    sentFiles(new Map(files.map(([name, content]) => [name, Buffer.from(content)]))),
  );
}

describe('a sweep file from a browser', () => {
  let folder: string;
  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'murmur-draft-'));
    await writeFile(join(folder, 'own.json'), '{ "rows": [{ "id": 1 }] }');
  });
  afterAll(() => rm(folder, { recursive: true }));

  test.each([
    'items: FOLDER/own.json',
    'items: FOLDER',
    'params: { intro: { file: FOLDER/own.json } }',
    'grid: { intro: [{ file: FOLDER/own.json }] }',
    'protocol: FOLDER/own.json',
    'protocol: { roles: { a: { system: { file: FOLDER/own.json } } } }',
  ])("never reads the server's disk: %s", async (text) => {
    await expect(read(text.replace('FOLDER', folder))).rejects.toThrow('came with the sweep file');
  });

  test('finds a sent file by the last part of its path', async () => {
    const { submission } = await read('params: { intro: { file: ../texts/a.txt } }', {
      'a.txt': 'Hello',
    });
    expect(submission.sweep.params).toEqual({ intro: 'Hello' });
  });

  test('never takes one sent file for two paths', async () => {
    const text = 'grid: { intro: [{ file: plain/a.txt }, { file: polite/a.txt }] }';
    await expect(read(text, { 'a.txt': 'Hello' })).rejects.toThrow('plain/a.txt has the same name');
  });
});

describe('the form', () => {
  const text = `name: pilot
seeds: 12
params:
  model: { name: ollama/qwen2.5:7b, max_tokens: 32 }
  personas: { file: data/personas.csv }
  length: 10 # rounds
limits: { calls: 5000 }
`;

  test('offers the name, the models and the sizes', () => {
    expect(settingsIn(text).map(({ label, value, hint }) => [label, value, hint])).toEqual([
      ['name', 'pilot', undefined],
      ['seeds', '12', undefined],
      ['model', 'ollama/qwen2.5:7b', undefined],
      ['length', '10', 'rounds'],
      ['limit on calls', '5000', undefined],
    ]);
  });

  test('writes any text as that one value, and leaves the comments', () => {
    const model = settingsIn(text).find(({ kind }) => kind === 'model');

    fc.assert(
      fc.property(fc.oneof(fc.string(), fc.constantFrom('true', 'null', 'gpu/a:b')), (value) => {
        const wanted = parse(text);
        wanted.params.model.name = value;
        const written = withSetting(text, model, value);
        expect([parse(written), written.includes('10 # rounds')]).toEqual([wanted, true]);
      }),
      { seed: 20, numRuns: 200 },
    );
  });
});
