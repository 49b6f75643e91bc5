import { freeBytes } from '../../adapters/files/free-bytes.js';
import { listSweeps } from '../../adapters/postgres/sweeps.js';
import type { Context, Runner } from '../../engine/context.js';
import { pauseSweep } from '../../engine/sweeps/control.js';

/** Room for the calls in flight, the pause itself, and a few 16 MB files of Postgres's log. */
const RESERVE_MB = 100;

/** What can be written to the folder before its sweeps would have to pause. */
export async function spareBytesIn(home: string): Promise<number> {
  return Math.max(0, (await freeBytes(home)) - RESERVE_MB * 1e6);
}

/** Postgres cannot record a pause on a disk that is quite full, so the sweeps pause a little before. */
export async function pauseIfDiskIsFull(
  context: Context,
  runner: Runner,
  home: string,
  reserveMb = RESERVE_MB,
): Promise<void> {
  const freeMb = Math.floor((await freeBytes(home)) / 1e6);
  if (freeMb >= reserveMb) return;

  for (const sweep of await listSweeps(context.db)) {
    if (!(await runner.isRunning(sweep))) continue;

    await pauseSweep(context, sweep, {
      code: 'disk_full',
      cause: `the disk that holds ${home} has only ${freeMb} MB free`,
      cure: `Make room, so that well over ${reserveMb} MB are free, and resume the sweep.`,
    });
  }
}
