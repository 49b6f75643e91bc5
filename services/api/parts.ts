import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { Check } from '../../core/views/checks.js';
import type { Context, Runner } from '../../engine/context.js';
import type { Tokens } from './access.js';

export interface ApiParts {
  context: Context;
  runner: Runner;
  tokens: Tokens;
  /** Built-in endpoints that nobody configured. */
  unset: string[];
  checkServices(): Promise<Check[]>;
}

export type Routes = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;
