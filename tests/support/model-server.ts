import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

/** A chat or embedding request, the same whichever API it came by. */
export interface Asked {
  api: 'openai' | 'ollama';
  model: string;
  messages: { role: 'system' | 'user' | 'assistant' | 'tool'; content: string }[];
  tools?: { name: string; parameters: Asked['schema'] }[];
  texts?: string[];
  seed?: number;
  schema?: { properties: Record<string, Field> };
  /** The same for a request that is made again. */
  key: string;
  url: string;
  body: Record<string, unknown>;
  headers: IncomingMessage['headers'];
}

interface Field {
  type: string;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
}

/** Any of these may be replaced while the server runs. */
export interface Script {
  models: string[];
  chat(asked: Asked): string;
  /** The tools that it calls in place of an answer. Arguments that are text are sent as they are. */
  calls(asked: Asked): { name: string; arguments: unknown }[];
  embed(text: string): number[];
  /** Milliseconds, or something to wait for. */
  delay(asked: Asked): number | Promise<unknown>;
  /** Returns true when it has taken over the response. */
  fault(asked: Asked, response: ServerResponse): boolean | undefined;
  /** Ollama's digest, and the name that OpenAI's API answers under. */
  served(model: string): string;
  /** What OpenAI's API reports in place of its rough counts. */
  usage?(asked: Asked, reply: string): object;
  /** Whether to keep every request in `asked`. */
  remember: boolean;
}

function draw(...labels: unknown[]) {
  return hash('sha256', JSON.stringify(labels), 'buffer').readUInt32BE(0);
}

/** A valid reply to any study's question, which depends on `basis` alone. */
export function validReply({ schema }: Pick<Asked, 'schema'>, basis: unknown) {
  if (!schema) return `I see it as in view ${draw(basis) % 1000}, and hold to that.`;

  const fields = Object.entries(schema.properties).map(([name, field]) => {
    const number = draw(basis, name);
    const { minimum = 0, maximum = 9 } = field;

    if (field.enum) return [name, field.enum[number % field.enum.length]];
    if (field.type === 'integer') return [name, minimum + (number % (maximum - minimum + 1))];
    return [name, field.type === 'number' ? (number % 101) / 100 : `For reason ${number % 1000}.`];
  });
  return JSON.stringify(Object.fromEntries(fields));
}

/** A model that never gives one request the same reply twice, as far as its choices allow. */
export function fickle(): Script['chat'] {
  let count = 0;
  return (asked) => validReply(asked, count++) + ' '.repeat(count % 7);
}

const defaults: Script = {
  models: ['small', 'large', 'judge', 'encoder'],
  chat: (asked) => validReply(asked, [asked.model, asked.seed, asked.messages]),
  calls({ tools, messages, seed }) {
    if (!tools || messages.at(-1)?.role === 'tool') return [];
    const { name, parameters: schema } = tools[draw(seed, messages.length) % tools.length];
    return [{ name, arguments: JSON.parse(validReply({ schema }, seed)) }];
  },
  embed: (input) => [4, ...[1, 2, 3].map((axis) => (draw(input, axis) % 200) / 100 - 1)],
  delay: () => 0,
  fault: () => false,
  served: (model) => `${model}-v1`,
  remember: true,
};

