import { fastify, type FastifyInstance } from 'fastify';
import type { Pool } from '../../adapters/python/pool.js';
import { hostMessageSchema } from '../../core/python/hosts.js';
import { guard } from '../api/access.js';

/** A step carries the replies to all that an episode asked at once. */
const MAX_MESSAGE_BYTES = 512 * 2 ** 20;

/** A host's one route. It runs only the code that the pool was started with. */
export function hostApp(pool: Pool, token: string): FastifyInstance {
  const app = fastify({
    bodyLimit: MAX_MESSAGE_BYTES,
    forceCloseConnections: true,
    onProtoPoisoning: 'ignore',
    onConstructorPoisoning: 'ignore',
  });
  guard(app, { operator: token }, 'set python.key_env in murmur.yaml');

  app.post('/v1/messages', async ({ body }, reply) => {
    const message = hostMessageSchema.safeParse(body).data;
    if (!message) return reply.code(400).send({ error: 'this is no message for a Python host' });
    if (!pool.programs.some(({ code }) => code === message.code))
      return reply.code(404).send({ error: 'this host does not have that code' });

    return pool.send(message);
  });
  return app;
}
