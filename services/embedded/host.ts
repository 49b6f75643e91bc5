import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { destination, pino } from 'pino';
import { Registry } from 'prom-client';
import type { Fence } from '../../adapters/postgres/fence.js';
import { migrate } from '../../adapters/postgres/migrate.js';
import { openPglite } from '../../adapters/postgres/pglite.js';
import { sweepsBehind } from '../../adapters/postgres/sweeps.js';
import { forgetWorkers } from '../../adapters/postgres/workers.js';
import { messageOf } from '../../core/input/errors.js';
import { createContext, type Context } from '../../engine/context.js';
import { createPlayer } from '../../engine/play/player.js';
import { repeat } from '../../engine/repeat.js';
import { runProbes } from '../../engine/sweeps/doctor.js';
import { catchUp, projectFromLog } from '../../engine/tables/catch-up.js';
import { accessOf } from '../api/access.js';
import { createApi } from '../api/app.js';
import type { Config } from '../setup/config.js';
import { logLevel, serviceSettings } from '../setup/environment.js';
import { pauseIfDiskIsFull, spareBytesIn } from './disk.js';
import { localRunner } from './loop.js';

/** Longer rests make fewer, larger transactions. */
const PROJECTOR_REST_MS = 200;
const DISK_REST_MS = 500;

export interface EmbeddedHost {
  url: string;
  token: string;
  /** Stops the sweeps, at once or when the calls in flight are stored. Reads are answered meanwhile. */
  drain(atOnce: boolean): Promise<void>;
  /** Follows `drain`. */
  close(): Promise<void>;
}

async function projectAll(context: Context): Promise<number> {
  let more = false;
  for (const sweep of await sweepsBehind(context.db, 'projector')) {
    more = (await projectFromLog(context, sweep)) || more;
  }
  return more ? 0 : PROJECTOR_REST_MS;
}

/** The whole engine in this process. The caller holds the folder's lease. */
export async function hostFolder(
  home: string,
  config: Config,
  fence: Fence,
): Promise<EmbeddedHost> {
  const { graceMs } = serviceSettings(config.env, 0);
  const log = pino({ level: logLevel(config.env, 'warn') }, destination({ fd: 2, sync: true }));
  const db = await openPglite(join(home, 'postgres'), fence);
  const context = createContext({ ...config, spareBytes: () => spareBytesIn(home) }, db, log);

  try {
    await migrate(db);
    await forgetWorkers(db, null);
  } catch (error) {
    await db.close();
    throw error;
  }
  // After a crash the tables may trail the log, and a command should not read them so.
  for (const { creation } of await sweepsBehind(db, 'projector')) {
    await catchUp(context, creation).catch((error: unknown) => log.warn(messageOf(error)));
  }

  const stopping = new AbortController();
  const player = createPlayer(context, { registry: new Registry(), isAlone: true });
  const runner = localRunner(context, player, stopping.signal);
  const projector = repeat('projecting', log, () => projectAll(context));

  const diskWatch = repeat('watching the disk', log, async () => {
    await pauseIfDiskIsFull(context, runner, home);
    return DISK_REST_MS;
  });

  const token = randomUUID();
  const app = await createApi({
    context,
    runner,
    tokens: { operator: token },
    unset: config.unset,
    checkServices: () =>
      runProbes({ embedded: async () => `${home} is open`, ...config.python.probes }),
  });

  let drained: Promise<void> | undefined;
  // What would change a sweep is for the folder's next holder, which a client seeks when its line breaks.
  app.addHook('onRequest', async (request, reply) => {
    if (!drained || accessOf(request) !== 'write') return;
    await drained;
    reply.hijack().raw.destroy();
  });

  return {
    token,
    url: await app.listen({ host: '127.0.0.1', port: 0 }),

    drain(atOnce) {
      stopping.abort();
      return (drained ??= player.stop(atOnce ? 0 : graceMs));
    },

    async close() {
      await app.close();
      await runner.idle();
      await Promise.all([projector.stop(), diskWatch.stop()]);
      await db.close();
    },
  };
}
