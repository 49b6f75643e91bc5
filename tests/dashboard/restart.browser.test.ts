import { once } from 'node:events';
import { createServer } from 'node:http';
import { until, workspace, type Workspace } from '../support/murmur.js';
import { writeSweep } from '../support/sweeps.js';
import { startBrowser, startUi, type Browser } from './browser.js';

let space: Workspace;
let browser: Browser;
beforeAll(async () => {
  [space, browser] = await Promise.all([workspace(), startBrowser()]);
  await space.prepareFolder();
});
afterAll(() => Promise.all([browser?.close(), space?.close()]));

test('a tab outlasts a restart, and tells nothing of use to whatever has the port meanwhile', async () => {
  const params = { model: 'baseline/imitator', rounds: 2 };
  const run = async (name: string) =>
    space.ok('run', await writeSweep(space, name, 'network-games', { params, seeds: 1 }));

  const ui = await startUi(space);
  await run('before');
  const { page, faults } = await browser.open(ui.link);
  await page.getByRole('link', { name: 'before' }).waitFor();
  expect([page.url(), await page.context().cookies()]).toEqual([`${ui.url}/`, []]);
  await ui.signal('SIGINT');

  const heard = [];
  const other = createServer(({ url, headers }, response) => {
    heard.push({ url, headers });
    response.writeHead(401, { 'murmur-start': 'another', connection: 'close' }).end();
  });
  await once(other.listen(Number(ui.port), '127.0.0.1'), 'listening');
  await until('the tab has asked twice', () => heard.length >= 2);
  await once(other.close(), 'close');

  expect((await startUi(space, {}, ['--port', ui.port])).link).toBe(ui.link);
  await run('after');
  await page.getByRole('link', { name: 'after' }).waitFor();

  expect(JSON.stringify(heard)).not.toContain(ui.token);
  for (const { url, headers } of heard) {
    const again = await fetch(ui.url + url, { headers: { authorization: headers.authorization } });
    expect([url, again.status]).toEqual([expect.stringMatching(/^\/v1\//), 401]);
  }

  const sibling = await page.context().newPage();
  await sibling.goto(ui.url);
  await sibling.getByRole('link', { name: 'after' }).waitFor();
  await (await browser.open(ui.url)).page.getByLabel('Token').waitFor();
  expect(faults).toEqual([]);
});
