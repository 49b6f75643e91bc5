import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { fastify } from 'fastify';
import type { ErrorBody } from '../../core/input/errors.js';
import { MAX_SUBMISSION_BYTES } from '../../core/sweep/file.js';
import { guard } from '../api/access.js';
import { bodyOf } from '../api/errors.js';
import type { Murmur } from '../client/connect.js';
import { commandsOf, type Command } from './commands.js';

export interface Bridge {
  port: number;
  token: string;
  close(): Promise<void>;
}

/** `kind` is the error's class, which Python has too. */
export function failureOf(error: unknown): ErrorBody & { kind: string } {
  return { ...bodyOf(error), kind: error instanceof Error ? error.name : 'Error' };
}

/** JSON Lines: a `value` for each that the command gives, and then `end` or a failure. */
async function* answer(work: () => ReturnType<Command>): AsyncGenerator<string> {
  try {
    const given = work();
    const values = given instanceof Promise ? [given] : given;
    for await (const value of values) yield `${JSON.stringify({ value })}\n`;
    yield '{"end":true}\n';
  } catch (error) {
    yield `${JSON.stringify(failureOf(error))}\n`;
  }
}

/** Serves `POST /COMMAND` on loopback, to whoever has the token. */
export async function serveCommands(murmur: Murmur): Promise<Bridge> {
  const token = randomUUID();
  const app = fastify({ bodyLimit: MAX_SUBMISSION_BYTES, forceCloseConnections: true });
  guard(app, { operator: token });

  for (const [name, command] of Object.entries(commandsOf(murmur))) {
    app.post(`/${name}`, ({ body }, reply) => {
      const left = new AbortController();
      reply.raw.once('close', () => left.abort());
      return reply.send(Readable.from(answer(() => command(body, left.signal))));
    });
  }

  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  return { port: Number(new URL(url).port), token, close: () => app.close() };
}
