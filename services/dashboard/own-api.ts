import type { FastifyRequest } from 'fastify';
import { errorFrom } from '../api/errors.js';
import { methodsOf, type Methods } from '../client/methods.js';

/**
 * Asks this server's own /v1 with the rights of `request`. That is the API itself on a cluster, and
 * forwards in `murmur ui`.
 */
export function ownApi(request: FastifyRequest): Methods {
  const { authorization, host } = request.headers;
  const headers = { ...(host && { host }), ...(authorization && { authorization }) };

  return methodsOf(async (url, { method, json }) => {
    const { statusCode, body } = await request.server.inject({ method, url, headers, body: json });
    if (statusCode === 200) return JSON.parse(body);

    const error = errorFrom(statusCode, body);
    // A refused token, say, is no fault of a draft's, and keeps its status.
    const isOther = statusCode > 400 && statusCode < 500;
    throw isOther ? Object.assign(new Error(error.message), { statusCode }) : error;
  });
}
