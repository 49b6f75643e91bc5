import { setTimeout } from 'node:timers/promises';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Agent, request, type Dispatcher } from 'undici';
import { codeOf, messageOf, UnavailableError } from '../../core/input/errors.js';
import { MAX_SUBMISSION_BYTES } from '../../core/sweep/file.js';
import type { Line } from '../client/line.js';

const RETRY_MS = 100;
/** Whatever /v1 answers, a browser that opens it must run nothing under this origin. */
const POLICY = "default-src 'none'; sandbox";

/** Answers /v1 from the API at the end of `line`, with that line's token. */
export function forward(app: FastifyInstance, line: Line): void {
  // An analysis of a large sweep sends nothing for a long time.
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  app.addHook('onClose', () => dispatcher.destroy());

  // A body is kept whole, so that it can be sent again to the folder's next holder.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  async function send(
    { url: path, method, headers, body }: FastifyRequest,
    signal: AbortSignal,
  ): Promise<Dispatcher.ResponseData> {
    for (;;) {
      const address = await line.address();
      try {
        return await request(`${address.url}${path}`, {
          dispatcher,
          method,
          headers: {
            authorization: address.token && `Bearer ${address.token}`,
            'content-type': headers['content-type'],
            'last-event-id': headers['last-event-id'],
          },
          body: Buffer.isBuffer(body) ? body : undefined,
          signal,
        });
      } catch (error) {
        if (signal.aborted || !line.mayRetry(address)) {
          const why = codeOf(error) ?? messageOf(error);
          throw new UnavailableError(`the API at ${address.url} does not answer (${why})`);
        }
        await setTimeout(RETRY_MS);
      }
    }
  }

  app.route({
    method: ['GET', 'POST', 'DELETE'],
    url: '/v1/*',
    bodyLimit: MAX_SUBMISSION_BYTES,

    async handler(asked, reply) {
      const gone = new AbortController();
      reply.raw.once('close', () => gone.abort());

      const { statusCode, headers, body } = await send(asked, gone.signal);
      return reply
        .code(statusCode)
        .headers({
          'content-type': headers['content-type'] ?? 'application/json',
          'content-security-policy': POLICY,
          'cache-control': 'no-store',
        })
        .send(body);
    },
  });
}
