import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { InputError, messageOf } from '../../../core/input/errors.js';
import { sweepName } from '../../../core/sweep/file.js';
import { statusSchema } from '../../../core/views/status.js';
import { importArchive } from '../../../engine/archive/import.js';
import { archiveOf } from '../../../engine/archive/write.js';
import { sweepNamed } from '../../../engine/context.js';
import { statusOf } from '../../../engine/sweeps/status.js';
import { pathParts } from '../parameters.js';
import type { ApiParts, Routes } from '../parts.js';

const JSON_LINES = 'application/x-ndjson';
/** A cut tells any client that an archive is not whole, but drops what it has not read yet. */
const LAST_WORD_MS = 2000;

export function archiveRoutes(app: Routes, { context, runner }: ApiParts): void {
  app.get('/sweeps/:sweep/archive', {
    schema: {
      summary: 'A whole sweep, as JSON Lines',
      params: z.object({ sweep: pathParts.sweep }),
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
  app.post('/imports', {
    schema: {
      summary: `Take in an archive, sent as ${JSON_LINES}`,
      querystring: z.strictObject({ name: sweepName.optional() }),
      response: { 200: statusSchema },
    },
    async handler({ body, query }) {
      if (!(body instanceof Readable)) throw new InputError(`send the archive as ${JSON_LINES}`);

      const sweep = await importArchive(
        context,
        body.iterator({ destroyOnReturn: false }),
        query.name,
      );
      return statusOf(context, runner, sweep);
    },
  });
}
