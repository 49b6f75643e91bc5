// Embedded, Murmur starts the hosts itself. Whoever runs some code lends hosts for it, in its own
// environment, and says where they are, since another process may be the one that has the folder.
// For `resume` and `fork`, it also leaves word of where the code's file is. Both notes are in the
// user's own state, so that no folder, archive or request can bring code with it.
import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { processStart } from '../../adapters/files/process-start.js';
import { startPool, type Pool } from '../../adapters/python/pool.js';
import { startProcess, type Launch } from '../../adapters/python/process.js';
import { remoteHosts } from '../../adapters/python/remote.js';
import { messageOf } from '../../core/input/errors.js';
import {
  away,
  NO_HOST,
  type HostMessage,
  type Hosts,
  type Program,
  type Source,
  type Trouble,
} from '../../core/python/hosts.js';
import type { PythonSettings } from '../../core/python/settings.js';
import { digest } from '../../core/values/hash.js';
import { excerpt } from '../../core/values/text.js';
import type { Probe } from '../../engine/sweeps/doctor.js';
import { newSecret, openUserState, type State } from '../setup/state.js';

const IDLE_MS = 600_000;

const recipeSchema = z.object({
  python: z.string(),
  cwd: z.string(),
  file: z.string(),
  function: z.string(),
});
const offerSchema = z.object({
  url: z.string(),
  token: z.string(),
  pid: z.int(),
  start: z.string(),
});

export interface PythonHosts extends Hosts {
  launchOf(sources: Source[]): Launch;
  /** Starts hosts for one function, which last until `close`. Throws an InputError. */
  lend(source: Source): Promise<Program>;
  /** For `doctor`: a cluster's hosts, or else the Python that MURMUR_PYTHON names. */
  probes: Record<string, Probe>;
  close(): Promise<void>;
}

interface Lent extends Hosts {
  pool?: Pool;
  isAlive(): boolean;
  close(): Promise<void>;
}

function parsed<T>(schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function createHosts(settings: PythonSettings, env: NodeJS.ProcessEnv): PythonHosts {
  const cluster =
    settings.urls.length > 0 &&
    remoteHosts({ urls: settings.urls, token: env[settings.key_env]?.trim() }, settings);
  const byCode = new Map<string, Promise<Lent | Trouble>>();
  const retired = new Set<Lent>();
  const offers = (code: string): string => `python-${code}-${digest(hostname(), 8)}-`;
  // Without a place for its notes, lending still works within this process.
  const stateOf = (): Promise<State | undefined> => openUserState(env).catch(() => undefined);
  let resting: NodeJS.Timeout | undefined;

  function launchOf(sources: Source[]): Launch {
    const own = sources.find((source) => 'pickle' in source)?.python;
    return {
      python: own ?? (env.MURMUR_PYTHON || 'python3'),
      cwd: process.cwd(),
      env,
      sources,
      settings,
    };
  }

  async function each(work: (lent: Lent) => Promise<void> | undefined): Promise<void> {
    for (const lent of await Promise.all(byCode.values())) if ('send' in lent) await work(lent);
  }

  async function own(launch: Launch): Promise<Lent & { pool: Pool }> {
    const pool = await startPool(launch);
    resting ??= setInterval(
      () => void each((lent) => lent.pool?.rest(IDLE_MS)),
      IDLE_MS / 10,
    ).unref();
    return { pool, send: pool.send, isAlive: () => true, close: pool.close };
  }

  async function offer(pool: Pool, code: string, state: State): Promise<() => Promise<void>> {
    const token = newSecret();
    const app = (await import('./app.js')).hostApp(pool, token);
    const url = await app.listen({ host: '127.0.0.1', port: 0 });

    const name = `${offers(code)}${digest(token, 8)}`;
    await state.write(
      name,
      JSON.stringify({ url, token, pid: process.pid, start: processStart(process.pid) }),
    );
    return () => rm(join(state.folder, name), { force: true }).then(() => app.close());
  }

  async function borrowed(code: string, state: State): Promise<Lent | undefined> {
    for (const name of (await readdir(state.folder)).filter((it) => it.startsWith(offers(code)))) {
      const found = parsed(offerSchema, await state.read(name));
      if (!found) continue;

      const isAlive = (): boolean =>
        existsSync(join(state.folder, name)) && processStart(found.pid) === found.start;
      if (isAlive())
        return { ...remoteHosts({ urls: [found.url], token: found.token }, settings), isAlive };
      await rm(join(state.folder, name), { force: true });
    }
    return undefined;
  }

  async function find(code: string): Promise<Lent | Trouble> {
    const state = await stateOf();
    const lent = state && (await borrowed(code, state));
    if (lent) return lent;

    const recipe = state && parsed(recipeSchema, await state.read(`python-${code}`));
    if (!recipe) return NO_HOST;

    const { python, cwd, ...source } = recipe;
    const cure = 'Restore it and resume, or run it under a new name with "reuse" of this sweep.';
    try {
      const started = await own({ ...launchOf([source]), python, cwd });
      if (started.pool.programs[0]?.code === code) return started;

      await started.close();
      return away(true, 'code_changed', `${source.file} has changed since the sweep began`, cure);
    } catch (error) {
      return away(
        true,
        'code_changed',
        `${source.file} no longer loads: ${excerpt(messageOf(error), 400)}`,
        cure,
      );
    }
  }

  async function send(message: HostMessage): Promise<unknown> {
    const { code } = message;
    if (cluster && !byCode.has(code)) return cluster.send(message);

    const finding = byCode.get(code) ?? find(code);
    byCode.set(code, finding);
    const lent = await finding;
    if ('send' in lent && lent.isAlive()) return lent.send(message);

    // Whoever lent it has ended, or else what was not found may be there next time.
    if (byCode.get(code) === finding) byCode.delete(code);
    if (!('send' in lent)) return lent;
    await lent.close();
    return send(message);
  }

  function probes(): Record<string, Probe> {
    if (cluster) {
      const named = settings.urls.map((url) => [
        `python ${new URL(url).host}`,
        () => cluster.check(url),
      ]);
      return Object.fromEntries(named);
    }
    if (!env.MURMUR_PYTHON) return {};

    async function python(): Promise<string> {
      const host = startProcess(launchOf([]));
      await host.programs.finally(host.stop);
      return `${env.MURMUR_PYTHON} has this version of murmur-sim`;
    }
    return { python };
  }

  return {
    launchOf,
    send,
    probes: probes(),

    async lend(source) {
      const launch = launchOf([source]);
      const lent = await own(launch);
      const [program = { function: '', code: '' }] = lent.pool.programs;

      const state = await stateOf();
      const withdraw = state && (await offer(lent.pool, program.code, state));
      if ('file' in source)
        await state?.write(
          `python-${program.code}`,
          JSON.stringify({ python: launch.python, cwd: launch.cwd, ...source }),
        );

      // A notebook runs one version of its code after another.
      await each((other) => other.pool?.rest(5000));
      const earlier = await byCode.get(program.code);
      byCode.set(
        program.code,
        Promise.resolve({ ...lent, close: async () => (await withdraw?.(), lent.close()) }),
      );
      if (earlier && 'send' in earlier) {
        // A recorded function that is under way there would have to run again.
        retired.add(earlier);
        void Promise.resolve(earlier.pool?.drained()).then(() =>
          retired.delete(earlier) ? earlier.close() : undefined,
        );
      }
      return program;
    },

    async close() {
      clearInterval(resting);
      await each((lent) => lent.close());
      for (const lent of retired) if (retired.delete(lent)) await lent.close();
      byCode.clear();
      if (cluster) await cluster.close();
    },
  };
}
