import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Running } from '../stack/launch.js';
import { StackError } from '../stack/stack-error.js';
import type { Arena, Figures, ServerStats } from './arena.js';
import type { Entrant } from './contenders.js';
import { startMeter } from './meter.js';

export async function finish({ folder, stats }: Arena, running: Running): Promise<ServerStats> {
  if ((await running.exited) === 0) return stats();
  throw StackError.quoting(
    'a contender failed',
    await readFile(join(folder, 'contender.log'), 'utf8'),
  );
}

/** Times an entrant from its first call until its command has ended, with its tables complete. */
export async function play(
  arena: Arena,
  entrant: Entrant,
): Promise<{ stats: ServerStats; figures: Figures }> {
  const stopMeter = startMeter();
  const stats = await finish(arena, await entrant.start());
  const seconds = (Date.now() - stats.firstAt) / 1000;
  const { cpuSeconds, serviceSeconds, peakMegabytes, largestMegabytes } = stopMeter();
  const perCall = (cpu: number): number => (1000 * cpu) / stats.calls;

  return {
    stats,
    figures: {
      calls: stats.calls,
      'calls/s': stats.calls / seconds,
      'CPU ms/call': perCall(cpuSeconds),
      'peak MB': peakMegabytes,
      'largest MB': largestMegabytes,
      ...Object.fromEntries(
        Object.entries(serviceSeconds).map(([name, cpu]) => [`${name} ms`, perCall(cpu)]),
      ),
    },
  };
}
