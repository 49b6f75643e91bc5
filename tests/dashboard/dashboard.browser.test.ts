import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { runSweep } from '../../services/client/run-sweep.js';
import { IS_LONG } from '../support/long.js';
import {
  sendJson,
  startModelServer,
  validReply,
  type ModelServer,
} from '../support/model-server.js';
import { workspace, type Workspace } from '../support/murmur.js';
import { configFor, premises, writeSweep } from '../support/sweeps.js';
import { startBrowser, startUi, type Browser } from './browser.js';
import { readingTests } from './reading.js';
import { firstVisitTest, workingTests } from './working.js';

const HOSTILE =
  '<img src="/leak" onerror="window.ran=1"></pre><script>window.ran=1</script>\n' +
  `[link](javascript:window.ran=1) <b>bold</b> &amp; ${'w'.repeat(600)}`;
const HOSTILE_MODEL = '</text><image/href="/leak"/onload="window.ran=1"/>';

let server: ModelServer;
let space: Workspace;
let browser: Browser;
let url: string;
let link: string;
let tabs: Awaited<ReturnType<Browser['open']>>[] = [];

async function open(fragment: string, options = {}) {
  tabs.push(await browser.open(`${link}#/${fragment}`, options));
  return tabs.at(-1).page;
}

async function run(...sweep: [string, Parameters<typeof writeSweep>[2], object?]) {
  const file = await writeSweep(space, ...sweep);
  await space.withApi((api) => runSweep(api, `${space.folder}/${file}`));
}

/** The path of the first episode that has these labels. */
async function episodeOf(sweep: string, labels: object) {
  const { episodes } = await space.withApi((api) => api.episodes(sweep));
  const { episode } = episodes.find((one) =>
    Object.entries(labels).every(([axis, value]) => one.labels[axis] === value),
  );
  return `sweeps/${sweep}/episodes/${episode}`;
}

async function tabTo(page: Page, name: RegExp) {
  for (let presses = 0; presses < 60; presses++) {
    await page.keyboard.press('Tab');
    if (name.test(await focused(page))) return;
  }
  throw new Error(`the Tab key does not reach ${name}`);
}

const focused = (page: Page) =>
  page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
const heading = (page: Page, name: string) =>
  page.getByRole('heading', { name, exact: true }).waitFor();

const site = { open, run, episodeOf, server, space };
export type Site = typeof site;

beforeAll(async () => {
  server = await startModelServer({
    models: ['small', 'large', 'judge', 'encoder', HOSTILE_MODEL],
    chat: (asked) => (asked.schema ? validReply(asked, [asked.seed, asked.messages]) : HOSTILE),
    fault: ({ messages }, response) =>
      messages.some(({ content }) => content.includes('Why is 7 an even')) &&
      sendJson(response, 400, {
        error: { code: 'context_length_exceeded', message: 'maximum context length is 900 tokens' },
      }),
  });
  // The list of models asks the built-in endpoints too.
  space = await workspace(configFor(server), { OLLAMA_HOST: server.ollamaUrl });
  await space.prepareFolder();
  [{ url, link }, browser] = await Promise.all([startUi(space), startBrowser()]);
  Object.assign(site, { server, space });
});

afterEach(async () => {
  const [requests, faults] = [tabs.flatMap((t) => t.requests), tabs.flatMap((t) => t.faults)];
  tabs = [];
  await browser.closeTabs();

  expect(faults).toEqual([]);
  const sent = requests.filter((request) => !/^(data|blob):/.test(request));
  expect(sent.filter((one) => !one.startsWith(`${url}/`) || one.includes('leak'))).toEqual([]);
});

afterAll(() => Promise.all([browser?.close(), space?.close(), server?.stop()]));

firstVisitTest(site);

