import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../stack/run.js';
import type { Arena, Figures } from './arena.js';
import { MAIN, type Entrant } from './contenders.js';

/** Sampling would miss a short peak, so the process leaves the kernel's own record of it. */
const RECORD_PEAK = `
  import { writeFileSync } from 'node:fs';
  process.on('exit', () => writeFileSync('peak', String(process.resourceUsage().maxRSS)));`;

/** What reads a finished sweep. */
export const READING = {
  // A version's first command migrates the folder, which must not count toward the others.
  status: 'status bench',
  export: 'export bench actions --out actions.csv',
  report: 'report bench',
};

/** Runs Murmur's commands in turn, and gives the time and the peak resident memory of each by its name. */
export async function costsOf(
  { folder }: Arena,
  { env }: Entrant,
  commands: Record<string, string>,
  main = MAIN,
): Promise<Figures> {
  const preload = `--import=data:text/javascript,${encodeURIComponent(RECORD_PEAK)}`;
  const figures: Figures = {};

  for (const [name, line] of Object.entries(commands)) {
    const startedAt = Date.now();
    await run(process.execPath, [preload, main, ...line.split(' ')], { cwd: folder, env });

    figures[`${name} s`] = (Date.now() - startedAt) / 1000;
    figures[`${name} MB`] = Number(await readFile(join(folder, 'peak'), 'utf8')) / 1024;
  }
  return figures;
}
