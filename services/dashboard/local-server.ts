import { hostname } from 'node:os';
import { fastify, type FastifyInstance } from 'fastify';
import { destination, pino } from 'pino';
import { InputError } from '../../core/input/errors.js';
import { guard, type Tokens } from '../api/access.js';
import { answerErrors } from '../api/errors.js';
import { listen } from '../host/probes.js';
import { keptSecret, newSecret, type State } from '../setup/state.js';
import type { FollowingLine } from './follow-config.js';
import { forward } from './forward.js';
import { passFor, START_HEADER, UI_TOKEN_PREFIX } from './pass.js';
import { serveDashboard } from './serve-dashboard.js';

const host = '127.0.0.1';

export interface LocalServer {
  url: string;
  port: number;
  token: string | undefined;
  close(): Promise<void>;
}

async function listenOnFirstFree(app: FastifyInstance, ports: number[]): Promise<string> {
  for (const port of ports) {
    try {
      return await listen(app, { host, port });
    } catch (cause) {
      if (!(cause instanceof InputError)) throw cause;
    }
  }
  throw new InputError(`port ${ports[0]} is taken or not allowed; choose another --port`);
}

/**
 * The server of `murmur ui`. Its address stays the same, whichever process has the API. It answers
 * whoever has the token that it keeps in `state`, and with null every program of this machine.
 */
export async function startLocalServer(
  line: FollowingLine,
  ports: number[],
  state: State | null,
): Promise<LocalServer> {
  const app = fastify({ forceCloseConnections: true });
  // Until its port is known, and so its token, it answers nobody.
  const tokens: Tokens = state ? { operator: newSecret() } : {};
  const start = newSecret();

  app.addHook('onRequest', async (_request, reply) => void reply.header(START_HEADER, start));
  guard(app, tokens, 'open the link that "murmur ui" printed');
  answerErrors(app, pino(destination({ fd: 2, sync: true })));
  await app.register(async (scope) => forward(scope, line));
  await serveDashboard(app, line.configState);

  const url = await listenOnFirstFree(app, ports);
  const port = Number(new URL(url).port || 80);

  try {
    if (state) {
      // Each address has its own, so that a pass drawn from a tab of one opens no other.
      const token = UI_TOKEN_PREFIX + (await keptSecret(state, `ui-${hostname()}-${port}.token`));
      Object.assign(tokens, { operator: token, pass: await passFor(token, start) });
    }
  } catch (error) {
    await app.close();
    throw error;
  }
  return { url, port, token: tokens.operator, close: () => app.close() };
}
