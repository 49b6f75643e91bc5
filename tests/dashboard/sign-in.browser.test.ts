import { fastify } from 'fastify';
import { guard, roleOf } from '../../services/api/access.js';
import type { Status } from '../../core/views/status.js';
import { startBrowser, type Browser } from './browser.js';

const paused: Status = {
  name: 'pilot',
  study: 'any',
  created: '2026-01-01T00:00:00.000Z',
  state: 'paused',
  episodes: { total: 2, completed: 1, pending: 1, failed: 0, abandoned: 0 },
  pace: null,
  spend: [],
  totals: { calls: 0, tokens: 0, cost: null },
  limits: {},
  paused: { code: 'operator', cause: 'by an operator', cure: 'Resume it.' },
  failures: [],
  parked: [],
  in_flight: { calls: 0, oldest: null },
  lag: { relay: 0, projector: 0 },
  waiting: [],
  warnings: [],
};

const tokens = { operator: 'writes', reader: 'reads' };
const app = fastify({ forceCloseConnections: true });
let sweeps = [paused];
let browser: Browser;
let url: string;

beforeAll(async () => {
  const { serveDashboard } = await import('../../dist/services/dashboard/serve-dashboard.js');
  guard(app, tokens);
  app.get('/v1/about', async (request) => ({ version: '1', role: roleOf(request, tokens) }));
  app.get('/v1/sweeps', async () => ({ sweeps, next: null }));
  await serveDashboard(app);

  [url, browser] = await Promise.all([app.listen({ host: '127.0.0.1', port: 0 }), startBrowser()]);
});
afterAll(() => Promise.all([browser?.close(), app.close()]));

test('a token is asked for, kept for the tab alone, and decides what is offered', async () => {
  const { page, requests, faults } = await browser.open(url);
  const resume = page.getByRole('button', { name: 'Resume pilot' });
  async function give(token: string) {
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
  }

  await give('wrong');
  await page.getByText('This token is not accepted.').waitFor();

  await give('reads');
  await page.getByText('read-only').waitFor();
  await page.reload();
  await page.getByText('Paused: by an operator').waitFor();
  expect(await resume.count()).toBe(0);

  const other = await page.context().newPage();
  await other.goto(url);
  await other.getByLabel('Token').waitFor();
  await other.close();

  await page.getByRole('button', { name: 'Forget token' }).click();
  await give('writes');
  await resume.waitFor();

  sweeps = [];
  await page.getByText('There are no sweeps yet.').waitFor();

  tokens.operator = 'replaced';
  await page.getByLabel('Token').waitFor();
  expect(requests.filter((request) => /reads|writes/.test(request))).toEqual([]);
  expect(faults).toEqual([]);
});

test('a link with a token signs in, and the address then loses the token', async () => {
  const { page } = await browser.open(`${url}/?token=reads#/new`);

  await page.getByText('This token is read-only, so it cannot start a sweep.').waitFor();
  expect(page.url()).toBe(`${url}/#/new`);
});