describe('with sweeps of each study', () => {
  beforeAll(async () => {
    await run('games', 'network-games');
    await run('exchange', 'reasoning-exchange');
    await run('talk', 'false-premise', {
      items: premises(3),
      params: { model: `gpu/${HOSTILE_MODEL}` },
    });
  });

  describe('working', () => workingTests(site));
  describe('reading', () => readingTests(site));

  test('a cell shows the mean of its episodes, and opens them', async () => {
    const rows = await space.table('games', 'welfare');
    const [first, second] = rows.filter(({ game, links }) => game === 'pgg' && links === 6);

    const page = await open('sweeps/games');
    const tile = page.getByRole('link', { name: /^game pgg, links 6\b/ });
    const shown = (await tile.locator('strong').textContent()).replaceAll(',', '');
    expect(Number(shown)).toBeCloseTo(
      (first.discounted_welfare + second.discounted_welfare) / 2,
      0,
    );

    await tile.click();
    await page.getByText('Only game pgg, links 6').waitFor();
    await page.getByRole('region', { name: 'Episodes' }).waitFor();
    expect(await page.locator('tbody a').allTextContents()).toEqual([
      first.episode,
      second.episode,
    ]);
  });

  test('failures are grouped by cause, and a filter finds their episodes', async () => {
    const page = await open('');
    await page.getByText(/^2 episodes failed: /).waitFor();

    await page.getByRole('link', { name: 'talk', exact: true }).click();
    await page.getByRole('link', { name: 'All failed episodes' }).click();
    await page.getByRole('region', { name: 'Episodes' }).waitFor();
    expect(await page.locator('tbody td:nth-child(3)').allTextContents()).toEqual(['p2', 'p2']);

    await page.getByRole('navigation', { name: 'Filters' }).getByText('invalid replies').click();
    await page.getByText('No episode matches.').waitFor();
  });

  test("a study's own filter lists the episodes that its table has", async () => {
    const rows = await space.table('exchange', 'transitions');
    const broken = new Set(rows.filter((row) => row.transition === 'broken').map((r) => r.episode));
    expect(broken.size).toBeGreaterThan(0);

    const page = await open('sweeps/exchange/episodes?filter=broken');
    await page.getByRole('region', { name: 'Episodes' }).waitFor();
    expect(new Set(await page.locator('tbody a').allTextContents())).toEqual(broken);

    const lines = await page.locator('tbody tr').allTextContents();
    for (const { episode, stage, agent, model } of rows.filter(
      (row) => row.transition === 'broken',
    )) {
      const who =
        stage === 'judge' ? `the judge, against agent ${agent}` : `agent ${agent} (${model})`;
      expect(lines.find((line) => line.startsWith(episode))).toContain(who);
    }

    const byAgent = rows.filter((row) => row.transition === 'broken' && row.stage !== 'judge');
    const { episodes } = await space.withApi((api) =>
      api.episodes('exchange', { filter: 'broken_agent' }),
    );
    expect(new Set(episodes.map(({ episode }) => episode))).toEqual(
      new Set(byAgent.map(({ episode }) => episode)),
    );
    expect(episodes.flatMap(({ who }) => who)).toHaveLength(byAgent.length);
    expect(await space.ok('show', 'exchange', '--filter', 'broken')).toMatch(
      / item .* who\n.* q\d .*agent \d/,
    );

    await page.locator('tbody a').first().click();
    await page.getByRole('link', { name: 'Episodes (broken)' }).click();
    await page.waitForURL(/episodes\?filter=broken$/);
  });

  test('a link opens a round beside its control, with what each agent did', async () => {
    const path = await episodeOf('games', { game: 'pgg', links: 6 });
    const { episode, seed } = (await space.table('games', 'welfare')).find((row) =>
      path.endsWith(row.episode),
    );
    const acts = (await space.table('games', 'actions')).filter(
      (row) => row.round === 3 && row.game === 'pgg' && row.seed === seed,
    );

    const page = await open(`${path}?scene=3&beside=control`);
    await heading(page, 'Round 3');

    const drawn = (pane: string) =>
      page.getByRole('region', { name: pane }).locator('.node text:not(.agent)').allTextContents();
    const played = (rows) => rows.map(({ action }) => String(action));
    expect(await drawn('This episode')).toEqual(played(acts.filter((a) => a.episode === episode)));
    expect(await drawn('Its control')).toEqual(played(acts.filter(({ links }) => links === 0)));
  });

  test('the keyboard alone gets from the list of sweeps to an exact prompt, and back', async () => {
    const page = await open('');
    await page.getByRole('link', { name: 'games', exact: true }).waitFor();

    for (const [link, then] of [
      [/^games$/, '.grid'],
      [/^Episodes$/, 'tbody a.id'],
      [/^[0-9a-f]{12}-/, '.network'],
    ] as const) {
      await tabTo(page, link);
      await page.keyboard.press('Enter');
      await page.locator(then).first().waitFor();
    }
    expect(await focused(page)).toMatch(/^Episode /);

    for (const key of ['ArrowRight', 'ArrowRight', 'ArrowLeft']) await page.keyboard.press(key);
    await heading(page, 'Round 2');
    await tabTo(page, /^Prompt and reply: agent 1$/);
    await page.keyboard.press('Enter');

    await page.getByRole('region', { name: 'Reply' }).waitFor();
    await page.getByRole('dialog', { name: /^Round 2 · Agent 1 · / }).waitFor();
    const sent = await page
      .getByRole('region', { name: /^Sent: / })
      .locator('pre')
      .allTextContents();
    expect(server.asked.map(({ messages }) => messages.map((m) => m.content))).toContainEqual(sent);

    await page.keyboard.press('Escape');
    await page.waitForURL(/\?scene=2$/);
    expect(await focused(page)).toBe('Prompt and reply: agent 1');

    await page.goBack();
    await page.getByRole('region', { name: 'Episodes' }).waitFor();
  });

  test("a model's text and name stay text: in a discussion, a call and a figure", async () => {
    const { episodes } = await space.withApi((api) => api.episodes('talk'));
    const { episode } = episodes.find(({ status }) => status === 'completed');
    const page = await open(`sweeps/talk/episodes/${episode}`);

    expect(await page.locator('.speech .text').first().textContent()).toBe(HOSTILE);
    expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);

    await page.getByRole('link', { name: 'Prompt and reply: Participant 1' }).click();
    await page.reload();
    const reply = page.getByRole('region', { name: 'Reply' }).locator('pre');
    expect(await reply.textContent()).toBe(HOSTILE);
    expect(await page.locator('main :is(img, script, b)').count()).toBe(0);

    await page.goto(`${url}/#/sweeps/talk/figures`);
    await page.locator('figure img').first().waitFor();
    const sources = await page.locator('figure img').evaluateAll((images: HTMLImageElement[]) =>
      // Decoding fails on an SVG that the name has broken.
      Promise.all(images.map((image) => image.decode().then(() => decodeURIComponent(image.src)))),
    );
    expect(sources.join()).toContain('&lt;image');
    expect(await page.evaluate('window.ran')).toBeUndefined();

    // The policy is the second line of defence.
    const injected = page.evaluate(() => (document.body.innerHTML = '<b></b>'));
    await expect(injected).rejects.toThrow('TrustedHTML');
    tabs[0].faults = tabs[0].faults.filter((fault) => !fault.includes('TrustedHTML'));
  });

  test('a sweep is paused and resumed, and its figures follow it to the end', async () => {
    const gate = () => {
      let release;
      const opened = new Promise((resolve) => (release = resolve));
      server.script.delay = () => opened;
      return release;
    };
    const sweep = { grid: { links: [0, 6] }, params: { game: 'pgg', rounds: 2 } };
    await run('live', 'network-games', sweep);

    const page = await open('sweeps/live/figures');
    const analyses = () =>
      tabs[0].requests.filter((request) => request.endsWith('/results')).length;
    await page.getByText('From 4 of 4 episodes.').waitFor();
    const before = await page.locator('figure img').first().getAttribute('src');

    const release = gate();
    const extended = run('live', 'network-games', { ...sweep, seeds: 3 });
    const paused = page.waitForResponse(/\/pause$/);
    await page.getByRole('button', { name: 'Pause live' }).click();
    await paused;
    await page.getByRole('button', { name: 'Resume live' }).waitFor();
    release();
    await extended;
    expect(await space.status('live')).toMatchObject({ state: 'paused', episodes: { pending: 2 } });

    await page.keyboard.press('Enter');
    await page.getByText('From 6 of 6 episodes.').waitFor();
    await page.getByRole('status').getByText('complete').waitFor();
    expect(await page.locator('figure img').first().getAttribute('src')).not.toBe(before);
    // At most once for each of 4 of 4, 4 of 6, 5 of 6 and 6 of 6.
    expect(analyses()).toBeLessThanOrEqual(4);
  });

  test('a wrong address, and a server that is away, are explained', async () => {
    const page = await open('sweeps/nowhere');
    await page.getByText('"nowhere"').waitFor();

    await page.goto(`${url}/#/sweeps/games/episodes/none`);
    await page.getByRole('alert').getByText('has no episode "none"').waitFor();

    await page.goto(`${url}/#/sweeps/games/nothing`);
    await heading(page, 'There is no such page');

    await page.goto(`${url}/#/sweeps/games`);
    await page.context().setOffline(true);
    await page.getByText('This is out of date').first().waitFor();
    await heading(page, 'games');

    await page.context().setOffline(false);
    await page.getByRole('alert').first().waitFor({ state: 'detached' });
  });

  test.each([['dark', 360], ...(IS_LONG ? [['light', 1280]] : [])])(
    'axe finds no fault in the %s theme, and nothing sticks out at %i px',
    async (theme, width) => {
      const page = await open('', { colorScheme: theme, viewport: { width, height: 800 } });
      await page.evaluate(axe.source);
      const found = [];

      for (const [path, ready] of [
        ['', '.sweeps'],
        ['new', '.shelf .card'],
        ['new/conformity', '.prompts'],
        ['sweeps/talk', '.grid'],
        ['sweeps/talk/episodes?search=bold&sort=seed&min.recovered=0', '.found'],
        [`${await episodeOf('what-if', { arm: 'treated' })}?beside=parent&scene=3`, '.legend'],
        [`${await episodeOf('games', { links: 6 })}?fork=here`, '.fork'],
        ['sweeps/exchange/tables', '.tables'],
        [`${await episodeOf('games', { links: 6 })}?beside=control&scene=2`, '.paired'],
        [await episodeOf('exchange', { exchange: 'reasoning' }), '.speech'],
      ]) {
        await page.goto(`${url}/#/${path}`);
        await page.locator(ready).first().waitFor();

        const faults: string[] = await page.evaluate(`
      axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'], preload: false })
        .then(({ violations }) => violations.map(({ id, nodes }) => id + ': ' + nodes[0].html))`);
        const excess = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
        if (faults.length > 0 || excess !== 0) found.push({ path, faults, excess });
      }
      expect(found).toEqual([]);
    },
  );
});
