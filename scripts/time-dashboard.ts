// Times each view of a finished sweep in Chromium, from opening its URL in a new tab to its content.
//   node dist/scripts/time-dashboard.js LINK SWEEP
import { setTimeout } from 'node:timers/promises';
import { median } from 'd3-array';
import { chromium } from 'playwright-core';
import { episodePageSchema } from '../core/views/episode.js';
import { findProgram } from './stack/find-program.js';

const TRIES = 3;

const [link, sweep] = process.argv.slice(2);
if (!link || !sweep) throw new Error('give the link that "murmur ui" printed, and a sweep');

const { origin, search, searchParams } = new URL(link);
const listed = await fetch(`${origin}/v1/sweeps/${sweep}/episodes?limit=1000`, {
  headers: { authorization: `Bearer ${searchParams.get('token')}` },
});
const episode = episodePageSchema.parse(await listed.json()).episodes.at(-1)?.episode;

const views = [
  { name: 'sweeps', path: '', content: '.sweeps' },
  { name: 'cells', path: `sweeps/${sweep}`, content: '.tile' },
  { name: 'episodes', path: `sweeps/${sweep}/episodes`, content: 'tbody a' },
  { name: 'replay', path: `sweeps/${sweep}/episodes/${episode}`, content: '.pane' },
  { name: 'figures', path: `sweeps/${sweep}/figures`, content: 'figure img' },
];

const browser = await chromium.launch({
  executablePath:
    process.env.CHROME_PATH || findProgram('chromium', 'chromium-browser', 'google-chrome'),
});

for (const { name, path, content } of views) {
  const seconds: number[] = [];

  while (seconds.length < TRIES) {
    const page = await browser.newPage();
    const started = performance.now();
    await page.goto(`${origin}/${search}#/${path}`);
    // Playwright's own waiting looks only twice a second.
    while ((await page.locator(content).count()) === 0) await setTimeout(20);
    seconds.push((performance.now() - started) / 1000);
    await page.close();
  }
  console.log(`${name}: ${median(seconds)?.toFixed(2)} s`);
}
await browser.close();
