import type { FastifyError, FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import {
  codeOf,
  errorSchema,
  InputError,
  messageOf,
  NotFoundError,
  UnavailableError,
  type ErrorBody,
} from '../../core/input/errors.js';
import { excerpt } from '../../core/values/text.js';
import { isPassing } from './is-passing.js';

/** Postgres is away or restarting: its connection and shutdown classes, and what sockets say. */
const AWAY = /^(08|57P|53300|E(CONN|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH))/;

/** Values that Postgres cannot hold, by its codes for them. They can come from any text or number of a request. */
const UNSTORABLE: [RegExp, string][] = [
  [/^(22021|22P05|22P02)$/, 'a NUL or half a character; remove it'],
  [/^(22003|2200[789])$/, 'a number or a time that is out of range; correct it'],
  [/^54000$/, 'a name or an id that is too long; shorten it'],
];

export function bodyOf(error: unknown): ErrorBody {
  const problems = error instanceof InputError ? error.problems : undefined;
  return { error: messageOf(error), problems };
}

function answerTo(error: FastifyError): [number, ErrorBody] {
  const code = codeOf(error) ?? '';
  const body = bodyOf(error);

  if (error instanceof InputError) return [error instanceof NotFoundError ? 404 : 400, body];
  if (error instanceof UnavailableError) return [503, body];
  if (error.statusCode && error.statusCode < 500) return [error.statusCode, body];
  if (AWAY.test(code) || /Connection terminated|timeout exceeded|not queryable/.test(body.error)) {
    return [503, { error: `Postgres does not answer: ${body.error}` }];
  }

  const [, unstorable] = UNSTORABLE.find(([codes]) => codes.test(code)) ?? [];
  if (unstorable) return [400, { error: `what was sent holds ${unstorable}` }];
  if (code === '42P01') return [409, { error: `${body.error}; run "murmur rebuild"` }];
  return [500, body];
}

/** The way back: the error that an answer stands for. */
export function errorFrom(status: number, text: string): Error {
  let body: ErrorBody = { error: `the API answered ${status}: ${excerpt(text)}` };
  try {
    body = errorSchema.parse(JSON.parse(text));
  } catch {
    // A proxy's page, shown as it is.
  }

  if (status === 404) return new NotFoundError(body.problems ?? body.error);
  if (status < 500 && status !== 409) return new InputError(body.problems ?? body.error);
  return isPassing(status) ? new UnavailableError(body.error) : new Error(body.error);
}

export function answerErrors(app: FastifyInstance, log: Logger): void {
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const [status, body] = answerTo(error);
    if (status === 500)
      log.error({ route: request.routeOptions.url, stack: error.stack }, 'a request failed');

    // What is left of a refused upload would hold up the next request on its connection.
    request.raw.resume();
    return reply.code(status).type('application/json').send(body);
  });

  app.setNotFoundHandler((_request, reply) =>
    reply.code(404).send({ error: 'there is no such route; see /openapi.json' }),
  );
}
