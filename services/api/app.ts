import swagger from '@fastify/swagger';
import { fastify, type FastifyInstance } from 'fastify';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import type { ZodType } from 'zod';
import { InputError } from '../../core/input/errors.js';
import { parseInput } from '../../core/input/parse-input.js';
import { jsonExcess } from '../../core/values/json-size.js';
import { VERSION } from '../../core/version.js';
import { guard } from './access.js';
import { answerErrors } from './errors.js';
import type { ApiParts } from './operation.js';
import { operationRoutes } from './routes/operations.js';
import { streamRoutes } from './routes/streams.js';

/** The API of both modes. */
export async function createApi(parts: ApiParts): Promise<FastifyInstance> {
  const app = fastify({
    bodyLimit: 64 * 1024,
    forceCloseConnections: 'idle',
    routerOptions: { maxParamLength: 200 },
  });

  app.setValidatorCompiler<ZodType>(({ schema }) => (data) => {
    try {
      return { value: parseInput(schema, data ?? {}) };
    } catch (error) {
      if (error instanceof InputError) return { error };
      throw error;
    }
  });
  // The schemas of responses are for the document and the type checker.
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));

  const parseJson = app.getDefaultJsonParser('error', 'error');
  app.addContentTypeParser<string>(
    'application/json',
    { parseAs: 'string' },
    (request, body, done) => {
      const excess = jsonExcess(body);
      return excess
        ? done(new InputError(`the request has ${excess}`))
        : parseJson(request, body, done);
    },
  );

  // Closing ends only the connections that are idle then. One that is still being answered would be
  // kept alive for 72 seconds afterwards, and an embedded folder stay locked for as long.
  app.addHook('preClose', async () => {
    const closing = setInterval(() => app.server.closeIdleConnections(), 20).unref();
    app.server.once('close', () => clearInterval(closing));
  });

  guard(app, parts.tokens);
  answerErrors(app, parts.context.log);

  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Murmur',
        version: VERSION,
        description: 'An error is `{ error, problems? }`.',
      },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: jsonSchemaTransform,
  });
  app.get('/openapi.json', { schema: { hide: true } }, async () => app.swagger());

  operationRoutes(app, parts);
  // In a scope of its own, so that no other route takes JSON Lines.
  await app.register(async (scope) => streamRoutes(scope, parts));
  return app;
}
