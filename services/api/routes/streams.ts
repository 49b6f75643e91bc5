import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import type { FastifyInstance } from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { InputError, messageOf, UnavailableError } from '../../../core/input/errors.js';
import { storedName } from '../../../core/score/score.js';
import { sweepName } from '../../../core/sweep/file.js';
import { statusSchema } from '../../../core/views/status.js';
import { importArchive } from '../../../engine/archive/import.js';
import { archiveOf } from '../../../engine/archive/write.js';
import { sweepNamed } from '../../../engine/context.js';
import { eventTypesFor } from '../../../engine/results/events.js';
import { statusOf } from '../../../engine/sweeps/status.js';
import { checkCursor, eventStream } from '../event-stream.js';
import type { ApiParts } from '../operation.js';
import { eventSelection, position } from '../parameters.js';

const MAX_STREAMS = 256;
/** A client that takes nothing for this long gives up its place; it can go on from its cursor. */
const STALLED_MS = 60_000;
const JSON_LINES = 'application/x-ndjson';
/** A cut tells any client that an archive is not whole, but drops what it has not read yet. */
const LAST_WORD_MS = 2000;

/** The routes that send or take a stream, where an operation has one JSON value each way. */
export function streamRoutes(server: FastifyInstance, { context, runner }: ApiParts): void {
  const app = server.withTypeProvider<ZodTypeProvider>();
  const serverSentEvents = eventStream(context);
  const streams = new Set<() => void>();
  app.addHook('preClose', async () => streams.forEach((cut) => cut()));

  app.get('/v1/sweeps/:sweep/events/stream', {
    schema: {
      summary: 'The events as server-sent events, until an event named "end"',
      params: z.object({ sweep: storedName }),
      querystring: eventSelection,
      headers: z.looseObject({ 'last-event-id': position.optional() }),
    },
    async handler({ params, query, headers }, reply) {
      const sweep = await sweepNamed(context, params.sweep);
      const from = {
        after: headers['last-event-id'] ?? query.after,
        types: eventTypesFor(context, sweep, query.type),
      };
      checkCursor(sweep, from.after);
      if (streams.size >= MAX_STREAMS)
        throw new UnavailableError(`${MAX_STREAMS} streams are open already`);

      const gone = new AbortController();
      const cut = (): void => {
        streams.delete(cut);
        gone.abort();
        reply.raw.destroy();
      };
      streams.add(cut);
      reply.raw.once('close', cut).setTimeout(STALLED_MS, cut);
      if (reply.raw.destroyed) cut();

      return reply
        .headers({
          'content-type': 'text/event-stream',
          'cache-control': 'no-store',
          'x-accel-buffering': 'no',
        })
        .send(Readable.from(serverSentEvents(sweep, from, gone.signal), { objectMode: false }));
    },
  });

  app.get('/v1/sweeps/:sweep/archive', {
    schema: {
      summary: 'A whole sweep, as JSON Lines',
      params: z.object({ sweep: storedName }),
      description: 'A failure midway sends a line `{ error }`, and then cuts the connection.',
      querystring: z.strictObject({}),
    },
    async handler({ params }, reply) {
      const archive = archiveOf(context, await sweepNamed(context, params.sweep));

      async function* lines(): AsyncGenerator<string> {
        try {
          yield* archive;
        } catch (error) {
          yield `${JSON.stringify({ error: messageOf(error) })}\n`;
          await setTimeout(LAST_WORD_MS);
          throw error;
        }
      }
      return reply.type(JSON_LINES).send(Readable.from(lines(), { objectMode: false }));
    },
  });

  app.addContentTypeParser(JSON_LINES, (_request, body, done) => done(null, body));
  app.post('/v1/imports', {
    schema: {
      summary: `Take in an archive, sent as ${JSON_LINES}`,
      querystring: z.strictObject({ name: sweepName.optional() }),
      response: { 200: statusSchema },
    },
    async handler({ body, query }) {
      if (!(body instanceof Readable)) throw new InputError(`send the archive as ${JSON_LINES}`);

      const chunks = body.iterator({ destroyOnReturn: false });
      return statusOf(context, runner, await importArchive(context, chunks, query.name));
    },
  });
}
