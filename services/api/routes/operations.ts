import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { handlersOf, type Handlers, type Parsed } from '../handlers.js';
import { isInPath, routeOf, type Operation } from '../operation.js';
import { operations, type Operations } from '../operations.js';
import { pathParts } from '../parameters.js';
import type { ApiParts } from '../parts.js';

function addRoute<Name extends keyof Operations>(
  app: FastifyInstance,
  name: Name,
  handle: Handlers[Name],
): void {
  const operation: Operation = operations[name];
  const { summary, access, bodyLimit, input, output } = operation;
  const { method, path } = routeOf(operation);
  const parts = Object.entries(pathParts).filter(([part]) => isInPath(path, part));

  type Checked = Parsed<Operations[Name]>;
  app.route<{ Params: Checked; Querystring: Checked; Body: Checked }>({
    method,
    url: path,
    bodyLimit,
    config: { access },
    schema: {
      summary,
      ...(parts.length > 0 && { params: z.object(Object.fromEntries(parts)) }),
      ...(input && { [method === 'POST' ? 'body' : 'querystring']: input }),
      response: { 200: output },
    },
    handler(request) {
      const given = input && (method === 'POST' ? request.body : request.query);
      return handle({ ...given, ...request.params }, request);
    },
  });
}

function isOperation(name: string): name is keyof Operations {
  return name in operations;
}

export function operationRoutes(app: FastifyInstance, parts: ApiParts): void {
  const handlers = handlersOf(parts);
  for (const name of Object.keys(operations).filter(isOperation))
    addRoute(app, name, handlers[name]);
}
