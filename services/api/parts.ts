import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';
import { storedName } from '../../core/score/score.js';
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

/** Ids and cursors that Murmur handed out. */
export const token = z.string().regex(/^[\w-]{1,4000}$/, 'is not one that Murmur gave');
export const sweepParams = z.object({ sweep: storedName });
export const episodeParams = sweepParams.extend({ episode: token });

export function pageSize(usual: number, most: number): z.ZodType<number> {
  return z.coerce.number().int().min(1).max(most).default(usual);
}
