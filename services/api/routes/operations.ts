import type { FastifyInstance } from 'fastify';
import { sweepNamed } from '../../../engine/context.js';
import { statusOf } from '../../../engine/sweeps/status.js';
import { roleOf } from '../access.js';
import { createAnalyser } from '../analyser.js';
import { routeOf, type ApiParts, type Operation, type Scope } from '../operation.js';
import { operations } from '../operations.js';
import { pathSchema } from '../parameters.js';

export function operationRoutes(app: FastifyInstance, api: ApiParts): void {
  const { context, runner, tokens } = api;
  const analyser = createAnalyser(context);

  for (const operation of Object.values<Operation>(operations)) {
    const { summary, access, bodyLimit, input, output } = operation;
    const { method, path, parts } = routeOf(operation);

    app.route<{ Params: Scope['path'] }>({
      method,
      url: path,
      bodyLimit,
      config: { access },
      schema: {
        summary,
        ...(parts.length > 0 && { params: pathSchema(parts) }),
        ...(input && { [method === 'POST' ? 'body' : 'querystring']: input }),
        response: { 200: output },
      },
      handler(request) {
        const scope: Scope = {
          ...api,
          ...analyser,
          role: roleOf(request, tokens) ?? 'reader',
          path: request.params,
          sweep: () => sweepNamed(context, request.params.sweep),
          status: async (sweep) => statusOf(context, runner, sweep ?? (await scope.sweep())),
        };
        return operation.run(scope, method === 'POST' ? request.body : request.query);
      },
    });
  }
}
