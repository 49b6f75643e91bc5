import { scoreRequestSchema } from '../../../core/score/score.js';
import { planOptionsSchema, planSchema } from '../../../core/views/plan.js';
import { statusSchema } from '../../../core/views/status.js';
import { sweepNamed } from '../../../engine/context.js';
import { checkScore } from '../../../engine/scores/define.js';
import { planChecked } from '../../../engine/sweeps/plan.js';
import { statusOf } from '../../../engine/sweeps/status.js';
import { submitChecked } from '../../../engine/sweeps/submit.js';
import { sweepParams as params, type ApiParts, type Routes } from '../parts.js';

const bodyLimit = 2 ** 18;

export function scoreRoutes(app: Routes, { context, runner }: ApiParts): void {
  app.post('/sweeps/:sweep/scores/plan', {
    bodyLimit,
    config: { access: 'read' },
    schema: {
      summary: 'Check a score and count its work',
      params,
      body: scoreRequestSchema.extend(planOptionsSchema.shape),
      response: { 200: planSchema },
    },
    async handler({ params, body: { prompts, ...request } }) {
      const checked = await checkScore(context, await sweepNamed(context, params.sweep), request);
      return { ...(await planChecked(context, checked, { prompts })), first_item: null };
    },
  });

  app.post('/sweeps/:sweep/scores', {
    bodyLimit,
    schema: {
      summary: 'Start, extend or resume a score of the finished episodes, as the sweep SWEEP.NAME',
      params,
      body: scoreRequestSchema,
      response: { 200: statusSchema },
    },
    async handler({ params, body }) {
      const checked = await checkScore(context, await sweepNamed(context, params.sweep), body);
      return statusOf(context, runner, await submitChecked(context, runner, checked));
    },
  });
}
