import { readFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { createParser } from 'eventsource-parser';
import { EnvHttpProxyAgent, type Dispatcher } from 'undici';
import { z } from 'zod';
import { codeOf, messageOf } from '../../core/input/errors.js';
import { excerpt } from '../../core/values/text.js';
import { faultOf, ModelFault, passing, silent, statusIn, unreachable } from './fault.js';
import { looksSecret, redactor } from './redact.js';

/** Mebibytes. A stream wraps each token in some 300 bytes. */
const MOST = { whole: 8, streamed: 32 };

/** The transport has the key, the deadline and the faults, so an SDK is given none of them. */
export const SDK_OPTIONS = {
  apiKey: 'unused',
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: 'off',
} as const;

const UNPACKERS = new Map([
  ['gzip', unzipSync],
  ['deflate', unzipSync],
  ['br', brotliDecompressSync],
]);

/** A proxy cannot reach this machine's own servers, whatever NO_PROXY leaves out. */
const PLAIN_LOOPBACK = /^http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:|$)/;

/** Gateways answer 200 before they know how the call went, and put a failure in the body. */
const error = z.unknown().optional();
const failures = z.object({
  type: z.unknown().optional(),
  error,
  choices: z.array(z.object({ error })).nullish().catch([]),
  response: z.object({ error }).nullish().catch(null),
});

function failureIn(content: unknown): unknown {
  const { type, error, choices, response } = failures.safeParse(content).data ?? {};
  return error || choices?.[0]?.error || response?.error || (type === 'error' && content);
}

const isStream = (headers: IncomingHttpHeaders): boolean =>
  /event-stream|ndjson/.test(headers['content-type'] ?? '');

const mostOf = (headers: IncomingHttpHeaders): number =>
  isStream(headers) ? MOST.streamed : MOST.whole;

/** The JSON texts in a body: its events, its lines, or all of it. */
function piecesOf({ headers, text }: HttpReply): string[] {
  if (!isStream(headers)) return [text];
  if (headers['content-type']?.includes('ndjson')) return text.split('\n').filter(Boolean);

  const events: string[] = [];
  createParser({ onEvent: ({ data }) => events.push(data) }).feed(`${text}\n\n`);
  return events.filter((data) => data && data !== '[DONE]');
}

interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

type Packed = Omit<HttpReply, 'text'> & { bytes: Buffer };

/** Some gateways compress what nobody asked them to. */
function unpacked({ status, headers, bytes }: Packed): HttpReply {
  const unpack = UNPACKERS.get(String(headers['content-encoding']));
  try {
    const plain = unpack?.(bytes, { maxOutputLength: mostOf(headers) * 2 ** 20 }) ?? bytes;
    return { status, headers, text: plain.toString() };
  } catch (error) {
    throw passing('malformed_reply', `the compressed body cannot be read: ${messageOf(error)}`);
  }
}

export interface TransportOptions {
  timeoutSeconds: number;
  headers: Record<string, string>;
  /** Kept out of every message and reply. */
  secrets: string[];
  /** The environment variable that the key came from, which a refusal names. */
  keyVariable?: string | undefined;
  caFile?: string | undefined;
  env: NodeJS.ProcessEnv;
}

export interface Transport {
  /** Posts this JSON, or else gets. Gives a successful JSON body or a stream's list of them, or throws a ModelFault. */
  request(url: URL, body?: string, signal?: AbortSignal): Promise<unknown>;
  /** The same for a request that an SDK makes with this `fetch`. Gives what the SDK made of the answer. */
  through(
    use: (fetch: typeof globalThis.fetch) => Promise<unknown>,
    signal?: AbortSignal,
  ): Promise<unknown>;
  /** A key may show only once a stream's pieces are joined. */
  redacted(value: unknown): unknown;
  /** Cuts off the calls in flight. */
  close(): Promise<void>;
}

function agentFor(env: NodeJS.ProcessEnv, caFile?: string): Dispatcher {
  const tls = caFile === undefined ? undefined : { ca: readFileSync(caFile) };

  return new EnvHttpProxyAgent({
    ...(tls && { connect: tls, requestTls: tls }),
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
    // Proxies commonly tunnel to port 443 alone.
    proxyTunnel: false,
    headersTimeout: 0,
    bodyTimeout: 0,
    connectTimeout: 10_000,
  });
}

