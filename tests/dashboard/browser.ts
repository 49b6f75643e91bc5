import { chromium, type BrowserContextOptions } from 'playwright-core';
import { findProgram } from '../../scripts/stack/find-program.js';
import { until, type Env, type Workspace } from '../support/murmur.js';

/** Runs `murmur ui`, by default on a free port. */
export async function startUi(space: Workspace, more: Env = {}, flags = ['--port', '0']) {
  const ui = space.start(['ui', ...flags], more);
  await until('it prints its address', () => ui.output.stdout || ui.child.exitCode !== null);
  if (ui.child.exitCode !== null) throw new Error(ui.output.stderr);

  const link = new URL(ui.output.stdout.trim());
  const token = link.searchParams.get('token');
  const headers = { authorization: `Bearer ${token}` };
  return { ...ui, link: link.href, url: link.origin, port: link.port, token, headers };
}

export async function startBrowser() {
  const browser = await chromium.launch({
    executablePath:
      process.env.CHROME_PATH || findProgram('chromium', 'chromium-browser', 'google-chrome'),
  });

  /** A tab in a profile of its own, with all that it asked for and all that went wrong in it. */
  async function open(url: string, options: BrowserContextOptions = {}) {
    const page = await (await browser.newContext(options)).newPage();
    const requests: string[] = [];
    const faults: string[] = [];

    page.setDefaultTimeout(40_000);
    page.on('request', (request) => requests.push(request.url()));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => {
      // Chromium logs every refusal, also those that the page goes on to explain.
      if (message.type() === 'error' && !message.text().startsWith('Failed to load resource')) {
        faults.push(message.text());
      }
    });

    await page.goto(url);
    return { page, requests, faults };
  }

  return {
    open,
    closeTabs: () => Promise.all(browser.contexts().map((context) => context.close())),
    close: () => browser.close(),
  };
}
export type Browser = Awaited<ReturnType<typeof startBrowser>>;
