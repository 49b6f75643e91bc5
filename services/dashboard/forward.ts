import type { FastifyInstance } from 'fastify';
import { UnavailableError } from '../../core/input/errors.js';
import { MAX_SUBMISSION_BYTES } from '../../core/sweep/file.js';
import { createHttp } from '../client/http.js';
import type { Line } from '../client/line.js';

/** Whatever /v1 answers, a browser that opens it must run nothing under this origin. */
const POLICY = "default-src 'none'; sandbox";

/** Answers /v1 from the API at the end of `line`, with that line's token. */
export function forward(app: FastifyInstance, line: Line): void {
  const http = createHttp(line);
  app.addHook('onClose', () => http.close());

  // A body is kept whole, so that it can be sent again to the folder's next holder.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  app.route<{ Body: Buffer | undefined }>({
    method: ['GET', 'POST', 'DELETE'],
    url: '/v1/*',
    bodyLimit: MAX_SUBMISSION_BYTES,

    async handler({ url, method, headers, body }, reply) {
      const gone = new AbortController();
      reply.raw.once('close', () => gone.abort());

      const passed = {
        'content-type': headers['content-type'],
        'last-event-id': headers['last-event-id'],
      };
      const answer = await http
        .raw(url, { method, headers: passed, body: () => body, signal: gone.signal })
        .catch((error: unknown) => {
          // That is no failure to log.
          throw gone.signal.aborted ? new UnavailableError('the browser has left') : error;
        });

      return reply
        .code(answer.statusCode)
        .headers({
          'content-type': answer.headers['content-type'] ?? 'application/json',
          'content-security-policy': POLICY,
          'cache-control': 'no-store',
        })
        .send(answer.body);
    },
  });
}
