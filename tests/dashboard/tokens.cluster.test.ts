import { cluster, type Cluster } from '../support/cluster.js';
import { startModelServer, type ModelServer } from '../support/model-server.js';
import { writeSweep } from '../support/sweeps.js';
import { startBrowser, startUi } from './browser.js';

let server: ModelServer;
let space: Cluster;
beforeAll(async () => {
  server = await startModelServer();
  const tokens = { MURMUR_TOKEN: 'operator', MURMUR_READ_TOKEN: 'reader' };
  space = await cluster({}, { extra: { ...tokens, OLLAMA_HOST: server.ollamaUrl } });
});
afterAll(() => Promise.all([space?.close(), server?.stop()]));

test('the API serves the app to anybody, and results only for a token', async () => {
  const { url } = space.services.api;
  const params = { model: 'baseline/imitator', rounds: 2 };
  await space.ok('run', await writeSweep(space, 'games', 'network-games', { params, seeds: 1 }));

  const page = await fetch(url);
  expect(page.headers.get('content-security-policy')).toContain("default-src 'none'");
  const [, script] = /src="\.(\/assets\/[^"]+)"/.exec(await page.text());
  expect((await fetch(url + script)).headers.get('content-type')).toContain('text/javascript');

  const results = '/dashboard/sweeps/games/results';
  expect((await fetch(url + results)).status).toBe(401);
  const read = await fetch(url + results, { headers: { authorization: 'Bearer reader' } });
  expect((await read.json()).episodes).toEqual({ total: 4, analysed: 4, failed: 0 });

  const ui = await startUi(space, { MURMUR_TOKEN: 'reader' });
  const { headers } = ui;
  const pause = await fetch(`${ui.url}/v1/sweeps/games/pause`, { method: 'POST', headers });
  expect([(await fetch(ui.url + results, { headers })).status, pause.status]).toEqual([200, 403]);
});

test('in a browser, the operator starts a sweep, and the reader only reads it', async () => {
  const { url } = space.services.api;
  const browser = await startBrowser();
  async function signIn(token: string, fragment: string) {
    const { page } = await browser.open(`${url}/#/${fragment}`);
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
    return page;
  }

  try {
    const operator = await signIn('operator', 'new/prisoners-dilemma');
    await operator.getByLabel('model', { exact: true }).selectOption('ollama/small');
    await operator.getByLabel('seeds').fill('1');
    await operator.getByLabel('length').fill('2');
    await operator.getByRole('button', { name: 'Run' }).click();
    await operator.getByText('From 3 of 3 episodes.').waitFor();

    const reader = await signIn('reader', 'sweeps/prisoners-dilemma/tables');
    const saving = reader.waitForEvent('download');
    await reader.getByRole('button', { name: 'Save as CSV' }).click();
    expect(await (await saving).failure()).toBeNull();

    await reader.getByRole('link', { name: 'Episodes' }).click();
    await reader.locator('tbody a').first().click();
    await reader.getByRole('button', { name: 'Next' }).click();
    await reader.locator('.speech .call-link').click();
    await reader.getByRole('region', { name: 'Reply' }).waitFor();
    expect(await reader.getByText(/^Fork /).count()).toBe(0);
  } finally {
    await browser.close();
  }

  const refused = await fetch(`${url}/dashboard/sweeps`, {
    method: 'POST',
    headers: { authorization: 'Bearer reader', 'content-type': 'application/json' },
    body: JSON.stringify({ name: 'more.yaml', text: 'study: network-games', files: [] }),
  });
  expect(refused.status).toBe(403);
});
