import { mkdir, open, readFile, rename, rm, writeFile, type FileHandle } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { tryLock } from 'fs-native-extensions';
import { z } from 'zod';
import { InputError, messageOf } from '../../core/errors.js';
import { digest } from '../../core/hash.js';
import type { Line } from '../client/line.js';
import { loadConfig, type Config } from '../setup/config.js';

const noticeSchema = z.object({
  url: z.string(),
  token: z.string(),
  pid: z.number(),
  /** An earlier release gave none. */
  machine: z.string().optional(),
  /** By endpoint, a digest of its settings. */
  endpoints: z.record(z.string(), z.string()),
  /** By variable, a digest of the key or headers in it. An earlier release gave none. */
  keys: z.record(z.string(), z.string()).optional(),
});
type Notice = z.infer<typeof noticeSchema>;

export interface FolderLine extends Line {
  config: Config;
  home: string;
  /** Whether this process runs the engine, rather than another that had the folder first. */
  isHolder(): boolean;
  /** Refuses to run on another process's endpoints where they are not the ones configured here. */
  expectEndpoints(names: string[]): Promise<void>;
  /** Refuses to run on another process's keys where others are set here. By default of all endpoints. */
  expectKeys(endpoints?: string[]): Promise<void>;
}

function fingerprints({ endpoints }: Config): Notice['endpoints'] {
  return Object.fromEntries([...endpoints].map(([name, config]) => [name, digest(config)]));
}

/** Salted with the holder's token, so that a digest says nothing of a key elsewhere. */
function keyDigests(
  config: Config,
  token: string,
  names = [...config.endpoints.keys()],
): Record<string, string> {
  const variables = names
    .map((name) => config.endpoints.get(name))
    .flatMap((endpoint) => [endpoint?.key_env ?? [], endpoint?.headers_env ?? []].flat());

  return Object.fromEntries(
    variables.flatMap((variable) => {
      const key = config.env[variable]?.trim();
      return key ? [[variable, digest([token, key])]] : [];
    }),
  );
}

async function openLock(home: string): Promise<FileHandle> {
  try {
    await mkdir(home, { recursive: true });
    return await open(join(home, 'lock'), 'a');
  } catch (error) {
    throw new InputError(
      `${home} cannot be used (${messageOf(error)}); set MURMUR_HOME to another folder`,
    );
  }
}

/**
 * Reaches the embedded folder in `MURMUR_HOME`. Whoever gets its lock, which the system releases
 * when a process ends, hosts the engine; everybody else goes through that process's API.
 */
export async function openFolder(env: NodeJS.ProcessEnv): Promise<FolderLine> {
  const home = resolve(env.MURMUR_HOME || '.murmur');
  const noticePath = join(home, 'host.json');
  const config = await loadConfig(env);

  let lock: Promise<FileHandle> | undefined;
  let hosting: Promise<Notice & { close(): Promise<void> }> | undefined;

  async function host(): Promise<Notice & { close(): Promise<void> }> {
    await rm(noticePath, { force: true });
    await writeFile(join(home, '.gitignore'), '*\n', { flag: 'wx' }).catch(() => {});

    const { hostFolder } = await import('./host.js');
    const { url, token, close } = await hostFolder(home, config);
    const notice = {
      url,
      token,
      pid: process.pid,
      machine: hostname(),
      endpoints: fingerprints(config),
      keys: keyDigests(config, token),
    };

    await writeFile(`${noticePath}.new`, JSON.stringify(notice), { mode: 0o600 });
    await rename(`${noticePath}.new`, noticePath);
    return { ...notice, close };
  }

  async function locate(): Promise<Notice> {
    const { fd } = await (lock ??= openLock(home));

    for (;;) {
      if (!hosting && tryLock(fd)) hosting = host();
      if (hosting) return hosting;

      const text = await readFile(noticePath, 'utf8').catch(() => null);
      if (text !== null) return noticeSchema.parse(JSON.parse(text));
      await setTimeout(100);
    }
  }

  return {
    config,
    home,
    address: locate,
    isHolder: () => hosting !== undefined,

    // Another holder may be ending; this process or a third then takes over.
    mayRetry({ pid, machine = hostname() }) {
      if (machine === hostname()) return pid !== process.pid;

      throw new InputError(
        `process ${pid} on ${machine} has ${home} open, and can be reached only from there. ` +
          'Run this on that machine, or wait until the process has ended',
      );
    },

    async expectEndpoints(names) {
      const { pid, endpoints } = await locate();
      const own = fingerprints(config);
      const other = names.find((name) => endpoints[name] !== own[name]);
      if (other === undefined) return;

      throw new InputError(
        `process ${pid} has ${home} open with other settings for the endpoint "${other}". ` +
          'Stop that process or wait for it, or set MURMUR_HOME to another folder',
      );
    },

    async expectKeys(names) {
      const { pid, token, keys } = await locate();
      const own = Object.entries(keyDigests(config, token, names));
      const [variable] = own.find(([name, key]) => keys && keys[name] !== key) ?? [];
      if (variable === undefined) return;

      throw new InputError(
        `process ${pid} has ${home} open and makes the calls, and its ${variable} is not the one set here. ` +
          `Stop that process (it may be "murmur ui") and try again, or unset ${variable} here to go on with its key`,
      );
    },

    async close() {
      const hosted = await hosting?.catch(() => undefined);
      if (hosted) await rm(noticePath, { force: true });
      await hosted?.close();
      await (await lock?.catch(() => undefined))?.close();
    },
  };
}
