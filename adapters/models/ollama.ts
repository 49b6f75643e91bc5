import { Ollama } from 'ollama';
import { z } from 'zod';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { ABANDONED } from '../../core/replies/ending.js';
import { contextExceeded } from './fault.js';
import { chatBody } from './ollama-request.js';
import {
  cleaned,
  embedding,
  isListedAs,
  isLong,
  shaped,
  tokenCount,
  toolCallsIn,
  type ModelServer,
} from './server.js';
import type { Transport } from './transport.js';

/** How soon a model that was pulled again shows under its new digest. */
const DIGEST_MS = 5000;

const listing = z.object({ models: z.array(z.object({ name: z.string(), digest: z.string() })) });

const chatReply = z.object({
  message: z.looseObject({ content: z.string(), thinking: z.string().optional() }),
  done: z.boolean(),
  done_reason: z.string().default('stop'),
  prompt_eval_count: tokenCount,
  eval_count: tokenCount,
});

const embedReply = z.object({
  embeddings: z.array(z.array(z.number())),
  prompt_eval_count: tokenCount,
});

function joined(lines: unknown[]): unknown {
  const pieces = shaped(z.array(chatReply), lines);
  const messages = pieces.map(({ message }) => message);
  const tool_calls = messages.flatMap((message) => message.tool_calls ?? []);

  const message = {
    role: 'assistant',
    content: messages.map(({ content }) => content).join(''),
    thinking: messages.map(({ thinking }) => thinking).join('') || undefined,
    ...(tool_calls.length > 0 && { tool_calls }),
  };
  return { ...pieces.at(-1), message };
}

/** A response that has already been read, without the cost of web streams. */
class WholeResponse extends Response {
  constructor(private readonly content: unknown) {
    super(null, { headers: { 'content-type': 'application/json' } });
  }

  override readonly json = async (): Promise<unknown> => this.content;
}

/** As short as `ollama list` shows it. */
function digestIn({ models }: z.infer<typeof listing>, model: string): string | undefined {
  return models.find(({ name }) => isListedAs(model, name))?.digest.slice(0, 12);
}

export function ollamaServer(
  url: string,
  config: EndpointConfig,
  transport: Transport,
): ModelServer {
  const client = (signal?: AbortSignal): Ollama =>
    new Ollama({
      host: url,
      async fetch(input, { body } = {}) {
        const json = typeof body === 'string' ? body : undefined;
        return new WholeResponse(await transport.request(new URL(String(input)), json, signal));
      },
    });

  const list = async (): Promise<z.infer<typeof listing>> => shaped(listing, await client().list());
  let listed: { at: number; answer: ReturnType<typeof list> } | undefined;

  /** Asked before the call, so that a failure here loses no reply. */
  async function digestOf(model: string): Promise<string> {
    if (!listed || Date.now() - listed.at > DIGEST_MS) listed = { at: Date.now(), answer: list() };

    const known = await listed.answer.catch((error: unknown) => {
      listed = undefined;
      throw error;
    });
    // A model that is not on it may have been pulled since.
    return digestIn(known, model) ?? digestIn(await list(), model) ?? model;
  }

  /** The client would take a stream that Ollama gave up on for a broken one. */
  async function streamed(body: object, signal?: AbortSignal): Promise<unknown> {
    const address = new URL(`${url.replace(/\/$/, '')}/api/chat`);
    const answer = await transport.request(
      address,
      JSON.stringify({ ...body, stream: true }),
      signal,
    );
    return Array.isArray(answer) ? transport.redacted(joined(answer)) : answer;
  }

  return {
    async models() {
      return { names: (await list()).models.map(({ name }) => name), truncatesSilently: false };
    },

    async chat(model, request, seed, signal, terms) {
      const served = await digestOf(model);
      const body = chatBody(request, { model, seed, config });
      const answer = isLong(request, config, terms)
        ? streamed(body, signal)
        : client(signal).chat(body);
      const reply = shaped(chatReply, await answer);

      const written = reply.eval_count || request.max_tokens;
      if (reply.done_reason === 'length' && written < request.max_tokens) {
        throw contextExceeded(
          `it filled after ${written} tokens of the reply, at a context size of ${config.context_tokens}`,
        );
      }
      return cleaned({
        text: reply.message.content,
        thinking: reply.message.thinking,
        // Ollama gives up on a model that repeats one token, and says only that it is not done.
        finish: reply.done ? reply.done_reason : ABANDONED,
        input_tokens: reply.prompt_eval_count,
        output_tokens: reply.eval_count,
        served,
        ...toolCallsIn('ollama', reply.message),
      });
    },

    async embed(model, request, _seed, signal) {
      const served = await digestOf(model);
      const reply = shaped(
        embedReply,
        await client(signal).embed({
          model,
          input: request.texts,
          truncate: false,
          keep_alive: '30m',
        }),
      );
      return embedding(request, reply.embeddings, {
        input_tokens: reply.prompt_eval_count,
        served,
      });
    },
  };
}
