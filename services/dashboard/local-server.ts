import { fastify, type FastifyInstance } from 'fastify';
import { destination, pino } from 'pino';
import { InputError } from '../../core/errors.js';
import { guard } from '../api/access.js';
import { answerErrors } from '../api/errors.js';
import type { Line } from '../client/line.js';
import { listen } from '../host/probes.js';
import { forward } from './forward.js';
import { serveDashboard } from './serve-dashboard.js';

const host = '127.0.0.1';

export interface Port {
  port: number;
  /** Take any free port if that one cannot be had. */
  orAny: boolean;
}

async function listenOn(app: FastifyInstance, { port, orAny }: Port): Promise<string> {
  try {
    return await listen(app, { host, port });
  } catch (cause) {
    if (!(cause instanceof InputError)) throw cause;
    if (orAny) return listen(app, { host, port: 0 });
    throw new InputError(`port ${port} is taken or not allowed; choose another --port`);
  }
}

/**
 * The server of `murmur ui`. Its address stays the same, whichever process has the API. With a token
 * it answers whoever has that, and without one its own pages and every program of this machine.
 */
export async function startLocalServer(
  line: Line,
  port: Port,
  token?: string,
): Promise<{ url: string; close(): Promise<void> }> {
  const app = fastify({ forceCloseConnections: true });

  guard(app, { operator: token });
  answerErrors(app, pino(destination({ fd: 2, sync: true })));
  await app.register(async (scope) => forward(scope, line));
  await serveDashboard(app);

  return { url: await listenOn(app, port), close: () => app.close() };
}
