import { sort } from 'd3-array';
import { runSweep } from '../../services/client/run-sweep.js';
import type { Site } from './dashboard.browser.test.js';

export function readingTests(site: Site) {
  beforeAll(() =>
    site.run('wired', 'network-games', {
      seeds: 1,
      params: { model: 'baseline/random', agents: 10, rounds: 20 },
      grid: { game: ['pgg', 'stag_hunt'], links: [0, 40], topology: ['hub', 'barbell'] },
      primary: { measure: 'welfare', axis: 'links' },
    }),
  );

  async function pairOf(game: string, width: number) {
    const path = await site.episodeOf('wired', { game, links: 40, topology: 'barbell' });
    const page = await site.open(path, { viewport: { width, height: 800 } });
    await page.getByRole('link', { name: 'Open beside its control' }).click();
    await page.locator('.paired').waitFor();
    return page;
  }

  test('a control is found under another topology, and the pair cuts no number', async () => {
    const page = await pairOf('pgg', 1024);
    const control = page.getByRole('region', { name: 'Its control' });
    expect(await control.locator('.values').first().textContent()).toMatch(
      /links0.*topologybarbell/,
    );

    for (const width of [1024, 1180]) {
      await page.setViewportSize({ width, height: 800 });
      const cells = await page.locator('.timeline td[class]').evaluateAll((all) =>
        all.map((cell) => ({
          text: cell.textContent,
          isCut: cell.scrollWidth > cell.clientWidth,
        })),
      );
      expect(cells.filter(({ text }) => /^\d\d$/.test(text)).length).toBeGreaterThan(100);
      expect(cells.filter(({ isCut }) => isCut)).toEqual([]);
    }
  });

  test('the list is sorted, filtered and searched from its address, which a replay keeps', async () => {
    const rows = sort(await site.space.table('games', 'welfare'), (row) => -row.discounted_welfare);
    const page = await site.open('sweeps/games/episodes');
    const listed = () => page.locator('[aria-busy=false] tbody a').allTextContents();

    await page.getByRole('link', { name: 'discounted welfare' }).click();
    await page.getByLabel('Value').fill(`${rows[2].discounted_welfare}`);
    await page.getByRole('button', { name: 'Filter' }).click();
    await page.getByLabel('Text that was said').fill('ACTION');
    await page.keyboard.press('Enter');
    await page.locator('tbody mark').first().waitFor();
    await page.getByRole('heading', { name: '3 of 8 episodes' }).waitFor();
    expect(await listed()).toEqual(rows.slice(0, 3).map(({ episode }) => episode));

    const address = page.url();
    await page.locator('tbody a').first().click();
    await page.getByRole('navigation', { name: 'Breadcrumb' }).getByText('Episodes').click();
    await page.waitForURL(address);
    await page.getByRole('link', { name: /^Remove: discounted welfare at least/ }).click();
    await page.getByRole('heading', { name: '8 episodes', exact: true }).waitFor();
  });

  test("a contrast's row leads to its pairs, and those to a replay beside that control", async () => {
    const page = await site.open('sweeps/games/tables?table=contrasts');
    // Across games, where the study's own control would be the cell without links.
    await page
      .locator('tbody tr', { hasText: /el_farol\s*pgg/ })
      .last()
      .getByRole('link')
      .click();
    await page
      .getByRole('heading', { name: /at game=el_farol against game=pgg, with links=6$/ })
      .waitFor();

    await page.locator('tbody a').first().click();
    const control = page.getByRole('region', { name: 'Its control' }).locator('.values').first();
    expect(await control.textContent()).toMatch(/gamepgg.*links6/);
  });

  test('the next branch after a pair opens beside its own control', async () => {
    const { episodes } = await site.space.withApi((api) => api.episodeList('what-if'));
    const [control, treated] = ['control', 'treated'].map((arm) =>
      episodes.filter(({ labels }) => labels.arm === arm).map(({ episode }) => episode),
    );
    const page = await site.open(`sweeps/what-if/episodes/${treated[0]}?beside=${control[0]}`);
    await page.getByRole('region', { name: 'Its control' }).waitFor();

    await Promise.all([
      page.waitForRequest((request) => request.url().endsWith(control[1])),
      page.getByRole('link', { name: 'treated, branch 2' }).click(),
    ]);
  });

  test('a timeline of choices has letters and a legend', async () => {
    const page = await pairOf('stag_hunt', 1024);

    expect(await page.locator('.legend').first().locator('li').allTextContents()).toEqual([
      'H hare',
      'S stag',
    ]);
    expect(new Set(await page.locator('.timeline td[class]').allTextContents())).toEqual(
      new Set('HS'),
    );
  });

  test('a round of rule-based agents is forked by a parameter', async () => {
    const page = await pairOf('pgg', 1280);
    await page.getByRole('columnheader', { name: '19', exact: true }).first().click();
    await page.getByRole('link', { name: 'Fork here' }).click();
    expect(await page.getByLabel('new value').inputValue()).toBe('40');
    await page.getByLabel('new value').fill('0');
    await page.getByLabel('limit on calls').fill('7');
    await page.getByLabel('branches').fill('1');
    await page.getByRole('button', { name: 'Run the fork' }).click();

    await page.getByText('In the treated arm, links is set to 0 from round 19 on.').waitFor();
    await page.getByRole('region', { name: 'Its parent' }).waitFor();

    const [, fork] = /sweeps\/([\w-]+)/.exec(page.url());
    expect((await site.space.status(fork)).limits).toEqual({ calls: 7 });
    await page.getByRole('link', { name: fork, exact: true }).click();
    await page.getByText('In a treated arm, links is set to 0 from round 19 on.').waitFor();
    const same = page.locator('section', { hasText: 'The same in every cell' }).locator('dt');
    expect(await same.allTextContents()).toContain('agents');
    expect(await same.allTextContents()).not.toContain('links');
  });

  test('an agent is made to forget, or its seat is given to another model', async () => {
    const page = await site.open(
      `${await site.episodeOf('prisoners-dilemma', {})}?scene=Round 5&fork=here`,
    );
    const choose = async (text: RegExp) =>
      page
        .getByLabel('what changes')
        .selectOption({ label: await page.locator('option', { hasText: text }).textContent() });

    await page.getByLabel('branches').fill('1');
    await choose(/\(player\) forgets$/);
    await page.getByRole('button', { name: 'Run the fork', disabled: false }).waitFor();

    await choose(/^The model of .*\(player\)$/);
    await page.getByLabel('new value').and(page.locator('select')).selectOption('gpu/large');
    await page.getByLabel('limit on calls').fill('0');
    await page.getByRole('button', { name: 'Run the fork' }).click();
    await page
      .getByText(/^A branch of .* gpu\/large .* takes the seat of agent \d from round 5 on/)
      .waitFor();
    await page.getByRole('heading', { name: 'Round 5', exact: true }).waitFor();
    await page.getByText('The agents act alike so far').waitFor();
  });

  test('the grid opens on the primary axis, with one precision, and keeps its labels in view', async () => {
    const page = await site.open('sweeps/wired', { viewport: { width: 360, height: 800 } });
    expect(await page.getByLabel('Across').inputValue()).toBe('links');
    const means = await page.locator('.tile strong').allTextContents();
    expect(new Set(means.map((mean) => mean.split('.')[1]?.length)).size).toBe(1);

    await page.goto(page.url().replace('wired', 'games/tables?table=contrasts'));
    const moved = await page.locator('.tables .scroll').evaluate(async (scroller) => {
      await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
      scroller.scrollLeft = 300;
      const left = (element: Element) => element.getBoundingClientRect().left;
      return [scroller.scrollLeft, left(scroller.querySelector('tbody td')) - left(scroller)];
    });
    expect(moved).toEqual([300, 0]);
  });

  test('a trace is shown apart from its reply, and unreadable replies as a share', async () => {
    const { script } = site.server;
    const { chat } = script;
    let asked = 0;
    script.chat = () => (asked++ === 0 ? 'No idea.' : '<think>Give little.</think>{"action": 3}');
    const params = { game: 'pgg', agents: 3, rounds: 1 };
    await site
      .run('thinker', 'network-games', { seeds: 1, params, grid: {} })
      .finally(() => (script.chat = chat));

    const page = await site.open('sweeps/thinker');
    await page.getByRole('region', { name: 'Spend by model' }).getByText('25%').waitFor();

    await page.goto(page.url().replace('sweeps/thinker', await site.episodeOf('thinker', {})));
    await page.getByRole('link', { name: 'Prompt and reply: agent 2', exact: true }).click();
    const passage = (name: string | RegExp) =>
      page.getByRole('region', { name }).locator('pre').textContent();
    expect([await passage(/^Reasoning trace/), await passage('Reply')]).toEqual([
      'Give little.',
      '{"action": 3}',
    ]);
  });

  test('a sweep that stopped early says so, and its findings say what could have been found', async () => {
    const protocol = {
      roles: { bot: { script: { bid: 'bonus + pick([0, 1, 2, 3])  * (bonus + 1) / 10' } } },
      each_round: [{ ask: 'all', prompt: 'Bid.', reply: { bid: { type: 'number' } } }],
      measures: { paid: 'mean(all.bid)' },
    };
    const primary = { measure: 'paid', axis: 'bonus' };
    const sweep = { stop: { at: [12, 40] }, grid: { bonus: [0, 5] }, primary, protocol };
    const file = await site.space.write('early.yaml', JSON.stringify(sweep));
    const { sensitivity } = await site.space.withApi(async (api) => {
      await runSweep(api, file);
      return api.report('early');
    });

    const page = await site.open('sweeps/early/figures');
    await page.getByText('Stopped at look 1 of 2, with 12 of at most 40 seeds').waitFor();
    expect(sensitivity.join()).toContain('paid');
    expect(await page.locator('.sensitivity').textContent()).toContain(sensitivity.join(' '));
    expect(await page.getByRole('button', { name: /^Resume/ }).count()).toBe(0);
  });

  test('a server that has stopped answering is reported', async () => {
    const page = await site.open('');
    await page.clock.install();
    await page.locator('.sweeps').waitFor();

    await new Promise((resolve) => page.route('**/v1/sweeps?*', resolve));
    await page.clock.fastForward(9000);
    await page.getByRole('alert').getByText('has not answered for over 8 seconds').waitFor();
  });
}
