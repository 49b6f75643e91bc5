import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { errorSchema, InputError, UnavailableError } from '../../core/input/errors.js';

/**
 * Asks this server's own /v1 with the rights of `request`. That is the API itself on a cluster, and
 * forwards in `murmur ui`. With a body it is a POST.
 */
export async function askApi<T>(
  request: FastifyRequest,
  schema: z.ZodType<T>,
  path: string,
  body?: object,
): Promise<T> {
  const { authorization, host } = request.headers;
  const answer = await request.server.inject({
    method: body ? 'POST' : 'GET',
    url: `/v1/${path}`,
    headers: { ...(host && { host }), ...(authorization && { authorization }) },
    ...(body && { body }),
  });
  const { statusCode } = answer;
  if (statusCode === 200) return schema.parse(answer.json());

  const { error, problems } = errorSchema.parse(answer.json());
  if (statusCode === 400) throw new InputError(problems ?? error);
  throw statusCode > 500
    ? new UnavailableError(error)
    : Object.assign(new Error(error), { statusCode });
}
