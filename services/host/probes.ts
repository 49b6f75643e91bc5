import { setTimeout } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import { codeOf, InputError, messageOf } from '../../core/input/errors.js';
import { runProbes } from '../../engine/sweeps/doctor.js';
import type { Host } from './host.js';

/** Under the time that Kubernetes gives a probe in the chart. */
const READY_MS = 4000;

const open = { config: { access: 'public' as const } };

export function probeRoutes(
  app: FastifyInstance,
  { probes, registry, stopping, log }: Pick<Host, 'probes' | 'registry' | 'stopping' | 'log'>,
): void {
  // Restarting a process does not bring back what it depends on, so liveness asks nothing else.
  app.get('/healthz', open, async () => ({ ok: true }));

  // Anybody may ask, so the answer names what fails and the log says why.
  app.get('/readyz', open, async (_request, reply) => {
    const late = setTimeout(READY_MS, null, { ref: false });
    const failed = (await Promise.race([runProbes(probes), late]))?.filter(
      ({ state }) => state !== 'ok',
    );
    const failing = failed?.map(({ name }) => name) ?? ['timeout'];
    if (stopping.aborted) failing.push('stopping');

    if (failing.length > 0) log.warn({ failed, failing }, 'not ready');
    return reply.code(failing.length > 0 ? 503 : 200).send({ ok: failing.length === 0, failing });
  });

  app.get('/metrics', async (_request, reply) =>
    reply.type(registry.contentType).send(await registry.metrics()),
  );
}

/** Returns the address. */
export async function listen(
  app: FastifyInstance,
  { host, port }: { host: string; port: number },
): Promise<string> {
  try {
    return await app.listen({ host, port });
  } catch (error) {
    if (!['EADDRINUSE', 'EADDRNOTAVAIL', 'EACCES', 'ENOTFOUND'].includes(codeOf(error) ?? ''))
      throw error;
    throw new InputError(
      `cannot listen on ${host}:${port} (${messageOf(error)}); choose another --host or --port`,
    );
  }
}
