import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../stack/run.js';
import type { Arena } from './arena.js';
import { MAIN, type Entrant } from './contenders.js';

/** Sampling would miss a short peak, so the process leaves the kernel's own record of it. */
const RECORD_PEAK = `
  import { writeFileSync } from 'node:fs';
  process.on('exit', () => writeFileSync('peak', String(process.resourceUsage().maxRSS)));`;

/** Runs one of Murmur's commands, and gives its time and its peak resident memory. */
export async function command(
  { folder }: Arena,
  env: Entrant['env'],
  args: string[],
  main = MAIN,
): Promise<{ seconds: number; megabytes: number }> {
  const preload = `--import=data:text/javascript,${encodeURIComponent(RECORD_PEAK)}`;
  const startedAt = Date.now();
  await run(process.execPath, [preload, main, ...args], { cwd: folder, env });

  const seconds = (Date.now() - startedAt) / 1000;
  return { seconds, megabytes: Number(await readFile(join(folder, 'peak'), 'utf8')) / 1024 };
}
