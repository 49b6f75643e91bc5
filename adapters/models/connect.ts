import type { Reply } from '../../core/calls/call.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { UNNAMED } from '../../core/calls/served.js';
import { ABANDONED } from '../../core/replies/ending.js';
import { anthropicServer } from './anthropic.js';
import { asSent } from './as-sent.js';
import { embedInParts } from './embed-in-parts.js';
import { blamingCap, ModelFault } from './fault.js';
import { ollamaServer } from './ollama.js';
import { openaiServer } from './openai.js';
import { responsesServer } from './responses.js';
import type { ModelServer } from './server.js';
import { createTransport } from './transport.js';

export interface EndpointConnection {
  /** Throws a ModelFault when the endpoint's key is not set. */
  server(url: string): ModelServer;
  close(): Promise<void>;
}

const SERVERS = {
  openai: openaiServer,
  responses: responsesServer,
  anthropic: anthropicServer,
  ollama: ollamaServer,
};

/** Generations that a server reports as errors, by the fault's code, and how they ended. */
const ENDINGS = new Map([
  ['output_limit', 'length'],
  ['generation_failed', ABANDONED],
]);

/** What the model did is its reply, however the server reports it. The same seed would only do it again. */
function replyOrThrow(error: unknown, cap: number): Reply {
  if (!(error instanceof ModelFault)) throw error;

  const finish = ENDINGS.get(error.reason.code);
  if (!finish) throw blamingCap(error, cap);

  const output_tokens = finish === 'length' ? cap : null;
  return { text: '', finish, input_tokens: null, output_tokens, served: UNNAMED };
}

/** One `Name: value` a line. */
function headersIn(lines: string): Record<string, string> {
  const pairs = [...lines.matchAll(/^\s*([\w-]+)\s*:(.*)$/gm)];
  return Object.fromEntries(
    pairs.map(([, name = '', value = '']) => [name.toLowerCase(), value.trim()]),
  );
}

export function connectEndpoint(
  config: EndpointConfig,
  env: NodeJS.ProcessEnv,
): EndpointConnection {
  const key = (config.key_env && env[config.key_env]?.trim()) || undefined;
  const own = headersIn((config.headers_env && env[config.headers_env]) || '');
  const credentials = Object.entries(own)
    .filter(([name]) => /auth|key|token|secret/.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) /i, ''));

  const transport = createTransport({
    timeoutSeconds: config.timeout_seconds,
    headers: {
      ...(key && { authorization: `Bearer ${key}` }),
      // Gateways to Anthropic's API may read only its older header.
      ...(key && config.api === 'anthropic' && { 'x-api-key': key }),
      ...own,
    },
    secrets: [key ?? '', ...credentials].filter(Boolean),
    keyVariable: config.key_env ?? (credentials.length > 0 ? config.headers_env : undefined),
    caFile: config.ca_file,
    env,
  });
  const servers = new Map<string, ModelServer>();

  function connect(url: string): ModelServer {
    const server = SERVERS[config.api](url, config, transport);
    return {
      ...server,
      embed: (model, request, seed, signal) => embedInParts(server, model, request, seed, signal),
      chat: (model, request, seed, signal, terms) =>
        server
          .chat(model, asSent(request, terms), seed, signal, terms)
          .catch((error: unknown) => replyOrThrow(error, request.max_tokens)),
    };
  }

  return {
    close: transport.close,

    server(url) {
      if (config.key_env && !/^[\x21-\x7e]+$/.test(key ?? '')) {
        throw new ModelFault('lasting', {
          code: 'bad_key',
          cause: `${config.key_env} ${key ? 'holds characters that no key has' : 'is not set'}`,
          cure: `Set ${config.key_env} where Murmur runs (on a cluster: the API and the workers).`,
        });
      }

      const server = servers.get(url) ?? connect(url);
      servers.set(url, server);
      return server;
    },
  };
}
