import type { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { Agent, request, type Dispatcher } from 'undici';
import {
  codeOf,
  errorSchema,
  InputError,
  messageOf,
  NotFoundError,
  UnavailableError,
  type ErrorBody,
} from '../../core/input/errors.js';
import { excerpt } from '../../core/values/text.js';
import { errorClassOf } from '../api/error-status.js';
import type { ApiRequest } from './ask.js';
import type { Address, Line } from './line.js';

interface Options extends ApiRequest {
  /** JSON Lines to send; called again for each try. */
  upload?: () => Readable;
}

export interface Http {
  /** Throws an InputError for the user's faults, and an UnavailableError when it is worth trying later. */
  stream(path: string, options: Options): Promise<Dispatcher.ResponseData['body']>;
  json(path: string, options: Options): Promise<unknown>;
  close(): Promise<void>;
}

/** The error that an answer of the API stands for. */
export function errorFrom(status: number, text: string): Error {
  let answer: ErrorBody = { error: `the API answered ${status}: ${excerpt(text)}` };
  try {
    answer = errorSchema.parse(JSON.parse(text));
  } catch {
    // A proxy's page, shown as it is.
  }

  const name = errorClassOf(status);
  if (name === 'NotFoundError') return new NotFoundError(answer.problems ?? answer.error);
  if (name === 'InputError') return new InputError(answer.problems ?? answer.error);
  return name === 'UnavailableError' ? new UnavailableError(answer.error) : new Error(answer.error);
}

export function createHttp(line: Line): Http {
  // An analysis or a rebuild of a large sweep sends nothing for a long time.
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

  async function exchange<T>(
    { url, token }: Address,
    path: string,
    { method = 'GET', json, upload, signal }: Options,
    read: (body: Dispatcher.ResponseData['body']) => T | Promise<T>,
  ): Promise<T> {
    const type = upload ? 'application/x-ndjson' : 'application/json';
    const body = upload?.() ?? (json === undefined ? undefined : JSON.stringify(json));
    const headers = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': type }),
    };

    let refusal: Error;
    try {
      const response = await request(`${url}/v1${path}`, {
        dispatcher,
        method,
        headers,
        body,
        signal,
      });
      if (response.statusCode < 300) return await read(response.body);
      refusal = errorFrom(response.statusCode, await response.body.text());
    } catch (error) {
      if (signal?.aborted || error instanceof InputError) throw error;
      const why = codeOf(error) ?? messageOf(error);
      refusal = new UnavailableError(
        `the API at ${url} does not answer (${why}); check MURMUR_URL and "murmur serve api"`,
      );
    }
    throw refusal;
  }

  async function send<T>(
    path: string,
    options: Options,
    read: (body: Dispatcher.ResponseData['body']) => T | Promise<T>,
  ): Promise<T> {
    for (;;) {
      const address = await line.address();
      try {
        return await exchange(address, path, options, read);
      } catch (error) {
        if (!(error instanceof UnavailableError) || !line.mayRetry(address)) throw error;
        await setTimeout(100, undefined, { signal: options.signal });
      }
    }
  }

  return {
    stream: (path, options) => send(path, options, (body) => body),
    json: (path, options) => send(path, options, (body) => body.json()),
    async close() {
      await dispatcher.destroy();
      await line.close();
    },
  };
}
