import { Readable } from 'node:stream';
import { z } from 'zod';
import type { SweepRow } from '../../../adapters/postgres/sweeps.js';
import { eventPageSchema } from '../../../core/events/event.js';
import { InputError, UnavailableError } from '../../../core/input/errors.js';
import { sweepNamed } from '../../../engine/context.js';
import { eventsAfter, eventTypesFor } from '../../../engine/results/events.js';
import { eventStream } from '../event-stream.js';
import { pageSize, sweepParams as params, type ApiParts, type Routes } from '../parts.js';

const MAX_STREAMS = 256;
/** A client that takes nothing for this long gives up its place; it can go on from its cursor. */
const STALLED_MS = 60_000;

const position = z.coerce.number().int().min(0);
const selection = z.strictObject({
  after: position.default(0).describe('The `position` of the last event that you have.'),
  type: z.string().default('').describe('Event types, separated by commas; by default all.'),
});

function checkCursor(sweep: SweepRow, after: number): void {
  if (after > sweep.position) {
    throw new InputError(
      `sweep "${sweep.name}" has ${sweep.position} events, so ${after} is no cursor of it`,
    );
  }
}

export function eventRoutes(app: Routes, { context }: ApiParts): void {
  const serverSentEvents = eventStream(context);
  const streams = new Set<() => void>();
  app.addHook('preClose', async () => streams.forEach((cut) => cut()));

  app.get('/sweeps/:sweep/events', {
    schema: {
      summary: 'A page of events, in the order of the log',
      params,
      querystring: selection.extend({ limit: pageSize(1000, 5000) }),
      response: { 200: eventPageSchema },
    },
    async handler({ params, query: { after, limit, type } }) {
      const sweep = await sweepNamed(context, params.sweep);
      checkCursor(sweep, after);
      return eventsAfter(context, sweep, {
        after,
        limit,
        types: eventTypesFor(context, sweep, type),
      });
    },
  });

  app.get('/sweeps/:sweep/events/stream', {
    schema: {
      summary: 'The events as server-sent events, until an event named "end"',
      params,
      querystring: selection,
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
