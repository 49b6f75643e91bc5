import { readFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { EnvHttpProxyAgent, type Dispatcher } from 'undici';
import { z } from 'zod';
import { codeOf, messageOf } from '../../core/input/errors.js';
import { excerpt } from '../../core/values/text.js';
import { faultOf, ModelFault, passing, statusIn, unreachable } from './fault.js';
import { looksSecret, redactor } from './redact.js';

const MAX_BODY_BYTES = 8 * 2 ** 20;

/** A proxy cannot reach this machine's own servers, whatever NO_PROXY leaves out. */
const PLAIN_LOOPBACK = /^http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:|$)/;

/** Gateways answer 200 before they know how the call went, and put a failure in the body. */
const error = z.unknown().optional();
const failures = z.object({ error, choices: z.array(z.object({ error })).catch([]) });

interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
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
  /** Posts this JSON, or else gets. Gives a whole, successful JSON body, or throws a ModelFault. */
  request(url: URL, body?: string, signal?: AbortSignal): Promise<unknown>;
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

/** HTTP to model servers, with a deadline and a size limit. */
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
  function exchange(url: URL, body?: string, signal?: AbortSignal): Promise<HttpReply> {
    const { origin, host, pathname: path } = url;
    let deadline: NodeJS.Timeout | undefined;
    let onAbort = (): void => {};

    return new Promise<HttpReply>((resolve, reject) => {
      const chunks: Buffer[] = [];
      let [status, headers, size] = [0, {}, 0];
      let started: Dispatcher.DispatchController | undefined;
      let late: ModelFault | undefined;

      function cutOff(why: string): void {
        late = passing('timeout', `${host} gave no reply ${why}`);
        reject(late);
        started?.abort(late);
      }
      onAbort = () => cutOff('before the call was given up');
      if (signal?.aborted) return onAbort();

      signal?.addEventListener('abort', onAbort);
      deadline = setTimeout(() => cutOff(`within ${timeoutSeconds} s`), timeoutSeconds * 1000);

      const agent = PLAIN_LOOPBACK.test(origin) ? direct : (proxied ??= agentFor(env, caFile));
      agent.dispatch(
        { origin, path, method: body ? 'POST' : 'GET', headers: sent, body: body ?? null },
        {
          onRequestStart(request) {
            started = request;
            if (late) request.abort(late);
          },
          onResponseStart: (_, ...head) => void ([status, headers] = head),
          onResponseData(request, chunk) {
            chunks.push(chunk);
            size += chunk.length;
            if (size > MAX_BODY_BYTES)
              request.abort(passing('oversized_reply', `${host} sent more than 8 MiB`));
          },
          onResponseEnd: () => resolve({ status, headers, text: Buffer.concat(chunks).toString() }),
          onResponseError: (_, error) => reject(error),
        },
      );
    }).finally(() => {
      clearTimeout(deadline);
      signal?.removeEventListener('abort', onAbort);
    });
  }

  return {
    close: async () => void (await Promise.all([direct.destroy(), proxied?.destroy()])),

    async request(url, body, signal) {
      const { status, headers, text } = await exchange(url, body, signal).catch(
        (error: unknown) => {
          if (error instanceof ModelFault) throw error;
          throw unreachable(url.host, codeOf(error), fromMessage(messageOf(error)));
        },
      );

      const fault = (code: number, message: string): ModelFault =>
        faultOf(url.host, code, headers, fromMessage(message), options.keyVariable);
      if (status >= 300) throw fault(status, text);

      const content = parsed(url.host, text);
      const { error, choices = [] } = failures.safeParse(content).data ?? {};
      const failure = error || choices[0]?.error;
      if (failure) throw fault(statusIn(failure), JSON.stringify(failure));
      return content;
    },
  };
}
