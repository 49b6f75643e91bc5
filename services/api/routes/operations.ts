import { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { setRelayed } from '../../../adapters/postgres/relayed.js';
import { listSweeps, type SweepRow } from '../../../adapters/postgres/sweeps.js';
import { InputError, messageOf } from '../../../core/input/errors.js';
import { storedName } from '../../../core/score/score.js';
import { sweepName } from '../../../core/sweep/file.js';
import { VERSION } from '../../../core/version.js';
import {
  diagnosisSchema,
  servedModelsSchema,
  sweepNamesSchema,
  verificationSchema,
} from '../../../core/views/checks.js';
import { statusSchema } from '../../../core/views/status.js';
import { importArchive } from '../../../engine/archive/import.js';
import { archiveOf } from '../../../engine/archive/write.js';
import { sweepNamed } from '../../../engine/context.js';
import { scoresOf } from '../../../engine/scores/stored.js';
import { verifyWithScores } from '../../../engine/scores/verify.js';
import { checkEndpoints, servedModels } from '../../../engine/sweeps/doctor.js';
import { statusOf } from '../../../engine/sweeps/status.js';
import { rebuild } from '../../../engine/tables/rebuild.js';
import { roleOf } from '../access.js';
import { sweepParams as params, token, type ApiParts, type Routes } from '../parts.js';

const JSON_LINES = 'application/x-ndjson';
/** A cut tells any client that an archive is not whole, but drops what it has not read yet. */
const LAST_WORD_MS = 2000;

export function operationRoutes(
  app: Routes,
  { context, runner, tokens, unset, checkServices }: ApiParts,
): void {
  const oneOrAll = {
    body: z.strictObject({ sweep: storedName.optional() }),
    response: { 200: sweepNamesSchema },
  };

  async function chosen(name: string | undefined): Promise<SweepRow[]> {
    if (name === undefined) return listSweeps(context.db);

    const sweep = await sweepNamed(context, name);
    return [sweep, ...(await scoresOf(context.db, sweep)).map((score) => score.sweep)];
  }

  app.get('/about', {
    schema: {
      summary: 'The version, and what your token allows',
      response: {
        200: z.object({
          version: z.string(),
          role: z.enum(['operator', 'reader']),
          studies: z.array(z.string()),
        }),
      },
    },
    handler: async (request) => ({
      version: VERSION,
      role: roleOf(request, tokens) ?? 'reader',
      studies: context.studies.filter(({ internal }) => !internal).map(({ name }) => name),
    }),
  });

  app.get('/doctor', {
    schema: {
      summary: 'Check the services and the model servers',
      response: { 200: diagnosisSchema },
    },
    handler: async () => ({
      checks: (await Promise.all([checkServices(), checkEndpoints(context, unset)])).flat(),
    }),
  });

  app.get('/models', {
    schema: {
      summary: 'The models that each endpoint lists',
      response: { 200: servedModelsSchema },
    },
    handler: () => servedModels(context, unset),
  });

  app.get('/sweeps/:sweep/verification', {
    schema: {
      summary: 'Replay the next episodes from stored replies, and compare',
      params,
      querystring: z.strictObject({ after: token.optional() }),
      response: { 200: verificationSchema },
    },
    handler: async ({ params, query }) =>
      verifyWithScores(context, await sweepNamed(context, params.sweep), query.after),
  });

  app.post('/rebuild', {
    schema: { summary: 'Make the tables of one sweep, or of all, again from the log', ...oneOrAll },
    handler: async ({ body }) => ({ sweeps: await rebuild(context, await chosen(body.sweep)) }),
  });

  app.post('/republish', {
    schema: { summary: 'Send the events of one sweep, or of all, to Kafka again', ...oneOrAll },
    async handler({ body }) {
      if (!runner.publishes)
        throw new InputError('embedded mode has no Kafka; set MURMUR_URL to reach a cluster');

      const sweeps = await chosen(body.sweep);
      for (const { id } of sweeps) await setRelayed(context.db, id, 0);
      return { sweeps: sweeps.map(({ name }) => name) };
    },
  });

  app.get('/sweeps/:sweep/archive', {
    schema: {
      summary: 'A whole sweep, as JSON Lines',
      params,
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