/** HTTP to model servers, with a deadline on silence and a size limit. */
export function createTransport(options: TransportOptions): Transport {
  const { timeoutSeconds, secrets, caFile, env } = options;
  const sent = {
    'content-type': 'application/json',
    accept: 'application/json',
    'user-agent': 'murmur',
    ...options.headers,
  };
  const fromMessage = redactor(secrets);
  const fromReply = redactor(secrets.filter(looksSecret));

  // Made at the first call, so that a proxy's mistyped address is a fault of that call.
  const direct = agentFor({});
  let proxied: Dispatcher | undefined;

  function parsed(host: string, text: string): unknown {
    const clean = (_: string, value: unknown): unknown =>
      typeof value === 'string' ? fromReply(value) : value;
    try {
      return JSON.parse(text, fromReply(text) === text ? undefined : clean);
    } catch {
      const start = excerpt(fromMessage(text), 100);
      throw passing('malformed_reply', `${host} sent a body that is not whole JSON: ${start}`);
    }
  }

  /** undici's lowest level, since a stream costs more than the rest of a request. */
  function exchange(url: URL, body?: string, signal?: AbortSignal, more = {}): Promise<Packed> {
    const { origin, host } = url;
    const path = url.pathname + url.search;
    let deadline: NodeJS.Timeout | undefined;
    let onAbort = (): void => {};

    return new Promise<Packed>((resolve, reject) => {
      const chunks: Buffer[] = [];
      let [status, size] = [0, 0];
      let headers: IncomingHttpHeaders = {};
      let started: Dispatcher.DispatchController | undefined;
      let late: ModelFault | undefined;

      function cutOff(fault: ModelFault): void {
        late = fault;
        reject(late);
        started?.abort(late);
      }
      onAbort = () =>
        cutOff(passing('timeout', `${host} gave no reply before the call was given up`));
      if (signal?.aborted) return onAbort();

      signal?.addEventListener('abort', onAbort);
      deadline = setTimeout(() => cutOff(silent(host, timeoutSeconds)), timeoutSeconds * 1000);

      const agent = PLAIN_LOOPBACK.test(origin) ? direct : (proxied ??= agentFor(env, caFile));
      agent.dispatch(
        {
          origin,
          path,
          method: body ? 'POST' : 'GET',
          headers: { ...more, ...sent },
          body: body ?? null,
        },
        {
          onRequestStart(request) {
            started = request;
            if (late) request.abort(late);
          },
          onResponseStart: (_, ...head) => void ([status, headers] = head),
          onResponseData(request, chunk) {
            chunks.push(chunk);
            size += chunk.length;
            deadline?.refresh();
            if (size > mostOf(headers) * 2 ** 20)
              request.abort(
                passing('oversized_reply', `${host} sent more than ${mostOf(headers)} MiB`),
              );
          },
          onResponseEnd: () => resolve({ status, headers, bytes: Buffer.concat(chunks) }),
          onResponseError: (_, error) => reject(error),
        },
      );
    }).finally(() => {
      clearTimeout(deadline);
      signal?.removeEventListener('abort', onAbort);
    });
  }

  async function answerTo(
    ...asked: Parameters<typeof exchange>
  ): Promise<HttpReply & { contents: unknown[] }> {
    const [{ host }] = asked;
    const packed = await exchange(...asked).catch((error: unknown) => {
      if (error instanceof ModelFault) throw error;
      throw unreachable(host, codeOf(error), fromMessage(messageOf(error)));
    });
    const reply = unpacked(packed);

    function fault(status: number, message: string): ModelFault {
      const { location } = reply.headers;
      const headers = { ...reply.headers, location: location && fromMessage(String(location)) };
      return faultOf(host, status, headers, fromMessage(message), options.keyVariable);
    }
    if (reply.status >= 300) throw fault(reply.status, reply.text);

    const contents = piecesOf(reply).map((piece) => parsed(host, piece));
    const failure = contents.map(failureIn).find(Boolean);
    if (failure) throw fault(statusIn(failure), JSON.stringify(failure));
    return { ...reply, contents };
  }

  const redacted = (value: unknown): unknown => parsed('the server', JSON.stringify(value));

  return {
    redacted,
    close: async () => void (await Promise.all([direct.destroy(), proxied?.destroy()])),

    async request(url, body, signal) {
      const { headers, contents } = await answerTo(url, body, signal);
      return isStream(headers) ? contents : contents[0];
    },

    async through(use, signal) {
      // An SDK wraps what its fetch throws, or replaces it.
      let fault: unknown;

      const fetch: typeof globalThis.fetch = async (input, init) => {
        // Its other headers may come from variables that are meant for another server.
        const version = new Headers(init?.headers).get('anthropic-version');
        const more = version ? { 'anthropic-version': version } : {};
        const body = typeof init?.body === 'string' ? init.body : undefined;

        const { headers, text } = await answerTo(new URL(String(input)), body, signal, more).catch(
          (error: unknown) => Promise.reject((fault = error)),
        );
        const type = isStream(headers) ? 'text/event-stream' : 'application/json';
        return new Response(text, { headers: { 'content-type': type } });
      };

      try {
        return redacted(await use(fetch));
      } catch (error) {
        const why = excerpt(fromMessage(messageOf(error)));
        throw fault ?? passing('malformed_reply', `the server's reply is not whole: ${why}`);
      }
    },
  };
}
