import { existsSync } from 'node:fs';
import { InputError } from '../../core/input/errors.js';
import type { Murmur } from '../client/connect.js';

/** Whether there can be a sweep. Asking an embedded folder that is not there would make it. */
export function hasData({ folder }: Murmur): boolean {
  return !folder || existsSync(folder.home);
}

export function expectData(murmur: Murmur): Murmur {
  if (hasData(murmur)) return murmur;

  throw new InputError(
    `there is no sweep in ${murmur.folder?.home}. Go to the folder where it ran, or set MURMUR_HOME or MURMUR_URL`,
  );
}

/** Fires on the first SIGINT or SIGTERM. A second one ends the process at once, which the log survives. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;

  for (const name of ['SIGINT', 'SIGTERM']) {
    process.on(name, () => {
      firstAt ||= Date.now();
      // npm passes on a Ctrl-C that the terminal has already sent.
      if (Date.now() - firstAt > 500) process.exit(1);
      controller.abort();
    });
  }
  return controller.signal;
}
