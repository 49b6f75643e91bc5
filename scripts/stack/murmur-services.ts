import { join } from 'node:path';
import { freePort } from './free-port.js';
import { launch, type Running } from './launch.js';

export const SERVICES = ['api', 'worker', 'relay', 'projector'] as const;
const USUAL_PORTS = { api: 7410, worker: 7411, relay: 7412, projector: 7413, python: 7418 };

export interface MurmurService extends Running {
  name: string;
  url: string;
}

/** Starts one of Murmur's services on its usual port, or on a free one if that is taken. */
export async function serve(
  name: keyof typeof USUAL_PORTS,
  folder: string,
  env: Record<string, string> & { MURMUR_TOKEN: string },
  { main = 'dist/services/cli/main.js', files = [] }: { main?: string; files?: string[] } = {},
): Promise<MurmurService> {
  const port = await freePort(USUAL_PORTS[name]);
  const url = `http://127.0.0.1:${port}`;

  const running = await launch({
    name: `murmur serve ${name}`,
    command: [process.execPath, main, 'serve', name, ...files],
    env: { ...process.env, ...env, MURMUR_PORT: `${port}`, MURMUR_HOST: '127.0.0.1' },
    log: join(folder, `${name}.log`),
    isReady: () => answers(`${url}/readyz`),
    graceSeconds: Number(process.env.MURMUR_GRACE_SECONDS || 60) + 10,
  });
  return { ...running, name, url };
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
