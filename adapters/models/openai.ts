import type { OpenAI } from 'openai';
import { z } from 'zod';
import type { ChatRequest, Reply } from '../../core/calls/call.js';
import type { EndpointConfig } from '../../core/calls/endpoint.js';
import { conceding, type Sending } from './concessions.js';
import { CONCESSIONS } from './openai-concessions.js';
import { replyFrom, usage } from './openai-reply.js';
import { chatBody } from './openai-request.js';
import { completionOf } from './openai-stream.js';
import { embedding, isLong, listingIn, shaped, type ModelServer } from './server.js';
import type { Transport } from './transport.js';

const STREAM = { stream: true, stream_options: { include_usage: true } };

const embedReply = z.object({
  model: z.string().nullish(),
  data: z.array(z.object({ index: z.number().default(0), embedding: z.array(z.number()) })),
  usage,
});

export function tierOf({
  service_tier,
}: EndpointConfig): Pick<OpenAI.ChatCompletionCreateParams, 'service_tier'> {
  return service_tier ? { service_tier } : {};
}

const isOpenRouter = (url: string): boolean => /(^|\.)openrouter\.ai$/.test(new URL(url).hostname);

export function openaiServer(
  url: string,
  config: EndpointConfig,
  transport: Transport,
): ModelServer {
  // The `openai` library would take a fifth of a worker's time here, where calls are quickest.
  const at = (path: string): URL => new URL(`${url.replace(/\/$/, '')}/${path}`);
  const completions = at('chat/completions');
  const isRouter = isOpenRouter(url);

  async function chat(
    request: ChatRequest,
    sending: Sending,
    signal?: AbortSignal,
  ): Promise<Reply> {
    // Behind a proxy, OpenRouter shows only by the provider that its replies name.
    const isRouted = !sending.isFirstEdition && (isRouter || sending.provider !== undefined);
    const streams = isLong(request, config, sending) && !sending.unsent.includes('stream');
    const body = {
      ...tierOf(config),
      ...chatBody(request, sending, isRouted),
      ...(streams && STREAM),
    };

    const answer = await transport.request(completions, JSON.stringify(body), signal);
    const whole = Array.isArray(answer) ? transport.redacted(completionOf(answer)) : answer;
    return replyFrom(whole, request.max_tokens, sending);
  }

  return {
    chat: conceding(CONCESSIONS, chat),

    async embed(model, request, _seed, signal) {
      const body = JSON.stringify({ model, input: request.texts, encoding_format: 'float' });
      const reply = shaped(embedReply, await transport.request(at('embeddings'), body, signal));
      const vectors = reply.data
        .toSorted((a, b) => a.index - b.index)
        .map((entry) => entry.embedding);

      return embedding(request, vectors, {
        input_tokens: reply.usage.prompt_tokens,
        served: reply.model || model,
      });
    },

    models: async () => listingIn(await transport.request(at('models'))),
  };
}
