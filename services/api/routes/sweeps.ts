import { setTimeout } from 'node:timers/promises';
import { z } from 'zod';
import { childrenOf, listSweeps } from '../../../adapters/postgres/sweeps.js';
import { storedName } from '../../../core/score/score.js';
import { limitsSchema, MAX_SUBMISSION_BYTES, submissionSchema } from '../../../core/sweep/file.js';
import { planOptionsSchema, planSchema } from '../../../core/views/plan.js';
import { statusPageSchema, statusSchema, type Status } from '../../../core/views/status.js';
import { sweepNamed } from '../../../engine/context.js';
import { episodeNamed } from '../../../engine/results/episodes.js';
import {
  abandonEpisode,
  BY_OPERATOR,
  pauseSweep,
  removeSweep,
} from '../../../engine/sweeps/control.js';
import { planWithLog } from '../../../engine/sweeps/plan.js';
import { statusOf } from '../../../engine/sweeps/status.js';
import { resumeSweep, submitSweep } from '../../../engine/sweeps/submit.js';
import {
  episodeParams,
  pageSize,
  sweepParams as params,
  type ApiParts,
  type Routes,
} from '../parts.js';

export function sweepRoutes(app: Routes, { context, runner }: ApiParts): void {
  const status = async (name: string): Promise<Status> =>
    statusOf(context, runner, await sweepNamed(context, name));
  const response = { 200: statusSchema };

  app.post('/plans', {
    bodyLimit: MAX_SUBMISSION_BYTES,
    config: { access: 'read' },
    schema: {
      summary: 'Check a sweep file and count its work',
      body: submissionSchema.extend(planOptionsSchema.shape),
      response: { 200: planSchema },
    },
    handler: async ({ body }) => planWithLog(context, body),
  });

  app.post('/sweeps', {
    bodyLimit: MAX_SUBMISSION_BYTES,
    schema: {
      summary: 'Start, extend or resume the sweep of a file',
      body: submissionSchema,
      response,
    },
    handler: async ({ body }) =>
      statusOf(context, runner, await submitSweep(context, runner, body)),
  });

  app.get('/sweeps', {
    schema: {
      summary: 'List sweeps by name',
      querystring: z.strictObject({
        after: storedName.optional(),
        limit: pageSize(100, 500),
        parent: storedName.optional().describe('Only the forks and scores of this sweep.'),
      }),
      response: { 200: statusPageSchema },
    },
    async handler({ query: { after = '', limit, parent } }) {
      const all = await (parent ? childrenOf(context.db, parent) : listSweeps(context.db));
      const rest = all.filter(({ name }) => name > after);
      const sweeps = await Promise.all(
        rest.slice(0, limit).map((sweep) => statusOf(context, runner, sweep)),
      );
      return { sweeps, next: rest.length > limit ? (sweeps.at(-1)?.name ?? null) : null };
    },
  });

  app.get('/sweeps/:sweep', {
    schema: { summary: "A sweep's progress, spend and failures", params, response },
    handler: ({ params }) => status(params.sweep),
  });

  app.post('/sweeps/:sweep/pause', {
    schema: { summary: 'Pause a sweep; calls in flight finish and are stored', params, response },
    async handler({ params }) {
      await pauseSweep(context, await sweepNamed(context, params.sweep), BY_OPERATOR);
      // Once this answers, every worker has heard, and no further call goes out.
      await setTimeout(context.timing.fresh);
      return status(params.sweep);
    },
  });

  app.post('/sweeps/:sweep/resume', {
    schema: {
      summary: 'Resume a sweep and retry its failed episodes',
      params,
      body: z.strictObject({ limits: limitsSchema.default({}) }),
      response,
    },
    async handler({ params, body }) {
      await resumeSweep(context, runner, await sweepNamed(context, params.sweep), body.limits);
      return status(params.sweep);
    },
  });

  app.post('/sweeps/:sweep/episodes/:episode/abandon', {
    schema: { summary: 'Give up on an episode for good', params: episodeParams, response },
    async handler({ params }) {
      const sweep = await sweepNamed(context, params.sweep);
      await abandonEpisode(context, sweep, await episodeNamed(context, sweep, params.episode));
      return status(params.sweep);
    },
  });

  app.delete('/sweeps/:sweep', {
    schema: {
      summary: 'Delete a sweep with its log and rows',
      params,
      response: { 200: z.object({ removed: z.string() }) },
    },
    async handler({ params }) {
      await removeSweep(context, await sweepNamed(context, params.sweep));
      return { removed: params.sweep };
    },
  });
}
