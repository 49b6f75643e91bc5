import { readFileSync } from 'node:fs';
import { EnvHttpProxyAgent, type Dispatcher } from 'undici';
import { z } from 'zod';
import { codeOf, messageOf } from '../../core/errors.js';
import { excerpt } from '../../core/text.js';
import { faultOf, ModelFault, passing, statusIn, unreachable } from './fault.js';
import { looksSecret, redactor } from './redact.js';

const MAX_BODY_BYTES = 8 * 2 ** 20;

/** A proxy cannot reach this machine's own servers, whatever NO_PROXY leaves out. */
const PLAIN_LOOPBACK = /^http:\/\/(localhost|127(\.\d+){3}|\[::1\])(:|$)/;

/** Gateways answer 200 before they know how the call went, and put a failure in the body. */
const error = z.unknown().optional();
const failures = z.object({ error, choices: z.array(z.object({ error })).catch([]) });

/** A response that has already been read, without the cost of web streams. */
class WholeResponse extends Response {
  constructor(private readonly content: unknown) {
    super(null, { headers: { 'content-type': 'application/json' } });
  }

  override readonly json = async (): Promise<unknown> => this.content;
}

export interface TransportOptions {
  timeoutSeconds: number;
  /** The only ones that are sent: the OpenAI library adds the environment's to every server's. */
  headers: Record<string, string>;
  /** Kept out of every message and reply. */
  secrets: string[];
  /** The environment variable that the key came from, which a refusal names. */
  keyVariable?: string | undefined;
  caFile?: string | undefined;
  env: NodeJS.ProcessEnv;
}

export interface Transport {
  /** Resolves only with a whole, successful JSON body. Everything else throws a ModelFault. */
  fetch: typeof fetch;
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

/** The HTTP under both client libraries, which have no deadline or size limit that can be relied on. */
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

  async function exchange(url: URL, init: RequestInit, signal: AbortSignal): Promise<Response> {
    const agent = PLAIN_LOOPBACK.test(url.origin) ? direct : (proxied ??= agentFor(env, caFile));
    const { statusCode, headers, body } = await agent.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: init.method ?? 'GET',
      headers: sent,
      body: typeof init.body === 'string' ? init.body : null,
      signal,
    });
    const text = await readWhole(url.host, body);

    const fault = (status: number, message: string): ModelFault =>
      faultOf(url.host, status, headers, fromMessage(message), options.keyVariable);
    if (statusCode >= 300) throw fault(statusCode, text);

    const content = parsed(url.host, text);
    const { error, choices = [] } = failures.safeParse(content).data ?? {};
    const failure = error || choices[0]?.error;
    if (failure) throw fault(statusIn(failure), JSON.stringify(failure));

    return new WholeResponse(content);
  }

  return {
    close: async () => void (await Promise.all([direct.destroy(), proxied?.destroy()])),

    async fetch(input, init = {}) {
      const url = new URL(input instanceof Request ? input.url : input);
      const deadline = new AbortController();
      const timer = setTimeout(() => deadline.abort(), timeoutSeconds * 1000);

      try {
        return await exchange(url, init, deadline.signal);
      } catch (error) {
        if (error instanceof ModelFault) throw error;
        if (deadline.signal.aborted) {
          throw passing('timeout', `${url.host} gave no reply within ${timeoutSeconds} s`);
        }
        throw unreachable(url.host, codeOf(error), fromMessage(messageOf(error)));
      } finally {
        clearTimeout(timer);
      }
    },
  };
}

async function readWhole(host: string, body: Dispatcher.ResponseData['body']): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;

  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw passing('oversized_reply', `${host} sent more than 8 MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString('utf8');
}
