import type { FastifyRequest } from 'fastify';
import { UnavailableError } from '../../core/input/errors.js';
import { STATUS } from '../api/error-status.js';
import { askThrough, type Ask } from '../client/ask.js';
import { errorFrom } from '../client/http.js';

/**
 * Asks this server's own /v1 with the rights of `request`. That is the API itself on a cluster, and
 * forwards in `murmur ui`.
 */
export function ownApi(request: FastifyRequest): Ask {
  const { authorization, host } = request.headers;
  const headers = { ...(host && { host }), ...(authorization && { authorization }) };

  return askThrough(async (path, { method, json }) => {
    const answer = await request.server.inject({ method, url: `/v1${path}`, headers, body: json });
    const { statusCode } = answer;
    if (statusCode === 200) return answer.json();

    const error = errorFrom(statusCode, answer.body);
    if (statusCode === STATUS.InputError || error instanceof UnavailableError) throw error;
    // A refused token, say, is no fault of a draft's, and keeps its status.
    throw Object.assign(new Error(error.message), { statusCode });
  });
}
