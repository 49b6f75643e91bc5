import { readFile } from 'node:fs/promises';
import { unzipSync } from 'fflate';
import type { Page } from 'playwright-core';
import { stringify } from 'yaml';
import { until } from '../support/murmur.js';
import { SWEEPS } from '../support/sweeps.js';
import type { Site } from './dashboard.browser.test.js';

const figure = (page: Page, name: string, value: string) =>
  page.locator('.values div', { hasText: new RegExp(`^${name}${value}$`) }).waitFor();
const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();

async function choose(page: Page, label: string, name: string, buffer: Buffer) {
  await page.getByLabel(label).setInputFiles({ name, mimeType: 'text/plain', buffer });
}

async function downloaded(page: Page, button: string) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, button)]);
  return readFile(await download.path());
}
const saved = async (page: Page, button: string) => String(await downloaded(page, button));

/** Leaves the sweep `prisoners-dilemma`, and its fork `what-if`. */
export function firstVisitTest(site: Site) {
  test('a new user runs a gallery experiment, reads its finding and forks an episode', async () => {
    const { server, space } = site;
    const page = await site.open('');
    await page.getByRole('link', { name: /^prisoners-dilemma/ }).click();

    await page.getByText('No endpoint lists this model.').waitFor();
    await page.getByLabel('model', { exact: true }).selectOption('gpu/small');
    await page.getByLabel('seeds').fill('2');
    await page.getByLabel('length').fill('5');
    // Three opponents × two seeds × five rounds.
    await figure(page, 'calls', '30');
    const prompt = await page.locator('.prompts details[open] .passage pre').allTextContents();
    expect(server.asked).toEqual([]);

    await press(page, 'Run');
    await page.getByText('From 6 of 6 episodes.').waitFor();
    const { findings } = await space.withApi((api) => api.report('prisoners-dilemma'));
    expect(findings.join()).toContain('cooperation');
    expect(await page.locator('.findings li').allTextContents()).toEqual(findings);
    expect(server.asked.map(({ messages }) => messages.map((m) => m.content))).toContainEqual(
      prompt,
    );

    await page.getByRole('link', { name: 'Episodes' }).click();
    await page.locator('tbody a.id').first().click();
    await page.getByRole('columnheader', { name: '2', exact: true }).click();
    await page
      .locator('.speech')
      .getByRole('link', { name: /\(player\)$/ })
      .click();
    await press(page, 'Fork from this reply');

    const reply = page.getByLabel('the reply to force');
    const other = JSON.parse(await reply.inputValue()).move === 'J' ? 'F' : 'J';
    await reply.fill('neither');
    await page.mouse.click(5, 300);
    expect(await page.getByRole('dialog').getByRole('alert').textContent()).not.toContain('--');
    expect(await reply.inputValue()).toBe('neither');
    await reply.fill(JSON.stringify({ move: other }));
    await page.getByLabel('name', { exact: true }).fill('what-if');
    await page.getByLabel('branches').fill('2');
    await figure(page, 'episodes', '4');
    await press(page, 'Run the fork');

    await page.getByRole('button', { name: 'They part in Round 2' }).waitFor();
    const said = (pane: string) =>
      page.getByRole('region', { name: pane }).locator('.speech', { hasText: '(player)' });
    expect(await said('This episode').textContent()).toMatch(
      new RegExp(`forced reply.*move: ${other}`),
    );
    expect(await said('Its parent').textContent()).not.toContain(`move: ${other}`);
    expect(await page.locator('.timeline .parts').allTextContents()).toEqual(['2', '2']);

    // The parent's call is read from the parent's sweep.
    await said('Its parent').getByRole('link').click();
    expect(await page.getByRole('region', { name: 'Reply' }).textContent()).not.toContain(
      `"${other}"`,
    );
    await page.keyboard.press('Escape');

    await page.locator('.branches p a').first().click();
    await page.getByText('Forked as').waitFor();
    expect(await page.locator('.arms a').count()).toBe(4);

    await page.getByRole('link', { name: 'Sweeps' }).click();
    const offspring = page.getByRole('list', { name: 'Forks and scores of prisoners-dilemma' });
    await offspring.getByText('complete').waitFor();
  });
}