/** Answers with server-sent events, `gap` milliseconds apart. */
export function sendEvents(response: ServerResponse, events: object[], gap = 0) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  void (async () => {
    for (const event of events) {
      if (gap > 0) await setTimeout(gap);
      const name = 'type' in event ? `event: ${event.type}\n` : '';
      response.write(`${name}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  })();
  return true;
}

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(body));
  return true;
}

function answerTo(asked: Asked, script: Script) {
  const { api, model, texts, messages } = asked;
  const sent = [...(texts ?? messages.map(({ content }) => content)), JSON.stringify(asked.tools)];
  const input = Math.ceil(sent.join('').length / 4);

  if (texts) {
    const embeddings = texts.map(script.embed);
    if (api === 'ollama') return { embeddings, prompt_eval_count: input };

    const data = embeddings.map((embedding, index) => ({ index, embedding }));
    return { model: script.served(model), data, usage: { prompt_tokens: input } };
  }

  const tool_calls = script.calls(asked).map(({ name, arguments: given }, at) => ({
    id: `id-${draw(asked.seed, at)}`,
    type: 'function',
    function: {
      name,
      arguments: api === 'ollama' || typeof given === 'string' ? given : JSON.stringify(given),
    },
  }));
  const message =
    tool_calls.length > 0
      ? { role: 'assistant', content: '', tool_calls, signature: `signed-${asked.seed}` }
      : { role: 'assistant', content: script.chat(asked) };
  const output = Math.ceil(message.content.length / 4);
  if (api === 'ollama') {
    return {
      model,
      message,
      done: true,
      done_reason: 'stop',
      prompt_eval_count: input,
      eval_count: output,
    };
  }
  return {
    id: 'completion',
    object: 'chat.completion',
    created: 0,
    model: script.served(model),
    choices: [{ index: 0, message, finish_reason: 'stop' }],
    usage: script.usage?.(asked, message.content) ?? {
      prompt_tokens: input,
      completion_tokens: output,
      total_tokens: input + output,
    },
  };
}

/** A scripted model server on loopback that speaks OpenAI's API under /v1 and Ollama's under /api. */
export async function startModelServer(given: Partial<Script> = {}) {
  const script = { ...defaults, ...given };
  const asked: Asked[] = [];
  const counts = { calls: 0, inFlight: 0, mostInFlight: 0 };

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const { url = '', headers } = request;
    if (url.startsWith('/v1/models'))
      return sendJson(response, 200, { data: script.models.map((id) => ({ id })) });
    if (url === '/api/tags') {
      return sendJson(response, 200, {
        models: script.models.map((name) => ({ name, digest: script.served(name) })),
      });
    }
    if (request.method !== 'POST') return sendJson(response, 404, { error: 'no such route' });

    const raw = await text(request);
    const body = JSON.parse(raw);
    const call: Asked = {
      api: url.startsWith('/v1') ? 'openai' : 'ollama',
      model: body.model,
      messages: body.messages ?? [],
      tools: body.tools?.map((tool) => tool.function),
      texts: body.input,
      seed: body.seed ?? body.options?.seed,
      schema: body.response_format?.json_schema.schema ?? body.format,
      key: hash('sha1', raw),
      url,
      body,
      headers,
    };
    if (script.remember) asked.push(call);

    counts.calls++;
    counts.mostInFlight = Math.max(counts.mostInFlight, ++counts.inFlight);
    response.once('close', () => counts.inFlight--);

    const delay = script.delay(call);
    if (delay !== 0) await (typeof delay === 'number' ? setTimeout(delay) : delay);

    if (script.fault(call, response)) return;
    if (!script.models.includes(call.model))
      return sendJson(response, 404, { error: 'model not found' });
    return sendJson(response, 200, answerTo(call, script));
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    // A client that was killed leaves half a request.
    handle(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  return {
    script,
    asked,
    counts,
    ollamaUrl: `http://127.0.0.1:${port}`,
    openaiUrl: `http://127.0.0.1:${port}/v1`,

    /** How many requests were the same as an earlier one. */
    repeats: () => asked.length - new Set(asked.map(({ key }) => key)).size,

    /** Forgets what it was asked, and goes back to the script that it began with. */
    reset() {
      asked.length = 0;
      Object.assign(counts, { calls: 0, mostInFlight: 0 });
      Object.assign(script, defaults, given);
    },

    /** Drops every connection and refuses new ones. */
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },

    /** Listens again, on the same port. */
    async start() {
      await once(server.listen(port, '127.0.0.1'), 'listening');
    },
  };
}

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;
