// `murmur serve python`: a cluster's host of episodes. It needs no database, and stores nothing.
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { sum } from 'd3-array';
import { destination, pino } from 'pino';
import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';
import { startPool } from '../../adapters/python/pool.js';
import { InputError } from '../../core/input/errors.js';
import { troubleSchema, type Hosts } from '../../core/python/hosts.js';
import { polledGauge } from '../host/gauge.js';
import { listen, probeRoutes } from '../host/probes.js';
import { stopped } from '../host/stopped.js';
import { loadConfig } from '../setup/config.js';
import { logLevel, serviceSettings } from '../setup/environment.js';
import { hostApp } from './app.js';

const PORT = 7418;

export async function servePython(
  files: string[],
  env: NodeJS.ProcessEnv,
  stopping: AbortSignal,
): Promise<void> {
  const token = env.MURMUR_TOKEN?.trim();
  if (files.length === 0)
    throw new InputError('name the Python files whose episodes are to be served');
  if (!token)
    throw new InputError(
      "set MURMUR_TOKEN to a token of the host's own. The API and the workers need it too, in the variable that python.key_env names in their murmur.yaml",
    );

  const address = serviceSettings(env, PORT);
  const log = pino(
    { name: 'python', level: logLevel(env, 'info') },
    destination({ fd: 2, sync: true }),
  );
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const ended = new Counter({
    name: 'murmur_python_crashes_total',
    help: 'Messages whose process ended under them.',
    registers,
  });
  const seconds = new Histogram({
    name: 'murmur_python_message_seconds',
    help: 'How long steps and recorded functions take, with their wait for a process.',
    labelNames: ['op'],
    registers,
  });

  const { python } = await loadConfig(env);
  const pool = await startPool(
    python.launchOf(files.map((file) => ({ file: resolve(file) }))),
    () => ended.inc(),
  );
  polledGauge(
    registry,
    'murmur_python_resident_bytes',
    'The memory that the processes hold together.',
    async () => sum(pool.processes(), (one) => one.megabytes() * 2 ** 20),
  );

  const underWay = new Set<Promise<unknown>>();
  const send: Hosts['send'] = (message) => {
    const outcome = pool.send(message).finally(seconds.startTimer({ op: message.op }));
    underWay.add(outcome);
    return outcome.finally(() => underWay.delete(outcome));
  };
  const app = hostApp({ ...pool, send }, token);
  app.addHook('onRequest', async ({ method }, reply) => {
    if (stopping.aborted && method === 'POST')
      return reply.code(503).send({ error: 'this host is stopping' });
  });

  // Asking also starts a process again that has ended, and shows if the file has changed meanwhile.
  async function probe(): Promise<string> {
    const outcome = await pool.send({
      op: 'ping',
      code: pool.programs[0]?.code ?? '',
      episode: '',
      lane: 0,
    });
    const trouble = troubleSchema.safeParse(outcome).data;
    if (trouble)
      throw new Error(trouble.state === 'away' ? trouble.reason.cause : 'a process has ended');
    return 'loaded';
  }
  probeRoutes(app, { probes: { python: probe }, registry, stopping, log });

  try {
    if (pool.programs.length === 0)
      throw new InputError(`there is no "async def" that takes an episode in ${files.join(', ')}`);
    log.info({ url: await listen(app, address), programs: pool.programs }, 'listening');
    await stopped(stopping);

    // A recorded function that is under way has its effects already, so its result is waited for.
    await Promise.race([
      Promise.all(underWay).then(() => setTimeout(100)),
      setTimeout(address.graceMs, null, { ref: false }),
    ]);
  } finally {
    await app.close();
    await pool.close();
  }
  log.info('stopped');
}