export function workingTests(site: Site) {
  test('a file is planned with errors at their lines, and gets its data from the browser alone', async () => {
    const { items, ...sweep } = SWEEPS['reasoning-exchange'];
    const onServer = await site.space.write('questions.json', JSON.stringify(items));
    const text = `# Café\nseeds: none\n${stringify({ study: 'reasoning-exchange', items: onServer, ...sweep })}`;

    const page = await site.open('new');
    await choose(page, 'Open a sweep file', 'own.yaml', Buffer.from(`\uFEFF${text}`, 'utf16le'));
    await page.getByRole('alert').getByText('no file named questions.json came with').waitFor();

    await choose(
      page,
      'Add data files',
      'questions.json',
      Buffer.from(JSON.stringify(items.slice(0, 2))),
    );
    await page.getByRole('alert').getByRole('button', { name: 'Line 2' }).waitFor();
    await page.getByRole('textbox', { name: 'Sweep file' }).fill(text.replace('none', '3'));
    await page.getByText('2 cells (exchange) × 2 items × 3 seeds').waitFor();
    const zip = unzipSync(await downloaded(page, 'Save with its data'));
    expect(Object.keys(zip)).toEqual(['questions.json', 'own.yaml']);
    expect(Buffer.from(zip['own.yaml']).toString()).toBe(text.replace('none', '3'));

    // The address still names the file, which the tab has forgotten.
    await page.reload();
    await choose(page, 'Open a sweep file', 'again.yaml', Buffer.from('study: network-games'));
    await page.getByText('1 cell × 1 seed').waitFor();

    await page.context().setOffline(true);
    await page.getByLabel('name', { exact: true }).fill('later');
    await page.getByText('There is no plan, since the server does not answer').waitFor();
    expect(await page.getByLabel('Sweep file').getAttribute('aria-invalid')).toBe('false');

    await page.context().setOffline(false);
    await page.getByRole('button', { name: 'Run', disabled: false }).waitFor();
    await page.getByText('Add a model server').click();
    await page.getByText(`${site.space.folder}/murmur.yaml`).waitFor();
  });

  test('a limit is raised where its pause is shown, and a refusal ends with its cause', async () => {
    const { server } = site;
    const params = { game: 'pgg', agents: 2, rounds: 12 };
    await site.run('capped', 'network-games', { seeds: 1, params, grid: {}, limits: { calls: 2 } });
    const page = await site.open('sweeps/capped');

    const { models } = server.script;
    server.script.models = ['another'];
    await page.getByLabel('New limit on calls').fill('100');
    await press(page, 'Raise and resume');
    await page.getByText('Could not resume').waitFor();

    // It goes on from elsewhere, and may be paused anew before the page has seen it run.
    server.script.models = models;
    await site.space.withApi((api) => api.resume('capped', { calls: 6 }));
    await figure(page, 'calls', '\\d+ of 6');
    await page.getByText('Could not resume').waitFor({ state: 'detached' });

    await page.getByLabel('New limit on calls').fill('100');
    await press(page, 'Raise and resume');
    await page.getByRole('status').getByText('complete').waitFor();
    await figure(page, 'calls', '24 of 100');
  });

  test('calls in flight show before any reply, and a limit that cannot be held is replaced', async () => {
    const { script } = site.server;
    const { delay } = script;
    let release;
    const released = new Promise((resolve) => (release = resolve));
    Object.assign(script, { delay: () => released, usage: () => ({}) });

    const params = { game: 'pgg', agents: 2, rounds: 2 };
    const ran = site.run('uncounted', 'network-games', {
      seeds: 1,
      params,
      grid: {},
      limits: { tokens: 1e6 },
    });
    try {
      await until('both agents are asked', () => site.server.counts.inFlight === 2);
      const page = await site.open('sweeps/uncounted');
      await page.getByText('0 of 1 episode · 2 calls in flight').waitFor();
      await figure(page, 'in flight', '2');

      release();
      await page.getByLabel('New limit on calls').fill('50');
      await press(page, 'Limit calls instead, and resume');
      await figure(page, 'calls', '4 of 50');
    } finally {
      release();
      await ran.finally(() => Object.assign(script, { delay, usage: undefined }));
    }
  });

  test('a table is saved as the command line exports it, and as LaTeX', async () => {
    const page = await site.open('sweeps/games/tables?table=contrasts');

    expect(await saved(page, 'Save as CSV')).toBe(
      await site.space.ok('export', 'games', 'contrasts'),
    );
    expect(await saved(page, 'Save as LaTeX')).toContain('\\toprule');
    // A header, and 8 episodes × 4 agents × 5 rounds.
    expect((await saved(page, 'actions.csv')).trimEnd().split('\n')).toHaveLength(161);
  });

  test('a score sits under its sweep, whose results follow it and its labels', async () => {
    const { space } = site;
    const page = await site.open('sweeps/what-if/tables?table=score_agreement');
    await page.getByText('From 4 of 4 episodes.').waitFor();

    await space.ok('score', 'what-if', '--name', 'kind', '--ask', 'Kind?', '--judge', 'gpu/judge');
    await page
      .getByRole('navigation', { name: 'Tables' })
      .locator('[href*=score_questions]')
      .waitFor();
    await space.withApi(async (api) => {
      const { rows } = await api.labelSheet('what-if.kind', { size: 10, seed: 1 });
      const filled = rows.map(({ id }, line) => ({ line, values: { id, answer: 'no' } }));
      await api.addLabels('what-if.kind', { by: 'Tester', file: 'sheet.csv', rows: filled });
    });
    await page.getByRole('cell', { name: 'Tester' }).waitFor();

    await page.getByRole('link', { name: 'Episodes', exact: true }).click();
    await page.getByRole('columnheader', { name: 'kind (score)' }).waitFor();
    await page.locator('tbody a.id').first().click();
    expect(await page.getByRole('region', { name: 'Scores' }).textContent()).toMatch(
      /Kind\?kind (yes|no) For reason \d+/,
    );

    await page.getByRole('link', { name: 'Sweeps' }).click();
    await page
      .getByRole('list', { name: 'Forks and scores of what-if' })
      .getByText('what-if.kind')
      .waitFor();
  });
}
