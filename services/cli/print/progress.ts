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
  let [linedAt, toldAt] = [0, 0];
  let heldSince: number | undefined;
  let told = '';

  function clear(): void {
    if (stderr.isTTY) stderr.write('\r\x1b[K');
  }

  function onStatus(status: Status): void {
    const trouble = status.waiting.join('; ');
    heldSince = trouble ? (heldSince ?? Date.now()) : undefined;
    const isHeld = heldSince !== undefined && Date.now() - heldSince >= HELD_UP_MS;

    if (!trouble) told = '';
    else if (isHeld && trouble !== told && Date.now() - toldAt >= HELD_UP_MS) {
      clear();
      tell(`Waiting: ${trouble}`);
      [told, toldAt] = [trouble, Date.now()];
    }

    // The message scrolls away, and figures that stand still must not pass for progress.
    const progress = `${isHeld ? 'waiting, at ' : ''}${progressText(status)}`;

    if (stderr.isTTY) {
      const { total, pending } = status.episodes;
      const bar = '█'
        .repeat(Math.floor((BAR_WIDTH * (total - pending)) / total))
        .padEnd(BAR_WIDTH, '░');
      stderr.write(`\r${`${bar} ${progress}`.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
    } else if (Date.now() - linedAt >= LINE_EVERY_MS) {
      linedAt = Date.now();
      tell(`${status.name}: ${progress}`);
    }
  }

  return { onStatus, clear };
}
