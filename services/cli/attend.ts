import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { stopText } from '../../core/sweep/looks.js';
import { reportedAs, type Status } from '../../core/views/status.js';
import type { Murmur } from '../client/connect.js';
import { watchSweep } from '../client/run-sweep.js';
import type { JsonFlag, Pairs } from './flags.js';
import { MURMUR, print, tell } from './output.js';
import { cellsText } from './print/cells.js';
import { progressDisplay } from './print/progress.js';
import { progressText, troubleText } from './print/status.js';
import { joined } from './print/text.js';
import { saveReport } from './save-report.js';
import { interruption } from './session.js';

export interface AttendFlags extends JsonFlag {
  detach?: boolean;
  report?: boolean;
  limit?: Pairs;
}

function detach(murmur: Murmur, status: Status, flags: AttendFlags): void {
  // An embedded sweep needs a process. This one's successor takes over the folder when it is closed.
  if (murmur.folder && status.state === 'running') {
    const main = fileURLToPath(new URL('main.js', import.meta.url));
    spawn(process.execPath, [main, 'resume', status.name], {
      detached: true,
      stdio: 'ignore',
    }).unref();
  }
  print(flags, status, ({ name, state }) => `${name} is ${state}. Next: ${MURMUR} status ${name}`);
}

async function leave(murmur: Murmur, { name }: Status): Promise<void> {
  if (!murmur.folder)
    return tell(`Detached; the cluster goes on. To stop it: ${MURMUR} pause ${name}`);

  if (!murmur.folder.isHolder()) await murmur.pause(name);
  tell(
    `Stopping once the calls in flight are stored (Ctrl-C again drops them). To go on: ${MURMUR} resume ${name}`,
  );
}

/** Follows a sweep that has been started, and prints how it ended. */
export async function attend(murmur: Murmur, started: Status, flags: AttendFlags): Promise<void> {
  for (const warning of started.warnings) tell(`Warning: ${warning}`);
  if (flags.detach) return detach(murmur, started, flags);

  const signal = interruption();
  const display = progressDisplay();
  const status = await watchSweep(murmur, started, { ...display, signal }).finally(display.clear);

  const { name, state } = status;
  process.exitCode = state === 'complete' ? 0 : 1;
  if (signal.aborted && state === 'running') return leave(murmur, status);

  const cells = await murmur.cells(name);
  const report =
    flags.report && state === 'complete' ? (await saveReport(murmur, [name])).path : undefined;
  const next = state === 'complete' ? `report ${reportedAs(status)}` : `resume ${name}`;

  print(flags, { ...status, cells: cells.cells, report }, () =>
    joined(
      [
        `${name} ${state === 'failed' ? 'ended with failures' : `is ${state}`}: ${progressText(status)}`,
        status.stop && stopText(status.stop),
        status.episodes.completed > 0 && cellsText(cells),
        troubleText(status),
        report
          ? `Report: ${report}\nNext: ${MURMUR} ui`
          : `Next: ${MURMUR} ${status.parked.length > 0 ? `rebuild ${name}` : next}`,
      ],
      '\n\n',
    ),
  );
}
