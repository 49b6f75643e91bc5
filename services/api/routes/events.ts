import { Readable } from 'node:stream';
import { z } from 'zod';
import { UnavailableError } from '../../../core/input/errors.js';
import { sweepNamed } from '../../../engine/context.js';
import { eventTypesFor } from '../../../engine/results/events.js';
import { checkCursor, eventStream } from '../event-stream.js';
import { eventSelection, pathParts, position } from '../parameters.js';
import type { ApiParts, Routes } from '../parts.js';

const MAX_STREAMS = 256;
/** A client that takes nothing for this long gives up its place; it can go on from its cursor. */
const STALLED_MS = 60_000;

export function eventRoutes(app: Routes, { context }: ApiParts): void {
  const serverSentEvents = eventStream(context);
  const streams = new Set<() => void>();
  app.addHook('preClose', async () => streams.forEach((cut) => cut()));

  app.get('/sweeps/:sweep/events/stream', {
    schema: {
      summary: 'The events as server-sent events, until an event named "end"',
      params: z.object({ sweep: pathParts.sweep }),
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
}
