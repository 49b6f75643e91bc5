import type { Readable } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { Agent, request, type Dispatcher } from 'undici';
import { codeOf, InputError, messageOf, UnavailableError } from '../../core/input/errors.js';
import { errorFrom } from '../api/errors.js';
import type { Address, Line } from './line.js';

const RETRY_MS = 100;

interface Options {
  method?: string;
  headers?: Dispatcher.ResponseData['headers'];
  json?: object;
  /** In place of `json`; called again for each try. */
  body?(): Readable | Buffer | undefined;
  signal?: AbortSignal | undefined;
}

export interface Http {
  /** Throws an InputError for the user's faults, and an UnavailableError when it is worth trying later. */
  json(path: string, options: Options): Promise<unknown>;
  stream(path: string, options: Options): Promise<Dispatcher.ResponseData['body']>;
  /** The answer as it came, a refusal too. */
  raw(path: string, options: Options): Promise<Dispatcher.ResponseData>;
  close(): Promise<void>;
}

/** Gives a refusal as its error, which must not be taken for a broken line. */
type Read<T> = (response: Dispatcher.ResponseData) => Promise<T | Error>;

function unlessRefused<T>(
  read: (body: Dispatcher.ResponseData['body']) => T | Promise<T>,
): Read<T> {
  return async ({ statusCode, body }) =>
    statusCode < 300 ? read(body) : errorFrom(statusCode, await body.text());
}

/** `cure` ends the message that the API does not answer. */
export function createHttp(line: Line, cure = ''): Http {
  // An analysis or a rebuild of a large sweep sends nothing for a long time.
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

  async function exchange<T>(
    { url, token }: Address,
    path: string,
    options: Options,
    read: Read<T>,
  ) {
    const { method = 'GET', json, signal } = options;
    const body = json ? JSON.stringify(json) : options.body?.();
    const headers = {
      ...options.headers,
      ...(token && { authorization: `Bearer ${token}` }),
      ...(json && { 'content-type': 'application/json' }),
    };

    try {
      return await read(await request(url + path, { dispatcher, method, headers, body, signal }));
    } catch (error) {
      if (signal?.aborted || error instanceof InputError) throw error;
      const why = codeOf(error) ?? messageOf(error);
      return new UnavailableError(`the API at ${url} does not answer (${why})${cure}`);
    }
  }

  async function send<T>(path: string, options: Options, read: Read<T>): Promise<T> {
    for (;;) {
      const address = await line.address();
      const outcome = await exchange(address, path, options, read);
      if (!(outcome instanceof Error)) return outcome;

      if (!(outcome instanceof UnavailableError) || !line.mayRetry(address)) throw outcome;
      await setTimeout(RETRY_MS, undefined, { signal: options.signal });
    }
  }

  const readJson = unlessRefused((body) => body.json());
  const readStream = unlessRefused((body) => body);
  return {
    json: (path, options) => send(path, options, readJson),
    stream: (path, options) => send(path, options, readStream),
    raw: (path, options) => send(path, options, async (response) => response),
    close: () => dispatcher.destroy(),
  };
}
