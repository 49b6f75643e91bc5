import { open, readFile, rename, rm, stat, writeFile, type FileHandle } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { tryLock, unlock } from 'fs-native-extensions';
import { z } from 'zod';
import { InputError } from '../../core/input/errors.js';
import { digest } from '../../core/values/hash.js';
import { timingOf } from '../../engine/timing.js';
import type { Line } from '../client/line.js';
import { loadConfig, type Config } from '../setup/config.js';
import {
  holderSchema,
  takeFolderLease,
  thisProcess,
  type FolderLease,
  type Holder,
} from './folder-lease.js';
import { makeHome } from './home.js';
import type { EmbeddedHost } from './host.js';

const noticeSchema = holderSchema.extend({
  /** The folder's device and inode. A copy of the folder has a notice that is not about it. */
  place: z.string(),
  url: z.string(),
  token: z.string(),
  /** By endpoint, a digest of its settings. */
  endpoints: z.record(z.string(), z.string()),
  /** By variable, a digest of the key or headers in it. */
  keys: z.record(z.string(), z.string()),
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

/** Where the file system has no locks at all, the lease decides alone. */
function unlessLockless(operate: () => boolean | void): boolean {
  try {
    return operate() ?? true;
  } catch {
    return true;
  }
}

async function placeOf(home: string): Promise<string> {
  const { dev, ino } = await stat(home, { bigint: true });
  return `${dev}:${ino}`;
}

/** Undefined also for what a power cut left of it, which the next holder replaces. */
async function readNotice(path: string): Promise<unknown> {
  return readFile(path, 'utf8')
    .then(JSON.parse)
    .catch(() => undefined);
}

/**
 * Reaches the embedded folder in `MURMUR_HOME`. Whoever gets its lock, which the system releases when
 * a process ends, and then its lease, hosts the engine. Everybody else goes through that process's API.
 */
export async function openFolder(env: NodeJS.ProcessEnv): Promise<FolderLine> {
  const home = resolve(env.MURMUR_HOME || '.murmur');
  const noticePath = join(home, 'host.json');
  const config = await loadConfig(env);
  const own = thisProcess();

  let lock: Promise<FileHandle> | undefined;
  let taking: Promise<void> | undefined;
  let closing: Promise<void> | undefined;
  let hosted: { notice: Notice; lease: FolderLease; host: EmbeddedHost } | undefined;

  const heldElsewhere = ({ pid, machine }: Pick<Holder, 'pid' | 'machine'>): InputError =>
    new InputError(
      `process ${pid} on ${machine} has ${home} open, and can be reached only from there. ` +
        'Run this on that machine, or wait until the process has ended',
    );

  function tellOfSilence({ pid, machine }: Holder, milliseconds: number): void {
    const seconds = Math.ceil(milliseconds / 1000);
    console.error(
      `Process ${pid} on ${machine} did not close ${home}. If it stays silent, this one takes over in ${seconds} s.`,
    );
  }

  async function host(lease: FolderLease): Promise<void> {
    await rm(noticePath, { force: true });
    const place = await placeOf(home);

    const { hostFolder } = await import('./host.js');
    const host = await hostFolder(home, config, lease.fence);
    const { url, token } = host;
    const keys = keyDigests(config, token);
    const notice = { ...own, place, url, token, endpoints: fingerprints(config), keys };
    hosted = { notice, lease, host };
    lease.ended.then(close).catch(() => {});

    await writeFile(`${noticePath}.new`, JSON.stringify(notice), { mode: 0o600 });
    await rename(`${noticePath}.new`, noticePath);
  }

  /** Hosts the engine, unless another process does. One that fails to leaves the folder to the next. */
  async function take(): Promise<void> {
    const { fd } = await (lock ??= makeHome(home).then(() => open(join(home, 'lock'), 'a', 0o600)));
    if (!unlessLockless(() => tryLock(fd))) return;

    let lease: FolderLease | undefined;
    try {
      const taken = await takeFolderLease(home, timingOf(config.leaseMs), tellOfSilence);
      if ('fence' in taken) await host((lease = taken));
      else if (taken.machine !== own.machine) throw heldElsewhere(taken);
    } finally {
      if (!hosted) {
        await lease?.release();
        unlessLockless(() => unlock(fd));
      }
    }
  }

  async function locate(): Promise<Notice> {
    for (let tries = 0; ; tries++, await setTimeout(100)) {
      if (!hosted) await (taking ??= take().finally(() => (taking = undefined)));

      if (hosted?.lease.isLost()) {
        throw new InputError(
          `${home} was moved, or another machine took it over while this process was frozen or cut off. ` +
            'Nothing more is written from here; run the command again',
        );
      }
      if (hosted) return hosted.notice;

      const written = await readNotice(noticePath);
      const notice = noticeSchema.safeParse(written).data;
      // The token in another machine's notice is not for whatever listens on that port here.
      if (notice?.boot === own.boot && notice.place === (await placeOf(home))) return notice;

      // A holder that has just begun may not have removed an earlier one's notice yet.
      if (written === undefined || tries < 10) continue;
      if (notice) throw heldElsewhere(notice);
      throw new InputError(`another release of Murmur has ${home} open; stop that process first`);
    }
  }

  async function letGo(): Promise<void> {
    await taking?.catch(() => {});

    if (hosted) {
      const { host, lease } = hosted;
      await host.drain(lease.isLost());
      if (!lease.isLost()) await rm(noticePath, { force: true });
      await host.close().finally(lease.release);
    }
    await config.python.close();
    await (await lock?.catch(() => undefined))?.close();
  }
  const close = (): Promise<void> => (closing ??= letGo());

  return {
    config,
    home,
    address: locate,
    isHolder: () => hosted !== undefined,

    // Another holder may be ending; this process or a third then takes over.
    mayRetry({ pid = own.pid, machine = own.machine }) {
      if (machine === own.machine) return pid !== own.pid;
      throw heldElsewhere({ pid, machine });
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
      const [variable] = own.find(([name, key]) => keys[name] !== key) ?? [];
      if (variable === undefined) return;

      throw new InputError(
        `process ${pid} has ${home} open and makes the calls, and its ${variable} is not the one set here. ` +
          `Stop that process (it may be "murmur ui") and try again, or unset ${variable} here to go on with its key`,
      );
    },

    close,
  };
}
