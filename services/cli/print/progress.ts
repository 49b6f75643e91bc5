import type { Status } from '../../../core/views/status.js';
import { tell } from '../output.js';
import { progressText } from './status.js';

const BAR_WIDTH = 24;
const LINE_EVERY_MS = 5000;
/** A hold-up is worth a line only when it lasts. */
const HELD_UP_MS = 5000;

/** A bar on a terminal, and a plain line every few seconds anywhere else. */
export function progressDisplay(): { onStatus(status: Status): void; clear(): void } {
  const { stderr } = process;
  let linedAt = 0;
  let heldSince: number | undefined;
  let told = '';

  function clear(): void {
    if (stderr.isTTY) stderr.write('\r\x1b[K');
  }

  function onTrouble(message: string): void {
    heldSince ??= Date.now();
    if (message === told || Date.now() - heldSince < HELD_UP_MS) return;

    clear();
    tell(`Waiting: ${message}`);
    [told, heldSince] = [message, Date.now()];
  }

  function onStatus(status: Status): void {
    if (status.waiting.length > 0) onTrouble(status.waiting.join('; '));
    else heldSince = undefined;

    if (stderr.isTTY) {
      const { total, pending } = status.episodes;
      const bar = '█'
        .repeat(Math.floor((BAR_WIDTH * (total - pending)) / total))
        .padEnd(BAR_WIDTH, '░');
      stderr.write(
        `\r${`${bar} ${progressText(status)}`.slice(0, (stderr.columns || 80) - 1)}\x1b[K`,
      );
    } else if (Date.now() - linedAt >= LINE_EVERY_MS) {
      linedAt = Date.now();
      tell(`${status.name}: ${progressText(status)}`);
    }
  }

  return { onStatus, clear };
}
