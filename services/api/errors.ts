import type { FastifyError, FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import {
  codeOf,
  InputError,
  messageOf,
  NotFoundError,
  UnavailableError,
  type ErrorBody,
} from '../../core/input/errors.js';
import { NEEDS_REBUILD, STATUS } from './error-status.js';

/** Postgres is away or restarting: its connection and shutdown classes, and what sockets say. */
const AWAY = /^(08|57P|53300|E(CONN|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH))/;

/** Values that Postgres cannot hold, by its codes for them. They can come from any text or number of a request. */
const UNSTORABLE: [RegExp, string][] = [
  [/^(22021|22P05|22P02)$/, 'a NUL or half a character; remove it'],
  [/^(22003|2200[789])$/, 'a number or a time that is out of range; correct it'],
  [/^54000$/, 'a name or an id that is too long; shorten it'],
];

function answerTo(error: FastifyError): [number, ErrorBody] {
  const code = codeOf(error) ?? '';
  const message = messageOf(error);

  if (error instanceof InputError) {
    const status = error instanceof NotFoundError ? STATUS.NotFoundError : STATUS.InputError;
    return [status, { error: message, problems: error.problems }];
  }
  if (error instanceof UnavailableError) return [STATUS.UnavailableError, { error: message }];
  if (error.statusCode && error.statusCode < 500) return [error.statusCode, { error: message }];
  if (AWAY.test(code) || /Connection terminated|timeout exceeded|not queryable/.test(message)) {
    return [STATUS.UnavailableError, { error: `Postgres does not answer: ${message}` }];
  }

  const [, unstorable] = UNSTORABLE.find(([codes]) => codes.test(code)) ?? [];
  if (unstorable) return [STATUS.InputError, { error: `what was sent holds ${unstorable}` }];
  if (code === '42P01') return [NEEDS_REBUILD, { error: `${message}; run "murmur rebuild"` }];
  return [STATUS.Error, { error: message }];
}

export function answerErrors(app: FastifyInstance, log: Logger): void {
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const [status, body] = answerTo(error);
    if (status === STATUS.Error)
      log.error({ route: request.routeOptions.url, stack: error.stack }, 'a request failed');

    // What is left of a refused upload would hold up the next request on its connection.
    request.raw.resume();
    return reply.code(status).type('application/json').send(body);
  });

  app.setNotFoundHandler((_request, reply) =>
    reply.code(404).send({ error: 'there is no such route; see /openapi.json' }),
  );
}
