import { join } from 'node:path';
import { freePort } from './free-port.js';
import { launch, type Running } from './launch.js';

const usualPorts = { api: 7410, worker: 7411, relay: 7412, projector: 7413 };

export interface MurmurService extends Running {
  name: string;
  url: string;
}

/** Starts Murmur's four services on their usual ports, or on free ones where those are taken. */
export function startMurmur(
  folder: string,
  env: Record<string, string> & { MURMUR_TOKEN: string },
  main = 'dist/services/cli/main.js',
): Promise<MurmurService>[] {
  const graceSeconds = Number(process.env.MURMUR_GRACE_SECONDS || 60) + 10;

  return Object.entries(usualPorts).map(async ([name, usualPort]) => {
    const port = await freePort(usualPort);
    const url = `http://127.0.0.1:${port}`;

    const running = await launch({
      name: `murmur serve ${name}`,
      command: [process.execPath, main, 'serve', name],
      env: {
        ...process.env,
        ...env,
        MURMUR_PORT: `${port}`,
        MURMUR_HOST: '127.0.0.1',
      },
      log: join(folder, `${name}.log`),
      isReady: () => answers(`${url}/readyz`),
      graceSeconds,
    });

    return { ...running, name, url };
  });
}

export async function answers(url: string): Promise<boolean> {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
    await response.body?.cancel();
    return response.ok;
  } catch {
    return false;
  }
}
