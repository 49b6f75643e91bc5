import { readdir, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type { FastifyInstance } from 'fastify';
import { draftRoutes } from './draft-routes.js';
import type { ConfigState } from './follow-config.js';
import { resultRoutes } from './result-routes.js';

/** Where `npm run build` puts the web app, beside this file in dist/. */
const BUILT = new URL('public/', import.meta.url);

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** Figures are `data:` images. With no Trusted Types policy, no string can become markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

const OF_CLUSTER: ConfigState = { file: null, version: '', trouble: null };

/** Adds the web app to a guarded server that answers /v1. */
export async function serveDashboard(
  app: FastifyInstance,
  configState = (): ConfigState => OF_CLUSTER,
): Promise<void> {
  const assets = await readdir(new URL('assets/', BUILT)).catch((cause: unknown) => {
    throw new Error('the dashboard has not been built; run "npm run build"', { cause });
  });

  for (const file of ['index.html', ...assets.map((name) => `assets/${name}`)]) {
    const isPage = file === 'index.html';
    const content = await readFile(new URL(file, BUILT));
    const headers = {
      'content-type': TYPES[extname(file)] ?? 'application/octet-stream',
      'content-security-policy': POLICY,
      'referrer-policy': 'no-referrer',
      // An asset's name holds a hash of its content.
      'cache-control': isPage ? 'no-cache' : 'max-age=31536000, immutable',
    };

    app.get(
      isPage ? '/' : `/${file}`,
      { config: { access: 'public' }, schema: { hide: true } },
      (_request, reply) => reply.headers(headers).send(content),
    );
  }
  app.get('/dashboard/config', { schema: { hide: true } }, async () => configState());
  resultRoutes(app);
  draftRoutes(app);
}
