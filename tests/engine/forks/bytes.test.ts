import { createHash } from 'node:crypto';
import * as files from 'node:fs/promises';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { startModelServer } from '../../support/model-server.js';

let free = 1e12;
jest.unstable_mockModule('node:fs/promises', () => ({
  ...files,
  statfs: async () => ({ blocks: 1e12, bavail: free, bsize: 1 }),
}));
const { forkPlanText } = await import('../../../services/cli/print/fork-plan.js');
const { watchSweep } = await import('../../../services/client/run-sweep.js');
const { copyEmptyDatabase } = await import('../../support/empty-database.js');
const { workspace } = await import('../../support/murmur.js');

const fork = { round: 4, set: { links: 0 }, branches: 15 };
let server, space;

/** Of the tables' files, once the folder is closed. */
async function bytesOnDisk() {
  const base = join(space.env.MURMUR_HOME, 'postgres/base');
  const names = await files.readdir(base, { recursive: true });
  const sizes = await Promise.all(
    names.map(async (name) => (await files.stat(join(base, name))).size),
  );
  return sizes.reduce((sum, size) => sum + size);
}

beforeAll(async () => {
  server = await startModelServer();
  server.script.chat = ({ seed }) => {
    const thought = createHash('shake256', { outputLength: 2000 })
      .update(`${seed}`)
      .digest('base64');
    return `<think>${thought}</think>{"action": ${seed % 20}}`;
  };
  space = await workspace({}, { OPENAI_BASE_URL: server.openaiUrl });
  await copyEmptyDatabase(join(space.env.MURMUR_HOME, 'postgres'));

  const params = { model: 'openai/small', agents: 4, rounds: 5, links: 6 };
  const sweep = { name: 'parent', study: 'network-games', params };
  await space.withApi(async (api) => watchSweep(api, await api.submit({ sweep })));
});
afterAll(() => Promise.all([server.stop(), space.close()]));

test('with 30 MB free a fork is refused before anything is stored, and its plan says so', async () => {
  free = 30e6;
  await space.withApi(async (api) => {
    const text = forkPlanText(await api.planFork('parent', fork));
    expect(text).toMatch(/take about [\d.]+ MB on disk.*would be refused/s);

    await expect(api.fork('parent', fork)).rejects.toThrow('the disk is too full');
    expect((await api.statuses()).map(({ name }) => name)).toEqual(['parent']);
  });
  free = 1e12;
});

test("a fork takes its plan's bytes, to within a quarter", async () => {
  const before = await bytesOnDisk();
  const { bytes } = await space.withApi(async (api) => {
    const plan = await api.planFork('parent', fork);
    await watchSweep(api, await api.fork('parent', fork));
    return plan;
  });
  const taken = (await bytesOnDisk()) - before;

  expect(Math.abs(bytes / taken - 1)).toBeLessThan(0.25);
});
