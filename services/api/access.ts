import { hash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance, FastifyRequest } from 'fastify';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** By default a GET is a `read` and anything else a `write`. A `public` route holds no data. */
    access?: 'public' | 'read' | 'write';
  }
}

export interface Tokens {
  /** Only `murmur ui --no-token` has none. It answers anybody on loopback. */
  operator?: string | undefined;
  /** What a tab of `murmur ui` sends in place of the operator's token. */
  pass?: string;
  reader?: string | undefined;
}

function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);
}

export function roleOf({ headers }: FastifyRequest, tokens: Tokens): 'operator' | 'reader' | null {
  if (!tokens.operator) return 'operator';

  const given = hash(
    'sha256',
    /^bearer +(.*)$/i.exec(headers.authorization ?? '')?.[1] ?? '',
    'buffer',
  );
  const is = (token: string | undefined): boolean =>
    !!token && timingSafeEqual(given, hash('sha256', token, 'buffer'));

  if (is(tokens.operator) || is(tokens.pass)) return 'operator';
  return is(tokens.reader) ? 'reader' : null;
}

/** Without a token, a page elsewhere could post here, or read through a name that it points at loopback. */
function isFromElsewhere({ headers, hostname }: FastifyRequest): boolean {
  const site = headers['sec-fetch-site'] ?? 'none';
  const origin = headers.origin ?? `http://${headers.host}`;
  return (
    !isLoopback(hostname) ||
    origin !== `http://${headers.host}` ||
    (site !== 'none' && site !== 'same-origin')
  );
}

export function accessOf({ method, routeOptions }: FastifyRequest): 'public' | 'read' | 'write' {
  return routeOptions.config.access ?? (method === 'GET' || method === 'HEAD' ? 'read' : 'write');
}

function refusalOf(
  request: FastifyRequest,
  tokens: Tokens,
  cure: string,
): [number, string] | undefined {
  const access = accessOf(request);
  if (access === 'public') return undefined;

  if (!tokens.operator && isFromElsewhere(request)) {
    return [403, 'without a token, this API answers only its own pages, under a loopback name'];
  }

  const role = roleOf(request, tokens);
  if (!role) return [401, `this API needs a valid token; ${cure}`];
  return access === 'write' && role === 'reader' ? [403, 'this token is read-only'] : undefined;
}

/** Checks every request before its body is read. */
export function guard(app: FastifyInstance, tokens: Tokens, cure = 'set MURMUR_TOKEN'): void {
  app.addHook('onRequest', async (request, reply) => {
    reply.header('x-content-type-options', 'nosniff');

    const refusal = refusalOf(request, tokens, cure);
    if (refusal) return reply.code(refusal[0]).send({ error: refusal[1] });
  });
}
